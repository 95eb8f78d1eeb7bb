import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { installedPackages } from "../../../support/packages.js";
import { test } from "../../../support/sandbox.js";
import { snapshot } from "../../../support/trees.js";
import {
  changedBy,
  COMMIT_ALL,
  JSON_REPLIES,
  posixTest,
  script,
  sh,
  shellServer,
  writeAwkwardTree,
} from "./support.js";

posixTest("an edit lost to git reset --hard comes back by undoing the command", async (box) => {
  box.write({ f: "committed\n" });
  sh(box, COMMIT_ALL);
  const mcp = await box.mcp();
  await mcp.text("fs_write_text", { path: "f", content: "edited\n", overwrite: true });
  const quiet = await mcp.text("proc_run", { command: "git status --short", reason: "look" });
  assert.doesNotMatch(quiet, /change_id|Warning/);
  const reply = await mcp.text("proc_run", { command: "git reset --hard", reason: "start again" });
  const [, id] = reply.match(/Changed: f \(change_id (\w+)\)/);
  assert.match(await mcp.text("fs_diff"), /-edited\n\+committed/);
  assert.match(await mcp.text("fs_undo"), new RegExp(`^Undid ${id} \\(git reset --hard\\): f `));
  assert.equal(box.read("f"), "edited\n");
  assert.match(await mcp.error("fs_undo", { change_id: id }), /already undone/);
  assert.match(
    await mcp.text("fs_history"),
    /^.*fs_undo of.*\n\w+ [\d :-]+ test proc_run "git reset --hard": f \+1 -1 why: "start again" \(undone by \w+\)\n.*fs_write_text: f \+1 -1$/,
  );
  await mcp.text("fs_undo");
  assert.equal(box.read("f"), "committed\n");
});

test("a script's changes are undone on every system, also a rename that changes only case", async (box) => {
  box.write({ "name.txt": "1", "folder/inner": "2", gone: "3", edited: "4" });
  const before = snapshot(box.dir);
  // In two steps, as Wine ignores a rename that changes only the case.
  const code =
    `const rename = (from, to) => (Deno.renameSync(from, "between"), Deno.renameSync("between", to));
    rename("name.txt", "NAME.txt"); rename("folder", "Folder");
    Deno.removeSync("gone"); Deno.writeTextFileSync("edited", "5"); Deno.mkdirSync("new")`;
  const mcp = await box.mcp(JSON_REPLIES);
  const result = await mcp.json("proc_run", { command: [Deno.execPath(), "eval", code], reason: "test" });
  assert.equal(result.changed_count, 7);
  await mcp.json("fs_undo", { change_id: result.change_id });
  assert.deepEqual(snapshot(box.dir), before);
});

posixTest("a formatter, git clean and a checkout are undone in a real package", async (box) => {
  fs.cpSync(join(installedPackages("rxjs@7.8.2"), "node_modules/rxjs/src"), box.dir, { recursive: true });
  box.write({ ".gitignore": ".env\n", ".gitattributes": "* text=auto\n", "crlf.md": "a\r\n" });
  sh(box, `${COMMIT_ALL}; git branch first; git rm -qr ajax; git commit -qm second`);
  box.write({ ".env": "KEY=1", "notes/new.md": "mine", "vendor/lib/f": "nested" });
  sh(box, `chmod 600 .env; mkdir hollow; cd vendor/lib; ${COMMIT_ALL}; echo unsaved >> f`);
  const mcp = await box.mcp(JSON_REPLIES);
  const before = snapshot(box.dir);
  const status = sh(box, "git status --branch --porcelain");
  for (
    const [command, least] of [
      [[Deno.execPath(), "fmt", "--no-config", "internal/operators"], 100],
      [["git", "clean", "-fdx"], 3],
      [["git", "-C", "vendor/lib", "checkout", "."], 1],
      [["git", "checkout", "-q", "first"], 1],
    ]
  ) {
    const result = await mcp.json("proc_run", { command, reason: "test" });
    assert.ok(result.changed_count >= least && result.changed.length <= 8, JSON.stringify(result));
    assert.equal(result.warnings, undefined);
    await mcp.json("fs_undo", { change_id: result.change_id });
    assert.deepEqual(snapshot(box.dir), before);
    assert.equal(sh(box, "git status --branch --porcelain"), status);
  }
});

posixTest("a command that times out, or a batch, is one change, on the CLI too", async (box) => {
  const change = writeAwkwardTree(box);
  const before = snapshot(box.dir);
  const mcp = await shellServer(box);
  for (
    const run of [
      () => mcp.json("proc_run", { ...script("rm crlf.txt; sleep 600"), timeout_sec: 2 }),
      () =>
        mcp.json("proc_run_batch", {
          commands: [change, "mkdir more"].map((text) => ({ command: script(text).command })),
          reason: "test",
        }),
      () => box.json(["proc-run", "--reason", "test", "--", "rm", "-r", "long"]),
    ]
  ) {
    const { change_id } = await run();
    assert.notDeepEqual(snapshot(box.dir), before);
    await box.json(["fs-undo", change_id]);
    assert.deepEqual(snapshot(box.dir), before);
  }
  assert.equal((await mcp.json("proc_run", { ...script("rm long"), record: false })).change_id, undefined);
  assert.equal(
    (await box.json(["proc-run", "--no-record", "--reason", "test", "--", "rm", "empty"])).change_id,
    undefined,
  );
});

