import assert from "node:assert/strict";
import { NEEDS_WINDOWS, startDesktop } from "../../support/dialogs.js";
import { test } from "../../support/sandbox.js";
import { clientWithPerson } from "./desktop_support.js";

const CODE = { prompt: "Enter the code from your phone", require_input: true };

test("the person types a code into the window", async (box) => {
  const person = await startDesktop(box);
  const answer = box.json(["computer-use-manual-prompt", CODE.prompt, "--require-input"]);
  await person.turn();
  await person.type("4711");
  await person.click("accept");
  const { completed, input, button_id, button_label } = await answer;
  assert.deepEqual([completed, input, button_id, button_label], [true, "4711", "button1", "Done"]);
}, NEEDS_WINDOWS);

test("only the first button completes a step, and a required input may not be blank", async (box) => {
  const mcp = await clientWithPerson(box);
  for (const [action, expected] of [["decline", ["button2", true]], ["cancel", ["closed", false]]]) {
    const [result] = await Promise.all([mcp.json("computer_use_manual_prompt", CODE), mcp.answer(action)]);
    assert.deepEqual([result.completed, result.cancelled, result.button_id, result.submitted], [
      false,
      true,
      ...expected,
    ]);
  }
  const [blank] = await Promise.all([
    mcp.error("computer_use_manual_prompt", CODE),
    mcp.answer("accept", { input: " " }),
  ]);
  assert.match(blank, /left the required input blank/);
});
