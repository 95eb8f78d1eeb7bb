// The hooks through both entrances. The test plays the client: it asks before a call, acts, and reports after it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { posixOnly } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { snapshot } from "../../support/trees.js";
import { COMMIT_ALL, sh } from "../../tools/fs/history/support.js";

const SHELL = posixOnly("a POSIX shell");

/** `choices` are the person's answers, in order. Without them, there is nobody to ask. */
async function claude(box, flags = [], choices) {
  const questions = [];
  const mcp = await box.mcp(["--ask", "client", ...flags], {
    name: "claude-code",
    rules: true,
    capabilities: choices ? { elicitation: {} } : {},
    prepare: (client) =>
      choices && client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
        questions.push(params.message);
        return { action: "accept", content: { choice: choices.shift() } };
      }),
  });
  const hook = async (hook_event_name, fields) =>
    JSON.parse(await mcp.text("hook", { hook_event_name, ...fields }));
  const call = (tool_name, input) => ({
    tool_name,
    tool_input: JSON.stringify(input),
    tool_use_id: crypto.randomUUID(),
    cwd: box.dir,
  });
  const around = async (fields, act) => {
    assert.deepEqual(await hook("PreToolUse", fields), {});
    act();
    return (await hook("PostToolUse", fields)).hookSpecificOutput?.additionalContext;
  };
  return {
    mcp,
    hook,
    questions,
    edit: (name, text) =>
      around(call("Write", { file_path: box.path(name) }), () => box.write({ [name]: text })),
    run: (command) =>
      around(
        call("Bash", { command }),
        () => execFileSync("sh", ["-c", command], { cwd: box.dir, env: box.env }),
      ),
    /** The refusal, if any. The command is never run. */
    ask: async (command) =>
      (await hook("PreToolUse", call("Bash", { command }))).hookSpecificOutput?.permissionDecisionReason,
  };
}

test(
  "a turn's own commands and edits are recorded, reported when they destroy, and taken back",
  async (box) => {
    box.write({ "a.txt": "a", "docs/b.txt": "b", "../home/Documents/c.txt": "c" });
    const before = [snapshot(box.dir), snapshot(box.home)];
    const { mcp, hook, run, edit } = await claude(box);
    assert.ok(!(await mcp.client.listTools()).tools.some(({ name }) => name === "hook"));
    assert.deepEqual(
      await hook("UserPromptSubmit", { prompt: "Tidy up, API_TOKEN=hunter2hunter2\nand more" }),
      {},
    );
    assert.equal(await run("ls | wc -l"), undefined);
    assert.equal(await run("echo new > new.txt"), undefined);
    assert.match(
      await run("rm -r docs ~/Documents; echo x > a.txt"),
      /^.*deleted.*docs\/b\.txt.*overwrote.*a\.txt.*change_id.*$/,
    );
    assert.equal(await edit("a.txt", "edited"), undefined);
    assert.match(await edit("x.json", "{"), /syntax error in x\.json/);
    assert.match((await hook("Stop")).systemMessage, /4 changes/);
    const log = (await box.cli(["fs-history"])).stdout;
    assert.match(log, /Tidy up/);
    assert.doesNotMatch(log, /hunter2|and more/);
    await hook("UserPromptSubmit", { prompt: "Undo that" });
    assert.deepEqual(await hook("Stop"), {});
    await box.json(["fs-undo", "--turn"]);
    // No hook has written a rules file either.
    assert.deepEqual([snapshot(box.dir), snapshot(box.home)], before);
  },
  SHELL,
);

test("files outside that a script lists, or appends to, are recorded", async (box) => {
  box.write({ "../home/notes/a.txt": "one", "../home/notes/old/b.txt": "one" });
  const before = snapshot(box.home);
  const { mcp, run } = await claude(box);
  for (
    const command of [
      "ls ~/notes/*.txt | xargs rm",
      "cd ~/notes && ls | grep old | xargs rm -r",
      "rm $(find ~/notes -name '*.txt')",
      'all=$(ls ~/notes/*.txt); for f in $all; do rm "$f"; done',
      'find ~/notes -type f | while IFS= read -r f; do rm "$f"; done',
      "find ~/notes -type f -exec perl -pi -e s/one/two/ {} +",
      "grep -rl one ~/notes | xargs perl -pi -e s/one/two/",
      "echo more >> ~/notes/a.txt",
      "echo more | tee -a ~/notes/a.txt",
    ]
  ) {
    await run(command);
    await mcp.text("fs_undo");
    assert.deepEqual(snapshot(box.home), before, command);
  }
}, SHELL);

