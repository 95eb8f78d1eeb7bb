import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { findProgram, linuxOnly, needs, posixOnly } from "../../support/machine.js";
import { Spool } from "../../../tools/_engines/transaction/spool.ts";
import { FAULTY_PROGRAM } from "../../support/faults.js";
import { eventually, isAlive, PROGRAM, test } from "../../support/sandbox.js";
import { emptyFolder, snapshot } from "../../support/trees.js";

const numbered = (count, each) => Array.from({ length: count }, (_, index) => each(index));
const stateFiles = (box) =>
  fs.readdirSync(box.state, { recursive: true }).map((name) => join(box.state, name));
const RENAME = ["fs-replace", "old", "new", "."];

/** Runs the words with a fault at ever later steps, until `isFarEnough` holds. */
async function faultWhen(box, kind, words, reset, isFarEnough, cwd = box.dir) {
  for (let step = 1;; step++) {
    fs.rmSync(join(box.state, "journal", "under-way"), { force: true, recursive: true });
    reset();
    const run = box.start(words, { program: FAULTY_PROGRAM, env: { FAULT: `${kind} ${step}` }, cwd });
    box.defer(() => run.child.kill("SIGKILL"));
    if (kind === "kill") assert.match((await run.done).stderr, /injected/);
    else await eventually(() => run.output.stderr.includes("injected"));
    if (isFarEnough()) return run;
    run.child.kill("SIGKILL");
    await run.done;
  }
}

function halfRename(box, kind, folder = ".") {
  const reset = () => box.write({ [`${folder}/a`]: "old", [`${folder}/b`]: "old" });
  const isHalfDone = () => box.read(`${folder}/a`) !== box.read(`${folder}/b`);
  return faultWhen(box, kind, RENAME, reset, isHalfDone, box.path(folder));
}

test("a suspended writer holds up only the writers of its own files", async (box) => {
  const suspended = await halfRename(box, "stop");
  const [elsewhere, here] = [await box.mcp([], { cwd: box.home }), await box.mcp()];
  await elsewhere.text("fs_write_text", { path: "x", content: "x" });
  await elsewhere.text("fs_undo");
  const waiting = here.text("fs_replace_text", { path: "b", old: "new", new: "newer" }).catch(() => {});
  const appending = here.text("fs_write_text", { path: "a", content: "!", append: true });
  await here.text("fs_write_text", { path: "c", content: "c" });
  assert.match(await here.text("fs_read_text", { path: "c" }), /c/);
  assert.match(await here.text("fs_history"), /fs_write_text/);
  assert.doesNotMatch(box.read("a"), /!/);
  Deno.kill(suspended.child.pid, "SIGCONT");
  assert.equal((await suspended.done).code, 0);
  await Promise.all([waiting, appending]);
  assert.equal(box.read("a"), "new!");
}, posixOnly("SIGSTOP"));

test("servers with nested workspaces lose no edit of one file, and give no id twice", async (box) => {
  box.write({ "sub/f": numbered(120, (line) => `<${line}>\n`).join("") });
  const servers = [
    await box.mcp(["--format", "json"]),
    await box.mcp(["--format", "json"], { cwd: box.path("sub") }),
  ];
  const results = await Promise.all(
    numbered(120, (line) =>
      servers[line % 2].json("fs_replace_text", {
        path: box.path("sub/f"),
        old: `<${line}>`,
        new: `[${line}]`,
      })),
  );
  assert.equal(box.read("sub/f"), numbered(120, (line) => `[${line}]\n`).join(""));
  const ids = results.map(({ change_id }) => change_id).sort();
  assert.equal(new Set(ids).size, 120);
  // Each undo needs the bytes that the next later change found, so this also checks the order of the ids.
  for (const change_id of ids.reverse()) await servers[0].json("fs_undo", { change_id });
  assert.equal(box.read("sub/f"), numbered(120, (line) => `<${line}>\n`).join(""));
});

