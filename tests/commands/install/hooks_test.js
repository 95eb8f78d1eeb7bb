import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { FileLock } from "#base/files/file_lock.ts";
import { storeFolder } from "../../../tools/_engines/history/snapshots/records.ts";
import { posixOnly } from "../../support/machine.js";
import { eventually, test } from "../../support/sandbox.js";

const LOCAL = ".claude/settings.local.json";
const SILENT = { code: 0, signal: null, stdout: "", stderr: "" };
const checkpoints = async (box) => (await box.json(["fs-history"])).changes.map(({ label }) => label);
const parsed = (box, name) => JSON.parse(box.read(name));

test("a hook and approvals join the user's own, are renewed, and leave no trace", async (box) => {
  const before = [
    "\ufeff{",
    '\t"permissions": { "allow": ["Bash(ls)"] },',
    '\t"hooks": {',
    '\t\t"UserPromptSubmit": [',
    '\t\t\t{ "hooks": [{ "type": "command", "command": "mine" }] } // 我的',
    "\t\t]",
    "\t}",
    "}",
  ].join("\r\n");
  box.write({ [LOCAL]: before });
  const install = (...flags) => box.json(["install", "claude", "--command", "ct", ...flags]);
  assert.equal((await install("--hooks", "--unattended")).also.length, 3);
  assert.match(box.read(LOCAL), /\["Bash\(ls\)", "mcp__CodexTools"\][^]*"mine" }] }, \/\/ 我的\r\n/);
  assert.equal((await install("--hooks", "--unattended")).change_id, null);
  await install("--deny", "secret");
  assert.match(box.read(LOCAL), /ct prompt-hook claude .*deny.* secret/);
  assert.equal(box.read(LOCAL).match(/prompt-hook/g).length, 1);
  await install("--uninstall");
  assert.equal(box.read(LOCAL), before);
});

test("a settings file that cannot take the hook stops the whole install", async (box) => {
  for (const text of ["{", '{"hooks": []}', '{"hooks": {"UserPromptSubmit": "x"}}']) {
    box.write({ [LOCAL]: text });
    const { code, stderr } = await box.cli(["install", "claude", "--hooks"]);
    assert.deepEqual([code, box.read(LOCAL), box.exists(".mcp.json")], [1, text, false]);
    assert.match(stderr, /settings\.local\.json is not (valid JSON|a list)/);
  }
  assert.equal((await box.cli(["install", "claude"])).code, 0);
  assert.match(
    (await box.cli(["install", "codex", "--hooks", "--tools", "proc"])).stderr,
    /needs fs_checkpoint/,
  );
});

test("a checkpoint that has to wait lets the prompt go on, and is taken later", async (box) => {
  await box.json(["fs-checkpoint", "earlier"]);
  const lock = FileLock.tryToTake(`${storeFolder(box.state, box.dir)}.lock`);
  assert.deepEqual(await box.cli(["prompt-hook", "codex"]), SILENT);
  assert.deepEqual(await checkpoints(box), ["earlier"]);
  lock[Symbol.dispose]();
  await eventually(async () => (await checkpoints(box)).join() === "prompt,earlier", "the late checkpoint");
});

test("the hook is silent, keeps the server's limits, follows a worktree and never fails", async (box) => {
  const secret = "it's $(secret)";
  box.write({ "a.txt": "first\n", [secret]: "first\n" });
  box.write({ "../tree/.git": "gitdir: /main/.git/worktrees/tree\n", "../tree/sub/b.txt": "first\n" });
  await box.json(["install", "cursor", "--hooks", "--deny", "it's*"]);
  const { version, hooks: { beforeSubmitPrompt: [{ command }] } } = parsed(box, ".cursor/hooks.json");
  assert.equal(version, 1);
  const tree = join(box.root, "tree");
  for (const [cwd, project] of [[box.home, box.dir], [join(tree, "sub"), box.dir], [box.home, box.home]]) {
    const options = {
      program: ["sh", "-c"],
      cwd,
      env: { CURSOR_PROJECT_DIR: project },
      stdin: "x".repeat(1e6),
    };
    assert.deepEqual(await box.cli([command], options), SILENT);
  }
  box.write({ "a.txt": "second\n", [secret]: "second\n", "../tree/sub/b.txt": "second\n" });
  const diff = async (cwd) => (await box.cli(["fs-diff", "--since", "prompt"], { cwd })).stdout;
  assert.deepEqual((await diff(box.dir)).match(/^-first/gm), ["-first"]);
  assert.match(await diff(tree), /sub\/b\.txt/);
  assert.equal(await diff(box.home), "");
  fs.writeFileSync(box.configFile, "broken");
  assert.deepEqual(await box.cli(["prompt-hook", "codex"]), SILENT);
}, posixOnly("a POSIX shell"));
