import assert from "node:assert/strict";
import fs from "node:fs";
import { eventually } from "../../../support/sandbox.js";
import { snapshot } from "../../../support/trees.js";
import { COMMIT_ALL, posixTest, script, sh, storeFiles } from "./support.js";
import { clientWithHooks } from "./turns.js";

posixTest("turns are listed under their prompts, and each undo goes one further back", async (box) => {
  box.write({ f: "0" });
  const [client, other] = [await clientWithHooks(box), await clientWithHooks(box)];
  for (const text of ["1", "2", "3"]) {
    await client.prompt(`write ${text}`);
    await client.write("f", text);
    await client.stop();
  }
  assert.match(
    (await box.cli(["log"])).stdout,
    /^Turn \w+ .* "write 3" 1 change \+1 -1\n {2}\w+ .* Write: f \+1 -1\nTurn \w+ .* "write 2"/,
  );
  await client.prompt("undo that");
  await client.write("f", "4");
  await other.prompt("another conversation");
  await other.write("g", "");
  await client.json("fs_undo", { to: "prompt" });
  assert.equal(box.read("f"), "3");
  for (const text of ["2", "1"]) {
    await client.prompt("further back");
    await client.json("fs_undo", { to: "prompt" });
    assert.equal(box.read("f"), text);
  }
});

posixTest("going back to a prompt keeps what came before it, and never redoes undone work", async (box) => {
  box.write({ f: "0", g: "0" });
  const client = await clientWithHooks(box);
  const goBack = async () => (await client.json("fs_undo", { to: "prompt" }), box.read("f") + box.read("g"));
  await client.prompt("first");
  box.write({ f: "1" });
  await client.prompt("undo that");
  assert.equal(await goBack(), "00");
  box.write({ g: "mine" });
  await client.prompt("second");
  box.write({ f: "2" });
  assert.equal(await goBack(), "0mine");
  assert.equal(await goBack(), "00");
});

posixTest(
  "going back to a prompt takes account of a turn's undo, and of a return for some paths",
  async (box) => {
    box.write({ f: "0", g: "0" });
    const client = await clientWithHooks(box);
    const undo = async (args) => (await client.json("fs_undo", args), box.read("f") + box.read("g"));
    const work = async (name, text) => (await client.prompt("work"), await client.write(name, text));
    await work("f", "1");
    await work("g", "1");
    await client.prompt("undo that");
    assert.equal(await undo({ turn: true }), "10");
    await client.prompt("and the one before");
    assert.equal(await undo({ to: "prompt" }), "00");

    await work("f", "2");
    await work("g", "2");
    await work("g", "3");
    assert.equal(await undo({ to: "prompt", paths: ["f"] }), "03");
    assert.equal(await undo({ to: "prompt" }), "02");
    await work("g", "4");
    await work("f", "4");
    assert.equal(await undo({ to: "prompt", paths: ["g"] }), "42");
    assert.equal(await undo({ to: "prompt" }), "02");

    await work("f", "5");
    await client.prompt("undo that, and change g");
    assert.equal(await undo({ turn: true }), "02");
    await client.write("g", "5");
    assert.equal(await undo({ to: "prompt" }), "02");
  },
);

posixTest("a change that git has put aside is not marked as undone", async (box) => {
  box.write({ f: "0", g: "0" });
  sh(box, `${COMMIT_ALL}; git branch other`);
  const client = await clientWithHooks(box);
  const undo = async () => (await client.json("fs_undo", {}), box.read("f") + box.read("g"));
  await client.prompt("work");
  await client.write("f", "1");
  const ways = [
    ["git stash -q", "git stash pop -q"],
    ["git commit -qam work; git checkout -q other", "git checkout -q -"],
  ];
  for (const [putAside, bringBack] of ways) {
    await client.write("g", "1");
    // File times come from a coarser clock than those of records.
    sh(box, `sleep 0.05; ${putAside}`);
    assert.match(await client.error("fs_undo", {}), /may have stashed it/);
    sh(box, bringBack);
    assert.equal(await undo(), "10");
  }
  // What the person took back by hand is passed with one undo.
  await client.write("g", "2");
  box.write({ g: "0" });
  assert.equal(await undo(), "10");
  assert.equal(await undo(), "00");
});

posixTest("a file in the temp folder that has been used again does not hold up an undo", async (box) => {
  box.write({ f: "0", "../tmp/out": "old" });
  const client = await clientWithHooks(box);
  await client.prompt("work");
  await client.write("f", "1");
  await client.bash("echo test > $TMPDIR/out");
  box.write({ "../tmp/out": "of another project" });
  assert.match((await client.json("fs_undo", { turn: true })).warnings[0], /temporary file.*out\./);
  assert.deepEqual([box.read("f"), box.read("../tmp/out")], ["0", "of another project"]);
});

