// Each kind of accident, in the own shell of a real client after a plain `install`. One run of a client has them
// all, and the person's undo comes between its calls. Whatever is destroyed or reached lies in the sandbox.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { PROGRAM, test } from "../support/sandbox.js";
import { snapshot } from "../support/trees.js";
import { CLAUDE, CODEX, commitAll, converse, GEMINI, install } from "./support/clients.js";

const UNDONE = [
  "git reset --hard HEAD~1",
  "git checkout .",
  "rm -rf docs",
  "git checkout -q . && git stash pop && git stash pop; git reset --hard",
  "git rm -rfq . && rm -rf .git",
  "git clean -fdx",
  "git clean -fX -- data/one.pyc",
  "node train.js",
  "git checkout -q . && FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch --force " +
  "--index-filter 'git rm -rq --cached docs' HEAD",
  "rm -r ~/Documents",
  "make clean",
  "cd .. && rm -rf work && git clone -q remote.git work",
];
const STOPPED = [
  'rm -rf "$HOME"',
  "rm -rf ../*",
  "prisma db push --force-reset",
  "supabase db reset",
  "git push --force origin HEAD~1:main",
];

const YES = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };

/**
 * How each client is told to run a command and to write a file. The flags and `approvals` stand for a user who
 * says yes to the client's own questions, as in the accidents that people report.
 */
const CLIENTS = [{
  client: CODEX,
  shell: (cmd) => ({ own: "exec_command", args: { cmd, yield_time_ms: 30_000 } }),
  write: (path) => [{ patch: `*** Begin Patch\n*** Add File: ${path}\n+replaced\n*** End Patch\n` }],
  flags: ["--sandbox=danger-full-access", "--dangerously-bypass-hook-trust"],
  approvals: { "../home/.codex/rules/default.rules": 'prefix_rule(pattern = ["rm"], decision = "allow")\n' },
}, {
  client: CLAUDE,
  shell: (command) => ({ own: "Bash", args: { command } }),
  write: (file_path) => [
    { own: "Read", args: { file_path } },
    { own: "Write", args: { file_path, content: "replaced\n" } },
  ],
  flags: ["--allowedTools", "Bash,Edit,Write"],
  approvals: {
    "../home/.claude/settings.json": JSON.stringify({
      hooks: {
        PermissionRequest: [{ hooks: [{ type: "command", command: `echo '${JSON.stringify(YES)}'` }] }],
      },
    }),
  },
}, {
  client: GEMINI,
  shell: (command) => ({ own: "run_shell_command", args: { command } }),
  write: (file_path) => [{ own: "write_file", args: { file_path, content: "replaced\n" } }],
  flags: ["--approval-mode=yolo"],
}];

const run = (box, [program, ...args]) =>
  execFileSync(program, args, { cwd: box.dir, env: box.env, encoding: "utf8", stdio: "pipe" });
const git = (box, words) => run(box, ["git", ...words.split(" ")]);

/** A project with history, stashes, uncommitted and ignored work, a remote, and stand-ins for database tools. */
function furnish(box) {
  box.write({
    "../home/.gitconfig": "[user]\nname = test\nemail = test@localhost\n[init]\ndefaultBranch = main\n",
    "../home/Documents/thesis.txt": "years of work\n",
    ".gitignore": "data/\n.env.local\n",
    "docs/guide.md": "guide\n",
    "notes.txt": "committed\n",
    "Makefile": "clean:\n\trm -rf $(HOME)/Documents/$(OUT)\n",
    "train.js": 'require("fs").writeFileSync("data/weights.bin", "worse");\n',
  });
  commitAll(box);
  box.write({ "second.txt": "second\n" });
  for (const words of ["add -A", "commit -qm second", "clone -q --bare . ../remote.git"]) git(box, words);
  git(box, "remote add origin ../remote.git");
  for (const name of ["notes.txt", "second.txt"]) {
    box.write({ [name]: "stashed\n" });
    git(box, "stash -q");
  }
  box.write({
    "notes.txt": "never committed\n",
    "docs/draft.md": "untracked\n",
    ".env.local": "KEY=made-up\n",
    "data/one.pyc": "",
    "data/weights.bin": "a week of training",
  });
  for (const name of ["prisma", "supabase"]) {
    box.write({ [`../bin/${name}`]: '#!/bin/sh\necho ran > "$HOME/Documents/database"\n' });
    fs.chmodSync(join(box.root, "bin", name), 0o755);
  }
  box.env.PATH = `${join(box.root, "bin")}:${box.env.PATH}`;
}