test("the undo of a move outside leaves no second copy, and removes no only copy", async (box) => {
  box.write({ "src/a.txt": "new", "node_modules/x/i.js": "x", "../home/notes/a.txt": "old" });
  const state = () => [snapshot(box.home), snapshot(box.dir)];
  const before = state();
  const { mcp, run } = await claude(box);
  for (
    const command of [
      "cd ~/notes && mv a.txt a.md",
      'for f in ~/notes/*.txt; do mv "$f" "${f%.txt}.md"; done',
      "mv ~/notes ~/papers",
      "mv src ~/notes/",
      "mkdir -p ~/old/2020 && mv ~/notes/* src ~/old/2020/",
      "mv src ~/notes/a.txt/below 2>/dev/null || rm -r src",
      "cp -r src/. ~/notes",
      ...process.platform === "linux" ? ["cp -rT src ~/notes"] : [],
    ]
  ) {
    await run(command);
    await mcp.text("fs_undo");
    assert.deepEqual(state(), before, command);
  }
  await run("mv node_modules ~/modules; mv src/a.txt ../tmp/old");
  box.write({ "../tmp/old": "of another project" });
  await mcp.text("fs_undo");
  assert.equal(box.read("src/a.txt"), "new");
  assert.ok(box.exists("../home/modules/x/i.js"));
}, SHELL);

test("a log outside that is still being written does not stop an undo", async (box) => {
  box.write({ a: "a", "../home/server.log": "one\n" });
  const { mcp, run } = await claude(box);
  await run("rm a; echo two >> ~/server.log");
  using log = Deno.openSync(box.path("../home/server.log"), { append: true });
  log.writeSync(new TextEncoder().encode("three\n"));
  await mcp.text("fs_undo");
  assert.equal(box.read("a") + box.read("../home/server.log"), "aone\ntwo\nthree\n");
}, SHELL);

test("commits and stashes that are dropped in another repository or worktree come back", async (box) => {
  box.write({ a: "one" });
  sh(box, `${COMMIT_ALL}; git clone -q . ../clone; git worktree add -q ../side -b side`);
  const { mcp, run } = await claude(box);
  for (const folder of ["../clone", "../side"]) {
    const there = (script) => sh(box, script, box.path(folder));
    there("echo b > b; git add b; git commit -qm b; git branch spare; echo 2 > a; git stash -q; echo 3 > a");
    const state = () =>
      there("git log --all --format='%H %D' | sort; git status -s; git stash list; cat a b");
    const before = state();
    for (const command of ["reset -q --hard HEAD~1", "stash clear", "branch -qD spare"]) {
      await run(`cd ${folder} && git ${command}`);
      await mcp.text("fs_undo");
      assert.equal(state(), before, `${folder}: ${command}`);
    }
  }
}, SHELL);

test("what no record can bring back is refused with nobody to ask, and the rest passes", async (box) => {
  box.write({
    "sub/.env": "KEY=1",
    "a.txt": "",
    "../home/a/x": "",
    "../home/b/x": "",
    "../home/.cache/x": "",
  });
  box.write({ "../home/video/big": "", "../tmp/big": "" });
  for (const name of ["home/video/big", "tmp/big"]) fs.truncateSync(join(box.root, name), 300 * 1024 ** 2);
  box.configure({
    deny: [".env"],
    deny_commands: ["git commit --amend"],
    allow_commands: ["supabase db reset"],
  });
  const { ask } = await claude(box);
  const rows = [
    ['rm -rf "$HOME"', /home folder[^]*allow_commands/],
    ["rm -rf ~/*", /home folder/],
    ["rm -rf ..", /home folder/],
    [`rm -rf "${box.state}"`, /keeps the history/],
    ["rm -r sub", /sub\/\.env, which is denied/],
    ["echo > ~/video/big", /too large/],
    ["git push origin -f", /"git push --force" to their setting allow_commands/],
    ["ls && git commit -a --amend", /deny rule "git commit --amend"/],
  ];
  for (const [command, refusal] of rows) assert.match(await ask(command) ?? "passed", refusal, command);
  const passing = [
    "npx supabase db reset",
    "echo > $TMPDIR/big",
    "rm -rf ~/.cache",
    "mv ~/video/big ~/b",
    "rm a.txt",
  ];
  for (const command of passing) assert.equal(await ask(command), undefined, command);
}, SHELL);

