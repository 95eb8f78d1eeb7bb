import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { FileLock } from "#base/files/file_lock.ts";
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
  assert.equal((await install("--unattended")).also.length, 3);
  assert.match(box.read(LOCAL), /\["Bash\(ls\)", "mcp__CodexTools"\][^]*"mine" }] }, \/\/ 我的\r\n/);
  assert.equal((await install("--unattended")).change_id, null);
  const hooks = box.read(LOCAL);
  assert.equal(hooks.match(/"tool": "hook"/g).length, 5);
  await install("--deny", "secret");
  assert.equal(box.read(LOCAL), hooks);
  await install("--no-hooks");
  assert.doesNotMatch(box.read(LOCAL), /"hook"|PreToolUse/);
  await install();
  await install("--uninstall");
  assert.equal(box.read(LOCAL), before);
});

test("a settings file that cannot take the hook stops the whole install", async (box) => {
  for (const text of ["{", '{"hooks": []}', '{"hooks": {"UserPromptSubmit": "x"}}']) {
    box.write({ [LOCAL]: text });
    const { code, stderr } = await box.cli(["install", "claude"]);
    assert.deepEqual([code, box.read(LOCAL), box.exists(".mcp.json")], [1, text, false]);
    assert.match(stderr, /settings\.local\.json is not (valid JSON|a list)/);
  }
  const { code, stdout } = await box.cli(["install", "claude", "--no-hooks"]);
  assert.equal(code, 0);
  assert.match(stdout, /own shell and edit tools is not protected/);
});

test("install says what is protected and what is still to do", async (box) => {
  assert.match(
    (await box.cli(["install", "codex"])).stdout,
    /Set the hooks in .*hooks\.json[^]*own shell[^]*codextools undo[^]*Still to do: Restart Codex.*Trust the hooks/,
  );
});

test("uninstalling keeps the user's rules, and a block that another client still uses", async (box) => {
  box.write({ "AGENTS.md": "mine\n" });
  for (const client of ["codex", "gemini"]) await box.json(["install", client]);
  await box.json(["rules", "sync"]);
  await box.json(["install", "gemini", "--uninstall"]);
  assert.match(box.read("AGENTS.md"), /auto-agent-rules/);
  assert.deepEqual(parsed(box, ".gemini/settings.json").context.fileName, ["GEMINI.md", "AGENTS.md"]);
  const { change_id } = await box.json(["install", "codex", "--uninstall"]);
  assert.deepEqual([box.read("AGENTS.md"), box.exists(".codex")], ["mine\n", false]);
  await box.json(["fs-undo", change_id]);
  assert.ok(box.exists(".codex/hooks.json"));
});

test("1.1.0's hook: a checkpoint that has to wait lets the prompt go on, and is taken later", async (box) => {
  await box.json(["fs-checkpoint", "earlier"]);
  const name = fs.readdirSync(box.state, { recursive: true }).find((each) =>
    /^snapshots.*\.lock$/.test(each)
  );
  const lock = FileLock.tryToTake(join(box.state, name));
  assert.deepEqual(await box.cli(["prompt-hook", "codex"]), SILENT);
  assert.deepEqual(await checkpoints(box), ["earlier"]);
  lock[Symbol.dispose]();
  await eventually(async () => (await checkpoints(box)).join() === "prompt,earlier", "the late checkpoint");
});

test(
  "a hook that is a command keeps the server's limits, follows a worktree and never fails",
  async (box) => {
    const secret = "it's $(secret)";
    box.write({ "a.txt": "first\n", [secret]: "first\n" });
    box.write({ "../tree/.git": "gitdir: /main/.git/worktrees/tree\n", "../tree/sub/b.txt": "first\n" });
    await box.json(["install", "cursor", "--deny", "it's*"]);
    const { version, hooks: { beforeSubmitPrompt: [{ command }] } } = parsed(box, ".cursor/hooks.json");
    assert.equal(version, 1);
    const tree = join(box.root, "tree");
    for (const [cwd, project] of [[box.home, box.dir], [join(tree, "sub"), box.dir], [box.home, box.home]]) {
      const options = {
        program: ["sh", "-c"],
        cwd,
        env: { CURSOR_PROJECT_DIR: project },
        stdin: JSON.stringify({ hook_event_name: "beforeSubmitPrompt", prompt: "x".repeat(1e6) }),
      };
      const { code, stdout, stderr } = await box.cli([command], options);
      assert.deepEqual([code, stderr, JSON.parse(stdout).permission], [0, "", undefined]);
    }
    box.write({ "a.txt": "second\n", [secret]: "second\n", "../tree/sub/b.txt": "second\n" });
    const diff = async (cwd) => (await box.cli(["fs-diff", "--since", "prompt"], { cwd })).stdout;
    assert.deepEqual((await diff(box.dir)).match(/^-first/gm), ["-first"]);
    assert.match(await diff(tree), /sub\/b\.txt/);
    assert.equal(await diff(box.home), "");
    fs.writeFileSync(box.configFile, "broken");
    assert.deepEqual(await box.cli(["prompt-hook", "codex"]), SILENT);
  },
  posixOnly("a POSIX shell"),
);