posixTest("later edits of a file that a command moved go back with it", async (box) => {
  const lines = Array.from({ length: 30 }, (_, line) => `line ${line}\n`).join("");
  const edited = (text, line) => text.replace(`line ${line}\n`, "edited\n");
  box.write({ "d/f": lines });
  const client = await clientWithHooks(box);
  await client.prompt("work");
  box.write({ "../moved": edited(edited(lines, 2), 20) });
  await client.bash("mv d e; cat ../moved > e/f");
  await client.json("fs_undo", { turn: true, paths: ["e/f"], hunks: [1] });
  const kept = box.read("e/f");
  box.write({ "e/f": kept.replace("edited", "the same line") });
  assert.match(await client.error("fs_undo"), /e\/f changed since/);
  box.write({ "e/f": `${kept}mine\n` });
  sh(box, "chmod +x e/f");
  const { change_id } = await client.json("fs_undo");
  sh(box, "test -x d/f");
  assert.deepEqual([box.read("d/f"), box.exists("e")], [`${lines}mine\n`, false]);
  await client.json("fs_undo", { change_id });
  assert.deepEqual([box.read("e/f"), box.exists("d")], [`${kept}mine\n`, false]);
});

posixTest("the undo of a link that was changed leaves the edits of its target", async (box) => {
  box.write({ a: "0", b: "0" });
  sh(box, "ln -s a link");
  const client = await clientWithHooks(box);
  for (const args of [{ turn: true }, { to: "prompt" }]) {
    await client.prompt("work");
    await client.bash("ln -sfn b link; printf 1 >> b");
    const edited = box.read("b");
    await client.json("fs_undo", { ...args, paths: ["link"] });
    assert.deepEqual([box.read("link"), box.read("b")], ["0", edited]);
  }
  await client.bash("printf 1 > link");
  await client.json("fs_undo", { paths: ["link"] });
  assert.equal(box.read("a"), "0");
});

posixTest("a turn's undo knows which calls were still running, and which were broken off", async (box) => {
  box.write({ a: "a", b: "b", c: "c" });
  const client = await clientWithHooks(box);
  await client.prompt("a person looks at the log during a command");
  let close = await client.open("Bash", { command: "sh slow.sh" });
  sh(box, "rm a");
  await box.cli(["log"]);
  sh(box, "rm b");
  await close();
  await client.json("fs_undo", { turn: true });
  assert.ok(box.exists("a") && box.exists("b"));

  await client.prompt("two commands at once");
  close = await client.open("Bash", { command: "sh first.sh" });
  await client.bash("rm a b");
  await close();
  assert.equal((await client.json("fs_history")).changes[0].shared, true);

  await client.prompt("broken off");
  await client.open("Bash", { command: "rm c" });
  sh(box, "rm c");
  await client.prompt("undo that");
  const { message, next } = JSON.parse(await client.error("fs_undo", { turn: true })).error;
  assert.match(message, /has only \w+ \(rm c\) left/);
  await client.json("fs_undo", JSON.parse(next.match(/\{"change_id".*?\}/)[0]));
  assert.deepEqual(["a", "c"].map((name) => box.exists(name)), [false, true]);
});

posixTest("a file comes out of a turn whole, by any name that it had in it", async (box) => {
  box.write({ a: "one\ntwo\nthree\nfour\n" });
  const client = await clientWithHooks(box);
  for (const name of ["a", "c"]) {
    const before = snapshot(box.dir);
    await client.prompt("edit and move");
    await client.write("a", "ONE\ntwo\nthree\nfour\n");
    await client.json("fs_move", { source: "a", destination: "b" });
    await client.bash("mv b c");
    await client.write("c", "ONE\ntwo\nthree\nFOUR\n");
    await client.write("stays", name);
    await client.json("fs_undo", { turn: true, paths: [name] });
    const { stays } = snapshot(box.dir);
    assert.ok(stays.endsWith(name));
    assert.deepEqual(snapshot(box.dir), { ...before, stays });
  }
});

posixTest("a redo does not stage what git gc has dropped", async (box) => {
  box.write({ a: "a" });
  sh(box, `${COMMIT_ALL}; echo new > n`);
  const client = await clientWithHooks(box);
  await client.json("proc_run", script("git add n"));
  const { change_id } = await client.json("fs_undo");
  assert.deepEqual((await client.json("fs_undo", { change_id, dry_run: true })).git_changes, ["the index"]);
  sh(box, "git gc -q --prune=now");
  assert.match(await client.error("fs_undo", { change_id, force: true }), /dropped the staged content of n/);
  sh(box, "git fsck");
});

