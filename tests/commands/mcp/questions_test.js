import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { needsGit } from "../../support/machine.js";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { test } from "../../support/sandbox.js";
import { repository } from "../../tools/proc/programs.js";
import { choosing, withElicitation } from "../../tools/ui/eliciting.js";

test("only a choice in the required field is a person's answer", async (box) => {
  const { mcp, person } = await withElicitation(box, ["--tools", "computer", "--format", "json"]);
  const answers = [
    () => ({ action: "accept" }),
    () => ({ action: "accept", content: { choice: "yes", input: "typed" } }),
    (params) => ({ ...choosing(params, "accept"), action: "decline" }),
    () => ({ action: "cancel" }),
  ];
  const calls = [
    ["ui_plan_confirm", { plan_content: "Do it" }, { confirmed: false, action: "closed" }],
    ["ui_dialog_input", { default: "d" }, { submitted: false, input: "d" }],
    ["computer_use_manual_prompt", { prompt: "Log in" }, { completed: false, submitted: false }],
    ["computer_use_request_consent", {}, { granted: false, action: "closed" }],
  ];
  for (person.answer of answers) {
    for (const [tool, args, expected] of calls) {
      const result = await mcp.json(tool, args);
      assert.deepEqual(result, { ...result, ...expected, closed_by_client: true });
      assert.match(result.warnings.join(), /^The client .* not the user's answer/);
      const { properties: { choice }, required } = person.asked.at(-1).requestedSchema;
      assert.deepEqual([required, choice.enum.length, choice.default], [["choice"], 2, undefined]);
    }
  }
  assert.deepEqual(fs.readdirSync(box.dir), []);

  person.answer = (params) => choosing(params, "decline");
  const alike = { plan_content: "Do it", continue_label: "OK", modify_label: "OK" };
  const { action, closed_by_client } = await mcp.json("ui_plan_confirm", alike);
  assert.deepEqual([action, closed_by_client], ["modify", false]);
});

test("an agent cannot turn the record off behind the person's back", async (box) => {
  box.write({ "notes.md": "mine", "node_modules/a/index.js": "", "spare.md": "" });
  const { mcp, person } = await withElicitation(box, ["--tools", "fs,proc", "--sandbox", "off"]);
  const unrecorded = (command) => ({ command, reason: "test", record: false });
  const patch = "--- a/notes.md\n+++ /dev/null\n@@ -1 +0,0 @@\n-mine\n\\ No newline at end of file\n";
  person.answer = (params) => choosing(params, "decline");
  const risky = [
    ["fs_delete", { path: "notes.md", permanent: true }],
    ["fs_apply_patch", { patch, permanent: true }],
    ["proc_run", unrecorded("git clean -fdx")],
  ];
  execFileSync("git", ["init", "--quiet"], { cwd: box.dir, env: box.env });
  for (const [tool, args] of risky) {
    assert.match(await mcp.error(tool, args), /no record be kept[^]*The user said no/);
  }
  assert.equal(box.read("notes.md"), "mine");

  await mcp.text("fs_delete", { path: "node_modules", recursive: true, permanent: true });
  await mcp.text("fs_write_text", { path: "new.md", content: "x", permanent: true });
  await mcp.text("fs_replace_batch", { old: "mine", new: "x", permanent: true, dry_run: true });
  await mcp.text("proc_run", unrecorded("git status"));
  assert.equal(person.asked.length, risky.length);

  person.answer = (params) => choosing(params, "accept");
  await mcp.text("fs_delete", { path: "notes.md", permanent: true });
  await (await box.mcp()).text("fs_delete", { path: "spare.md", permanent: true });
  assert.deepEqual(fs.readdirSync(box.dir).sort(), [".git", "new.md"]);
}, needsGit());

test(
  "without a record, lists of files, stashes, branches and linked sources are asked about",
  async (box) => {
    const git = repository(box, { "lib/a.md": "mine", ".gitignore": "node_modules\n" });
    box.write({ "lib/a.md": "stashed", "node_modules/other/b.md": "mine" });
    git("stash", "-q");
    git("branch", "side");
    fs.symlinkSync("../lib", box.path("node_modules/lib"));
    box.configure({ allow_shell: true });
    const { mcp, person } = await withElicitation(box, ["--tools", "fs,proc", "--sandbox", "off"]);
    person.answer = (params) => choosing(params, "decline");
    const unrecorded = (command) => ["proc_run", { command, reason: "test", record: false }];
    const risky = [
      unrecorded("git stash clear"),
      unrecorded("git branch -D side"),
      unrecorded("grep -rl mine . | xargs sed -i.bak s/mine/x/"),
      unrecorded("ls lib/* | xargs rm"),
      unrecorded("rm $(find lib -name '*.md')"),
      ["fs_delete", { path: "node_modules/lib/a.md", permanent: true }],
    ];
    for (const call of risky) assert.match(await mcp.error(...call), /no record be kept[^]*The user said no/);
    assert.equal(box.read("lib/a.md"), "mine");

    await mcp.text(...unrecorded("echo more >> lib/a.md"));
    await mcp.text(...unrecorded("ls node_modules/other/* | xargs rm"));
    await mcp.text("proc_run", { command: "git stash clear", reason: "test" });
    assert.equal(person.asked.length, risky.length);
  },
  { ignore: IS_WINDOWS || needsGit().ignore },
);
