import assert from "node:assert/strict";
import fs from "node:fs";
import { GENERIC_READ, INVALID_HANDLE, kernel32, OPEN_EXISTING, wide } from "#base/system/win32.ts";
import { notUnderWine } from "../support/machine.js";
import { test } from "../support/sandbox.js";
import { snapshot } from "../support/trees.js";
import { ON_WINDOWS, runner } from "./support.js";

const [SHARE_NOTHING, SHARE_READ, SHARE_READ_AND_WRITE, SHARE_ALL] = [0, 1, 3, 7];
const HIDDEN = 2;

/** Opens a file as an editor would. Returns the function that closes it. */
function hold(box, name, sharing) {
  const handle = kernel32().CreateFileW(
    wide(box.path(name)),
    GENERIC_READ,
    sharing,
    null,
    OPEN_EXISTING,
    0,
    0n,
  );
  assert.notEqual(handle, INVALID_HANDLE);
  let isOpen = true;
  const close = () => {
    if (isOpen) kernel32().CloseHandle(handle);
    isOpen = false;
  };
  box.defer(close);
  return close;
}

const names = (box, folder = ".") => fs.readdirSync(box.path(folder)).sort();
const edit = (path) => ({ path, old: "old", new: "new" });

test("a name that Windows would read as another is refused before any rule", async (box) => {
  box.write({ ".env": "KEY=1", "a.txt": "a", "production.secret": "hush" });
  const { error } = await box.mcp(["--deny", "*.secret", "--deny", ".env"]);
  const causes = {
    ".codextools.json.": /drops a dot or space/,
    "x.secret.": /drops a dot or space/,
    "x.secret ": /drops a dot or space/,
    "dir./x": /drops a dot or space/,
    "a.txt:x": /stream/,
    ".env::$DATA": /stream/,
    "NUL": /NUL for a device/,
    "nul.txt": /NUL for a device/,
    "src/CON": /CON for a device/,
    "q?.txt": /does not allow "\?"/,
    "X.SECRET": /deny rule/,
    [`\\\\?\\${box.path("x.secret")}`]: /deny rule/,
  };
  for (const [path, cause] of Object.entries(causes)) {
    assert.match(await error("fs_write_text", { path, content: "x" }), cause, path);
  }
  assert.match(await error("fs_read_text", { path: ".env::$DATA" }), /stream/);
  assert.match(await error("fs_move", { source: "a.txt", destination: "x.secret." }), /drops a dot/);
  const patch = "*** Begin Patch\n*** Add File: .codextools.json.\n+{}\n*** End Patch\n";
  assert.match(await error("fs_apply_patch", { patch }), /drops a dot/);
  assert.deepEqual(names(box), [".env", "a.txt", "production.secret"]);
}, ON_WINDOWS);

test("a short name is judged as the file that it stands for", async (box) => {
  box.write({ "production.secret": "hush" });
  const GetShortPathNameW = { parameters: ["buffer", "buffer", "u32"], result: "u32" };
  const { symbols } = Deno.dlopen("kernel32.dll", { GetShortPathNameW });
  const units = new Uint16Array(999);
  const length = symbols.GetShortPathNameW(wide(box.path("production.secret")), units, 999);
  const path = String.fromCharCode(...units.subarray(0, length));
  const { error } = await box.mcp(["--deny", "*.secret"]);
  assert.match(await error("fs_read_text", { path }), /deny rule/);
  assert.match(await error("fs_write_text", { path, content: "x" }), /deny rule/);
  assert.match(await error("fs_delete", { path }), /deny rule/);
  assert.equal(box.read("production.secret"), "hush");
}, ON_WINDOWS);

test("other programs' spellings of a path are understood", async (box) => {
  box.write({ "Src/x.txt": "old\n", "app/[id]/page.ts": "needle\n", "app/i/page.ts": "needle\n" });
  const { text } = await box.mcp();
  const slashed = box.path("Src/x.txt").replaceAll("\\", "/");
  for (
    const path of [`/${slashed}`, `/${slashed[0].toLowerCase()}${slashed.slice(2)}`, `file:///${slashed}`]
  ) {
    assert.match(await text("fs_read_text", { path }), /old/, path);
  }
  await text("fs_apply_patch", { patch: "--- a\\Src\\x.txt\n+++ b\\Src\\x.txt\n@@ -1 +1 @@\n-old\n+new\n" });
  assert.equal(box.read("Src/x.txt"), "new\n");
  const found = await text("fs_search_text", { query: "needle", pattern: "app/\\[id\\]/*" });
  assert.deepEqual(found.match(/app\S+page\.ts/g), ["app/[id]/page.ts"]);
}, ON_WINDOWS);

