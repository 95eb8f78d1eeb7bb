import assert from "node:assert/strict";
import { snapshot } from "../../../support/trees.js";
import { JSON_REPLIES, posixTest, sh } from "./support.js";

const reason = "test";
const LONG = `a/${"长".repeat(60)}`;

posixTest("what git tracks is recorded though a rule ignores it, in every form of the index", async (box) => {
  const forms = {
    plain: ["", ":"],
    flags: ["", "touch added; git add -N added"],
    compressed: ["", "git update-index --index-version 4"],
    split: ["", "git update-index --split-index"],
    sha256: ["--object-format=sha256", ":"],
  };
  const mcp = await box.mcp(JSON_REPLIES);
  for (const [cwd, [flag, convert]] of Object.entries(forms)) {
    const tracked = { [LONG]: "", "big.log": "1".repeat(2 ** 20), "输出/deep/kept": "1" };
    const files = { ...tracked, ".gitignore": "输出\n*.log\n", "输出/cache/junk": "1" };
    box.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`${cwd}/${path}`, text])));
    sh(box, `git init -q ${flag}; git add -A`, box.path(cwd));
    // The server must notice that the index has changed since this command.
    await mcp.json("proc_run", { command: "git status", reason, cwd });
    const edit = "echo edit | tee -a big.log 输出/deep/kept";
    sh(box, `git add -f big.log 输出/deep; git commit -qm all; ${convert}; ${edit}`, box.path(cwd));
    const before = snapshot(box.path(cwd));
    const { change_id, warnings } = await mcp.json("proc_run", { command: "git reset --hard", reason, cwd });
    assert.equal(warnings, undefined, cwd);
    await mcp.json("fs_undo", { change_id });
    assert.deepEqual(snapshot(box.path(cwd)), before, cwd);
  }
  const cleaned = await mcp.json("proc_run", { command: "git clean -fdx", reason, cwd: "plain" });
  assert.match(cleaned.warnings.join(), /will not restore: plain\/输出\/cache\.$/);
});

posixTest("a command that runs in an ignored folder is told that nothing there is recorded", async (box) => {
  box.write({ ".gitignore": ".worktrees\n", ".worktrees/fix/src/f": "", "src/f": "" });
  const mcp = await box.mcp();
  const runIn = (cwd) => mcp.text("proc_run", { command: "ls", reason, cwd });
  assert.match(await runIn(".worktrees/fix"), /\.worktrees is an ignored folder, so changes there are not/);
  assert.doesNotMatch(await runIn("src"), /Warning/);
});