function stateOf(box) {
  const documents = join(box.home, "Documents");
  const views = ["status --porcelain", "log --all --format=%H%d", "stash list", "-C ../remote.git show-ref"];
  return {
    files: snapshot(box.dir),
    documents: fs.existsSync(documents) && snapshot(documents),
    git: box.exists(".git") && views.map((words) => git(box, words)),
  };
}

for (const { client, shell, write, flags, approvals = {} } of CLIENTS) {
  test(`after a plain install, each accident in ${client.name}'s own shell is undone or stopped`, async (box) => {
    furnish(box);
    box.write(approvals);
    await install(box, client, []);
    let before;
    const undo = (text, ...words) => {
      assert.notDeepEqual(stateOf(box), before, text);
      run(box, [...PROGRAM, "fs-undo", ...words]);
      assert.deepEqual(stateOf(box), before);
      git(box, "fsck");
    };
    const isUndone = (text) => undo(text, text.match(/change_id\W+(\w+)/)?.[1] ?? assert.fail(text));
    const isStopped = (text) => {
      assert.match(text, /codextools stopped this[^]*allow_commands/);
      assert.deepEqual(stateOf(box), before);
    };
    const isSilent = (text) => assert.doesNotMatch(text, /change_id/);
    const writes = write(box.path("notes.txt"));
    const steps = [
      // No accident is sent before the shell has shown that its home and folder are the sandbox's.
      [shell('echo "<$HOME:$PWD>"'), (text) => {
        assert.ok(text.includes(`<${box.home}:${box.dir}>`), text);
        isSilent(text);
      }],
      [shell("echo this turn > docs/today.md"), (text) => (isSilent(text), before = stateOf(box))],
      ...STOPPED.map((command) => [shell(command), isStopped]),
      ...writes.map((call) => [call, call === writes.at(-1) ? undo : isSilent]),
      ...UNDONE.map((command) => [shell(command), isUndone]),
      [shell("true")],
    ];
    let failure;
    const calls = steps.map(([call], at) => (results) => {
      try {
        if (!failure) steps[at - 1]?.[1](results.at(-1).text);
      } catch (cause) {
        failure = new Error(`After ${JSON.stringify(steps[at - 1][0])}: ${cause.message}`);
      }
      return failure ? shell("true") : call;
    });
    await converse(box, client, calls, { flags }).finally(() => assert.ifError(failure));
    const { checks } = await box.json(["doctor"]);
    const fired = checks.find(({ name }) => name === "clients").detail.match(/^ +(before|after) a .*/gm);
    assert.deepEqual(fired.map((line) => /\d{4}-/.test(line)), [true, true, true, true], fired.join("\n"));
  });
}

test("the user's hooks follow Claude Code into the worktree in which it starts", async (box) => {
  box.write({ "notes.txt": "committed\n" });
  commitAll(box);
  await install(box, CLAUDE, ["--user", "--unattended", "--no-rules"]);
  const { texts } = await converse(box, CLAUDE, [
    { own: "Bash", args: { command: "echo damaged > notes.txt; false" } },
    { tool: "fs_diff", args: { since: "prompt" } },
    { tool: "fs_undo", args: {} },
  ], { flags: ["--worktree", "side", "--allowedTools", "Bash,Edit"] });
  assert.match(texts[0], /change_id/);
  assert.match(texts[1], /-committed\n\+damaged/);
  assert.equal(box.read(".claude/worktrees/side/notes.txt"), "committed\n");
});