test("a file that another program holds open", async (box, t) => {
  const { text, error } = await box.mcp();

  await t.step("is rewritten in place, in a batch too, and undone", async () => {
    box.write({ "held.txt": "the old text", "free.txt": "old" });
    hold(box, "held.txt", SHARE_READ_AND_WRITE);
    await text("fs_replace_batch", { edits: [edit("free.txt"), edit("held.txt")] });
    assert.deepEqual([box.read("held.txt"), box.read("free.txt")], ["the new text", "new"]);
    await text("fs_undo");
    assert.deepEqual([box.read("held.txt"), box.read("free.txt")], ["the old text", "old"]);
  });

  await t.step("is edited also where its holder would let it be deleted", async () => {
    box.write({ "shared.txt": "old" });
    hold(box, "shared.txt", SHARE_ALL);
    await text("fs_replace_batch", { edits: [edit("free.txt"), edit("shared.txt")] });
    assert.deepEqual([box.read("shared.txt"), box.read("free.txt")], ["new", "new"]);
    await text("fs_undo");
  });

  await t.step("is said to be in use if nobody may write, and nothing is lost", async () => {
    box.write({ "locked.txt": "old", "shut.txt": "old" });
    const close = hold(box, "locked.txt", SHARE_READ);
    hold(box, "shut.txt", SHARE_NOTHING);
    const edits = [edit("free.txt"), edit("locked.txt")];
    assert.match(await error("fs_replace_batch", { edits }), /locked\.txt is in use/);
    assert.match(await error("fs_delete", { path: "locked.txt" }), /in use/);
    assert.match(await error("fs_move", { source: "locked.txt", destination: "moved.txt" }), /in use/);
    assert.match(await error("fs_write_text", { path: "locked.txt", content: "x", append: true }), /in use/);
    assert.match(await error("fs_replace_text", edit("shut.txt")), /in use/);
    assert.deepEqual([box.read("locked.txt"), box.read("free.txt")], ["old", "old"]);
    assert.deepEqual(names(box), ["free.txt", "held.txt", "locked.txt", "shared.txt", "shut.txt"]);
    close();
    await text("fs_replace_batch", { edits });
  });
}, ON_WINDOWS);

test("a hidden file stays hidden through an edit, a deletion and their undoing", async (box) => {
  box.write({ "a.ini": "old" });
  const path = wide(box.path("a.ini"));
  kernel32().SetFileAttributesW(path, HIDDEN);
  const { text } = await box.mcp();
  const state = () => [box.read("a.ini"), kernel32().GetFileAttributesW(path) & HIDDEN];
  await text("fs_replace_text", edit("a.ini"));
  assert.deepEqual(state(), ["new", HIDDEN]);
  await text("fs_checkpoint", { name: "kept" });
  await text("fs_write_text", { path: "a.ini", content: "other", overwrite: true });
  await text("fs_undo", { to: "kept" });
  assert.deepEqual(state(), ["new", HIDDEN]);
  await text("fs_delete", { path: "a.ini" });
  await text("fs_undo");
  assert.deepEqual(state(), ["new", HIDDEN]);
}, ON_WINDOWS);

test("a name keeps the letter case that it has on disk", async (box, t) => {
  box.write({ "App.ts": "old\n" });
  const { text } = await box.mcp();

  await t.step("through a deletion or a move under another case, and its undoing", async () => {
    await text("fs_delete", { path: "APP.TS" });
    await text("fs_undo");
    assert.deepEqual(names(box), ["App.ts"]);
    await text("fs_move", { source: "APP.TS", destination: "b.ts" });
    await text("fs_undo");
    assert.deepEqual(names(box), ["App.ts"]);
  });

  await t.step("unless a patch moves it to another case", async () => {
    const patch =
      "*** Begin Patch\n*** Update File: App.ts\n*** Move to: app.ts\n@@\n-old\n+new\n*** End Patch\n";
    await text("fs_apply_patch", { patch });
    assert.deepEqual([names(box), box.read("app.ts")], [["app.ts"], "new\n"]);
    await text("fs_undo");
    assert.deepEqual([names(box), box.read("App.ts")], [["App.ts"], "old\n"]);
  });

  await t.step({
    name: "or fs_move does",
    async fn() {
      await text("fs_move", { source: "App.ts", destination: "APP.ts" });
      assert.deepEqual(names(box), ["APP.ts"]);
    },
    ...notUnderWine("ignores a rename that changes only the case"),
  });
}, ON_WINDOWS);

test("what cmd.exe changed is undone, and a checkpoint restores letter case", async (box) => {
  box.write({ "a.txt": "a\r\n", "d/报告.txt": "b", "gone.txt": "c" });
  const before = snapshot(box.dir);
  box.configure({ allow_shell: true });
  const { run, json } = await runner(box);
  const { change_id } = await run(["cmd", "/c", "echo x>>a.txt & del gone.txt & md new & echo y>new\\y.txt"]);
  assert.notDeepEqual(snapshot(box.dir), before);
  await json("fs_undo", { change_id });
  assert.deepEqual(snapshot(box.dir), before);

  const { checkpoint_id } = await json("fs_checkpoint");
  for (const name of ["a.txt", "d"]) {
    fs.renameSync(box.path(name), box.path("between"));
    fs.renameSync(box.path("between"), box.path(name.toUpperCase()));
  }
  await json("fs_undo", { to: checkpoint_id });
  assert.deepEqual(snapshot(box.dir), before);
}, ON_WINDOWS);