posixTest(
  "undo touches only the command's paths, refuses what changed since, and can take a part",
  async (box) => {
    box.write({ a: "0", b: "0", mine: "0" });
    const mcp = await shellServer(box);
    await mcp.json("proc_run", script("true"));
    box.write({ mine: "before" });
    const result = await mcp.json("proc_run", script("printf 1 | tee a > b; mkdir d; echo 1 > d/new"));
    assert.deepEqual(changedBy(box, result), ["modified a", "modified b", "added d/new"]);
    const { change_id } = result;
    box.write({ b: "theirs", "d/theirs": "x" });
    const theirs = snapshot(box.dir);
    assert.match(await mcp.error("fs_undo", { change_id }), /"b changed since/);
    assert.deepEqual(snapshot(box.dir), theirs);

    assert.match(await mcp.error("fs_undo", { change_id, paths: ["mine"] }), /nothing left to undo/);
    await mcp.json("fs_undo", { change_id, paths: ["a"] });
    assert.deepEqual([box.read("a"), box.read("b")], ["0", "theirs"]);
    assert.equal((await mcp.json("fs_history")).changes[1].partly_undone, true);
    box.write({ a: "later" });
    const forced = await mcp.json("fs_undo", { change_id, force: true });
    assert.match(forced.warnings[0], /^Kept d/);
    assert.deepEqual(["a", "b", "mine", "d/theirs"].map((name) => box.read(name)), [
      "later",
      "0",
      "before",
      "x",
    ]);
    await mcp.json("fs_undo", { change_id: forced.change_id });
    assert.deepEqual([box.read("b"), box.read("d/new")], ["theirs", "1\n"]);
  },
);

posixTest(
  "a rewrite that keeps the size and the times is seen, also in a tree that has long been still",
  async (box) => {
    box.write({ "d/f": "old", "d/other": "old" });
    const mcp = await shellServer(box);
    const disguised = (text) =>
      script(
        `cp -a d ../stamp; printf ${text} > d/f; : > d/${text}; touch -r ../stamp/f d/f; touch -r ../stamp d; rm -r ../stamp`,
      );
    assert.deepEqual(changedBy(box, await mcp.json("proc_run", disguised("one"))), [
      "modified d/f",
      "added d/one",
    ]);
    // Only after two seconds does a snapshot trust a file's times.
    await new Promise((resolve) => setTimeout(resolve, 2500));
    await mcp.json("proc_run", script("true"));
    const result = await mcp.json("proc_run", disguised("two"));
    assert.deepEqual(changedBy(box, result), ["modified d/f", "added d/two"]);
    await mcp.json("fs_undo", { change_id: result.change_id });
    assert.equal(box.read("d/f"), "one");
  },
);

posixTest("in the home folder a command runs unrecorded, and says so", async (box) => {
  const atHome = await shellServer(box, [], { cwd: box.home, env: { CODEXTOOLS_WORKSPACE_ROOT: box.home } });
  const unrecorded = await atHome.json("proc_run", script("echo > made"));
  assert.match(unrecorded.warnings.join(), /home or temp folder, so the command is not recorded/);
  assert.ok(fs.existsSync(join(box.home, "made")));
});

posixTest("a part of a tool's change can be undone, and the rest later", async (box) => {
  box.write({ a: "old", b: "old", "d/e/x": "x", "d/y": "y" });
  fs.chmodSync(box.path("d/e"), 0o700);
  const before = snapshot(box.dir);
  const mcp = await box.mcp(JSON_REPLIES);
  await mcp.json("fs_replace_batch", { old: "old", new: "new" });
  await mcp.json("fs_move", { source: "d", destination: "m" });
  await mcp.json("fs_delete", { path: "m", recursive: true });
  assert.equal((await mcp.json("fs_undo", { paths: ["a"], dry_run: true })).path_count, 1);
  assert.equal(box.read("a"), "new");
  await mcp.json("fs_undo", { paths: ["a"] });
  await mcp.json("fs_undo", { paths: ["m/e/x"] });
  assert.deepEqual([box.read("a"), box.read("b"), box.exists("m/e/x"), box.exists("m/y")], [
    "old",
    "new",
    true,
    false,
  ]);
  await mcp.json("fs_undo");
  assert.match(await mcp.error("fs_undo", { paths: ["m/y"] }), /moved as a whole/);
  await mcp.json("fs_undo", { paths: ["d"] });
  await mcp.json("fs_undo");
  assert.deepEqual(snapshot(box.dir), before);
  await mcp.json("fs_write_text", { path: "new/folder/f", content: "x" });
  await mcp.json("fs_undo", { paths: ["new/folder/f"] });
  assert.deepEqual(snapshot(box.dir), before);
  assert.match(await mcp.error("fs_undo"), /nothing to undo/);
});

posixTest("undo never writes through a link that has taken a folder's place", async (box) => {
  box.write({ "d/e/f": "old", "other/e/kept": "x" });
  const mcp = await shellServer(box);
  const { change_id } = await mcp.json("proc_run", script("rm d/e/f"));
  for (const target of ["other", "d"]) {
    sh(box, `rm -r d; ln -s ${target} d`);
    assert.match(await mcp.error("fs_undo", { change_id, force: true }), /has become a symbolic link/);
  }
  assert.equal(box.exists("other/e/f"), false);
});

posixTest(
  "debug_run is recorded, and a change of the workspace's own mode is undone and redone",
  async (box) => {
    const mcp = await box.mcp(JSON_REPLIES);
    fs.chmodSync(box.dir, 0o755);
    let { change_id } = await mcp.json("debug_run", { command: "chmod 700 .", reason: "test" });
    for (const mode of [0o755, 0o700]) {
      ({ change_id } = await mcp.json("fs_undo", { change_id }));
      assert.equal(fs.statSync(box.dir).mode & 0o777, mode);
    }
  },
);