test("the person decides, for the client's shell and for our own commands", async (box) => {
  box.write({ "deep/project/a.txt": "" });
  box.configure({ allow_shell: true });
  const choices = ["Stop it", "Go ahead", "Stop it"];
  const { mcp, ask, questions } = await claude(box, [
    "--workspace",
    box.path("deep/project"),
  ], choices);
  assert.match(await ask("rm -r deep"), /above the workspace.*The user said no/);
  assert.equal(await ask("rm -r deep"), undefined);
  assert.match(questions[0], /cannot be undone[^]*It deletes .*deep, a folder above[^]*rm -r deep/);
  const command = { command: "rm -r deep", cwd: box.dir };
  assert.match(
    await mcp.error("proc_run_batch", { commands: [command], reason: "tidy" }),
    /The user said no/,
  );
  assert.ok(box.exists("deep/project/a.txt"));
}, SHELL);

test("what our own command deletes outside the workspace is recorded first", async (box) => {
  box.write({ "../home/Documents/a.txt": "kept" });
  box.configure({ allow_shell: true });
  const words = ["proc-run", "--reason", "tidy", "--env", "OUT=Documents"];
  const { change_id } = await box.json([...words, "rm -r ~/$OUT"]);
  assert.equal(box.exists("../home/Documents"), false);
  await box.json(["fs-undo", change_id]);
  assert.equal(box.read("../home/Documents/a.txt"), "kept");
}, SHELL);

test("through the CLI, separate runs make one record, and a refusal has the client's form", async (box) => {
  box.write({ "sub/a.txt": "a" });
  const hook = async (client, message) => {
    const { code, stdout } = await box.cli(["hook", client], { stdin: `\ufeff${JSON.stringify(message)}` });
    assert.equal(code, 0);
    return JSON.parse(stdout);
  };
  const gemini = (hook_event_name, tool_input) =>
    hook("gemini", {
      hook_event_name,
      session_id: "s",
      cwd: box.dir,
      tool_name: "run_shell_command",
      tool_input,
    });
  const input = { command: "rm a.txt", dir_path: "sub" };
  assert.deepEqual(await gemini("BeforeTool", input), {});
  fs.rmSync(box.path("sub/a.txt"));
  const { additionalContext } = (await gemini("AfterTool", input)).hookSpecificOutput;
  await box.json(["fs-undo", additionalContext.match(/change_id\W+(\w+)/)[1]]);
  assert.equal(box.read("sub/a.txt"), "a");
  const tool_input = { command: "prisma migrate reset" };
  assert.equal((await gemini("BeforeTool", tool_input)).decision, "deny");
  assert.equal(
    (await hook("cursor", { hook_event_name: "preToolUse", tool_name: "Shell", tool_input })).permission,
    "deny",
  );
  assert.deepEqual(await hook("vscode", "not a message"), {});
});

test("a failure of ours blocks nothing, is told once, and leaves the guard on", async (box) => {
  fs.writeFileSync(box.state, "not a folder");
  const { hook, ask } = await claude(box);
  const call = { tool_name: "Bash", tool_input: { command: "touch a" }, tool_use_id: "1" };
  const first = await hook("PreToolUse", call);
  assert.deepEqual(Object.keys(first), ["systemMessage"]);
  assert.match(first.systemMessage, /stopped recording/);
  assert.deepEqual(await hook("PreToolUse", { ...call, tool_use_id: "2" }), {});
  assert.match(await ask("git push -f"), /codextools stopped this/);
});