test("a new server answers 600 edits that arrive at once", async (box) => {
  box.write({ f: numbered(600, (line) => `<${line}>\n`).join("") });
  const mcp = await box.mcp();
  const edit = (line) =>
    mcp.text("fs_replace_regex", { path: "f", pattern: `<(${line})>`, repl: "[\\1]" }, { timeout: 300_000 });
  await Promise.all(numbered(600, edit));
  assert.equal(box.read("f"), numbered(600, (line) => `[${line}]\n`).join(""));
});

function canMount() {
  try {
    execFileSync("unshare", ["--map-root-user", "--mount", "true"], { stdio: "ignore" });
    return true;
  } catch {
    return false;
  }
}

test(
  "a change that cannot be recovered blocks only its own files, and doctor names it",
  async (box) => {
    await halfRename(box, "kill", "stuck");
    const mount = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"';
    const program = [
      "unshare",
      "--map-root-user",
      "--mount",
      "sh",
      "-c",
      mount,
      box.path("stuck"),
      ...PROGRAM,
    ];
    const elsewhere = await box.cli(["fs-write", "x", "x"], { program, cwd: box.home });
    assert.deepEqual([elsewhere.code, elsewhere.stderr], [0, ""]);
    const beside = await box.cli(["fs-write", "c", "c"], { program });
    assert.equal(beside.code, 0);
    assert.match(beside.stderr, /interrupted change .*stuck cannot be recovered/);
    assert.match((await box.cli(["doctor"], { program, cwd: box.home })).stdout, /stuck cannot be recovered/);
    await box.json(["fs-history"]);
    assert.deepEqual([box.read("stuck/a"), box.read("stuck/b")], ["old", "old"]);
  },
  Deno.build.os === "linux"
    ? needs({ "unshare with user namespaces": canMount() })
    : linuxOnly("mount namespaces"),
);

test("a forced undo of an interrupted move reverses only the steps that ran", async (box) => {
  const reset = () => {
    emptyFolder(box.dir);
    box.write({ "from/one": "1", "from/two": "2", "to/one": "x", "to/two": "y" });
  };
  reset();
  const before = snapshot(box.dir);
  const gone = () => ["to/one", "to/two"].find((name) => !box.exists(name));
  await faultWhen(box, "kill", ["fs-move", "from", "to", "--overwrite"], reset, gone);
  box.write({ [gone()]: "saved meanwhile" });
  const [, id] = (await box.cli(["fs-history"])).stderr.match(/Change (\w+) .* interrupted/);
  await box.json(["fs-undo", id, "--force"]);
  assert.deepEqual(snapshot(box.dir), before);
});

test("a damaged record is named, and neither restored nor passed over", async (box) => {
  box.write({ f: "first words" });
  const ids = [];
  for (const content of ["second", "third"]) ids.push((await box.json(["fs-write", "f", content])).change_id);
  const record = stateFiles(box).find((path) => path.endsWith(`${ids[1]}.change`));
  for (const damaged of [fs.readFileSync(record, "utf8").replace("second", "\0".repeat(6)), "", "{}\n{}\n"]) {
    fs.writeFileSync(record, damaged);
    assert.match((await box.cli(["fs-undo"])).stderr, new RegExp(`record of change ${ids[1]} is damaged`));
    assert.equal(box.read("f"), "third");
  }
  fs.writeFileSync(join(box.state, "journal", "pending"), "{}\n{}\n");
  await box.json(["fs-undo", ids[0], "--force"]);
  assert.equal(box.read("f"), "first words");
});

test("names that differ in case are two files where the folder lists both", async (box) => {
  box.write({ "a.txt": "small", "A.txt": "capital" });
  const isSensitive = box.read("a.txt") === "small";
  assert.equal((await box.cli(["fs-move", "a.txt", "A.txt"])).code, isSensitive ? 1 : 0);
  assert.equal(box.read("A.txt"), "capital");
}, posixOnly("a rename that changes only case, which Wine lacks"));

