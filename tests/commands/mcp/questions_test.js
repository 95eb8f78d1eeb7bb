import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "../../support/sandbox.js";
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
