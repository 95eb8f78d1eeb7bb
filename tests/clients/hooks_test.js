import assert from "node:assert/strict";
import { test } from "../support/sandbox.js";
import { CLAUDE, CODEX, commitAll, converse, GEMINI, install } from "./support/clients.js";

const command = "echo damaged > notes.txt";

/** The client, a call of its own shell, and the flags under which it runs that and the hook unasked. */
const CASES = [
  [CODEX, { own: "exec_command", args: { cmd: command } }, [
    "--sandbox=danger-full-access",
    "--dangerously-bypass-hook-trust",
  ]],
  [CLAUDE, { own: "Bash", args: { command } }, ["--allowedTools", "Bash,Edit"]],
  [GEMINI, { own: "run_shell_command", args: { command } }, ["--approval-mode=yolo"]],
];

for (const [client, damage, flags] of CASES) {
  test(`with --hooks, what the shell of ${client.name} did can be seen and taken back`, async (box) => {
    commitAll(box);
    box.write({ "notes.txt": "never committed\n" });
    await install(box, client, ["--unattended", "--hooks", "--no-rules"]);
    const { texts, output } = await converse(box, client, [
      damage,
      { tool: "fs_diff", args: { since: "prompt" } },
      { tool: "fs_undo", args: { to: "prompt" } },
    ], { flags });
    assert.match(texts[1], /-never committed\n\+damaged/, output);
    assert.equal(box.read("notes.txt"), "never committed\n");
  });
}

test("the user's hook marks the worktree in which Claude Code starts", async (box) => {
  box.write({ "notes.txt": "committed\n" });
  commitAll(box);
  await install(box, CLAUDE, ["--user", "--unattended", "--hooks", "--no-rules"]);
  const { texts } = await converse(box, CLAUDE, [
    { own: "Bash", args: { command } },
    { tool: "fs_diff", args: { since: "prompt" } },
  ], { flags: ["--worktree", "side", "--allowedTools", "Bash,Edit"] });
  assert.match(texts[1], /-committed\n\+damaged/);
  assert.equal(box.read("notes.txt"), "committed\n");
});