test("over MCP a hard link to a name out of reach is broken, and one within reach is kept", async (box) => {
  box.write({ "key.secret": "old", ".codextools.json": "{}", inner: "old" });
  fs.writeFileSync(join(box.home, "store"), "old");
  const others = { a: box.path("key.secret"), b: join(box.home, "store"), c: box.path(".codextools.json") };
  const mcp = await box.mcp(["--deny", "*.secret"]);
  for (const [path, other] of Object.entries(others)) {
    const old = fs.readFileSync(other, "utf8");
    fs.linkSync(other, box.path(path));
    assert.match(
      await mcp.text("fs_write_text", { path, content: "!", append: path === "b", overwrite: true }),
      /link is broken/,
    );
    assert.deepEqual([fs.readFileSync(other, "utf8"), box.read(path)], [old, path === "b" ? "old!" : "!"]);
    await mcp.text("fs_undo");
    assert.equal(box.read(path), old);
  }
  fs.linkSync(box.path("inner"), box.path("twin"));
  assert.doesNotMatch(
    await mcp.text("fs_write_text", { path: "twin", content: "new", overwrite: true }),
    /broken/,
  );
  assert.equal(box.read("inner"), "new");
});

test("a signal during a commit of any tool lets it finish", async (box) => {
  const names = numbered(1500, (index) => `src/${index}.js`);
  box.write(Object.fromEntries(names.map((name) => [name, "old(1);\n"])));
  const mcp = await box.mcp();
  mcp.call("code_rewrite", { pattern: "old($A)", rewrite: "fresh($A)", path: "src" }).catch(() => {});
  await eventually(() =>
    fs.readdirSync(box.path("src")).length > names.length || box.read(names[0]) !== "old(1);\n"
  );
  Deno.kill(mcp.pid, "SIGTERM");
  await eventually(() => !isAlive(mcp.pid));
  assert.deepEqual(
    Object.values(snapshot(box.path("src"))).map((each) => each.slice(4)),
    names.map(() => "fresh(1);\n"),
  );
}, posixOnly("SIGTERM"));

test("after the state folder is deleted, a server is still seen to be alive", async (box) => {
  const [a, b] = [await box.mcp(), await box.mcp()];
  await a.text("fs_write_text", { path: "first", content: "" });
  fs.rmSync(box.state, { recursive: true });
  await b.text("fs_write_text", { path: "second", content: "" });
  const names = numbered(600, (index) => `many/${index}`);
  box.write(Object.fromEntries(names.map((name) => [name, "old"])));
  let isReplacing = true;
  const replaced = a.text("fs_replace_batch", { old: "old", new: "new" }).finally(() => isReplacing = false);
  while (isReplacing) assert.doesNotMatch(await b.text("fs_history", { limit: 1 }), /Warning/);
  await replaced;
  assert.ok(names.every((name) => box.read(name) === "new"));
}, posixOnly("deleting open files"));

test(
  "an edit, a deletion and their undo keep a file's access list and extended attributes",
  async (box) => {
    box.write({ f: "old", "d/plain": "old" });
    const run = (script) => execFileSync("sh", ["-ec", script], { cwd: box.dir, encoding: "utf8" });
    run("setfacl -m u:nobody:--- f; setfattr -n user.note -v kept f; setfacl -dm u:nobody:rwx d");
    const access = () => run("getfacl f d/plain; getfattr -d f");
    const before = access();
    for (const words of [["fs-replace", "old", "new"], ["fs-delete", "f"], ["fs-undo"], ["fs-undo"]]) {
      await box.json(words);
      if (box.exists("f")) assert.equal(access(), before, words[0]);
    }
  },
  Deno.build.os === "linux"
    ? needs({ acl: findProgram("setfacl"), attr: findProgram("setfattr") })
    : linuxOnly("setfacl"),
);

Deno.test("many edits of one file take the room of about one copy", () => {
  const folder = Deno.makeTempDirSync();
  const spool = new Spool(folder);
  spool.keep(new Uint8Array(30 << 20));
  let content;
  for (let edit = 0; edit < 1000; edit++) content = spool.keep(new Uint8Array(50_000 + edit), content);
  assert.ok(content.file.statSync().size < 150_000);
  spool.close();
  Deno.removeSync(folder);
});