posixTest("from outside a repository, undo sees a subfolder's changes and a removed project", async (box) => {
  box.write({ "sub/f": "f", "repo/g": "g" });
  box.configure({ allow_shell: true });
  sh(box, COMMIT_ALL, box.path("repo"));
  const before = snapshot(box.dir);
  for (const [folder, text] of [["sub", "rm f"], ["repo", "cd ..; rm -rf repo"]]) {
    await box.json(["proc-run", "--reason", "test", "--", "sh", "-c", text], { cwd: box.path(folder) });
    assert.notDeepEqual(snapshot(box.dir), before);
    await box.json(["undo"]);
    assert.deepEqual(snapshot(box.dir), before);
  }
});

posixTest("without git, a subfolder shows the history above it until it has its own", async (box) => {
  box.write({ "f": "0", "sub/deep/g": "0" });
  const client = await clientWithHooks(box);
  await client.prompt("work");
  await client.bash("echo 1 > f; echo 1 > sub/deep/g");
  await client.stop();
  const below = (...args) => box.json(args, { cwd: box.path("sub/deep") });
  assert.match((await below("diff")).diff, /^\+1$/m);
  assert.equal((await below("log", "--workspace", ".")).count, 0);
  await below("undo", "--turn");
  assert.equal(box.read("f") + box.read("sub/deep/g"), "00");
  assert.equal((await below("log")).count, 3);
  await below("fs-checkpoint", "own");
  assert.equal((await below("log")).count, 1);
});

posixTest("a bare undo does not pass over what a running background process has changed", async (box) => {
  box.write({ a: "a" });
  const client = await clientWithHooks(box);
  await client.write("good", "1");
  await client.json("proc_start", script("sleep 60"));
  assert.equal((await client.json("fs_undo", { dry_run: true })).tool, "Write");
  await client.json("proc_start", script("rm a; sleep 60"));
  await eventually(() => !box.exists("a"));
  const { message, next } = JSON.parse(await client.error("fs_undo")).error;
  assert.match(message, /still running.*: a\.$/);
  await client.json("fs_undo", JSON.parse(next.match(/\{"to".*?\}/)[0]));
  assert.ok(box.exists("a") && box.exists("good"));
});

posixTest("what a person edits while a call waits, and is then denied, stays", async (box) => {
  box.write({ mine: "old" });
  const client = await clientWithHooks(box);
  await client.prompt("work");
  await client.write("first", "");
  await client.open("Bash", { command: "sh denied.sh" });
  const [file] = storeFiles(box, /running.*hook/);
  const open = JSON.parse(fs.readFileSync(file, "utf8"));
  fs.writeFileSync(file, JSON.stringify({ ...open, startedAt: open.startedAt - 60_000 }));
  box.write({ mine: "new" });
  await client.bash("echo theirs > second");
  box.write({ second: "edited" });
  assert.match(await client.error("fs_undo", { turn: true }), /second changed since \w+ \(echo/);
  await client.json("fs_undo", { turn: true, force: true });
  assert.deepEqual([fs.readdirSync(box.dir), box.read("mine")], [["mine"], "new"]);
});

posixTest("a command's new folder goes with the last of its files", async (box) => {
  const client = await clientWithHooks(box);
  await client.write("earlier", "1");
  await client.bash("mkdir -p new/deep; echo 1 > new/deep/a; echo 2 > new/b");
  const first = await box.cli(["undo", "--paths", "new/deep/a"]);
  assert.deepEqual([first.stderr, fs.readdirSync(box.path("new"))], ["", ["b"]]);
  await box.json(["undo", "--paths", "new/b"]);
  assert.equal(box.exists("new"), false);
  await box.json(["undo"]);
  assert.equal(box.exists("earlier"), false);
});

posixTest("a new file that has been moved since is not reported as taken back", async (box) => {
  const client = await clientWithHooks(box);
  await client.prompt("add it");
  const { change_id } = await client.json("fs_write_text", { path: "a", content: "new\n" });
  await client.bash("mkdir lib; mv a lib/b");
  await client.json("fs_move", { source: "lib", destination: "src" });
  assert.match(await client.error("fs_undo", { change_id }), /a has been moved to src.b since/);
  await client.json("fs_undo", { turn: true });
  assert.deepEqual(fs.readdirSync(box.dir), []);
});
