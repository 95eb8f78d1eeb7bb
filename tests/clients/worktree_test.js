import assert from "node:assert/strict";
import { test } from "../support/sandbox.js";
import { CLAUDE, commitAll, converse, install } from "./support/clients.js";

test("edits follow Claude Code into a worktree and out again", async (box) => {
  box.write({ "a.txt": "first" });
  commitAll(box);
  await install(box, CLAUDE);
  const replace = (text) => ({ tool: "fs_replace_text", args: { path: "a.txt", old: "first", new: text } });
  const { texts } = await converse(box, CLAUDE, [
    { tool: "fs_read_text", args: { path: "a.txt" } },
    { own: "EnterWorktree", args: { name: "side" } },
    replace("in the worktree"),
    { own: "ExitWorktree", args: { action: "keep" } },
    replace("in the checkout"),
  ]);
  const worktree = box.path(".claude/worktrees/side");
  assert.ok(texts[2].includes(`The workspace is now ${worktree},`), texts[2]);
  assert.ok(texts[4].includes(`The workspace is now ${box.dir},`), texts[4]);
  assert.deepEqual([box.read(".claude/worktrees/side/a.txt"), box.read("a.txt")], [
    "in the worktree",
    "in the checkout",
  ]);
});
