import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { join } from "node:path";
import { renderMarkdown } from "../../../tools/_engines/ask/markdown.ts";
import { NEEDS_WINDOWS, PATIENTLY, startDesktop } from "../../support/dialogs.js";
import { needsLinks } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { choosing, withElicitation } from "./eliciting.js";

const FILE = "work-plan.md";
const FROM_NOTEPAD = "\ufeff# 计划\r\n1. mine";

/** `review` answers with an elicitation action, after doing `meanwhile`. */
async function reviewing(box, flags = []) {
  const { mcp, person } = await withElicitation(box, ["--format", "json", ...flags]);
  const review = async (plan_content, action, meanwhile) => {
    person.answer = (params) => {
      meanwhile?.();
      return choosing(params, action);
    };
    const result = await mcp.json("ui_plan_confirm", { plan_content });
    assert.ok(person.asked.at(-1).message.includes(result.plan), "the plan returned is the plan shown");
    return result;
  };
  return { mcp, review };
}

test("in a window a plan can be edited, Escape only closes, and Modify leaves the plan file", async (box) => {
  const person = await startDesktop(box);
  const mcp = await box.mcp(["--tools", "ui"]);
  const review = async (...acts) => {
    const reply = mcp.text("ui_plan_confirm", { plan_content: "1. theirs" }, PATIENTLY);
    await person.turn();
    for (const act of acts) await act();
    return await reply;
  };
  const pressing = (...keys) => () => person.press(...keys);
  const adding = (text) => [pressing("e", "control"), pressing("end", "control"), () => person.type(text)];
  const escape = pressing("escape");
  // The first Escape leaves the editor, and the second warns that the edit would be lost.
  assert.match(
    await review(pressing("enter"), pressing("space"), ...adding("x"), escape, escape, escape),
    /^Not confirmed: the question was closed without an answer\.$/,
  );
  assert.deepEqual(fs.readdirSync(box.dir), []);
  assert.match(
    await review(...adding(" and mine"), () => person.click("decline")),
    /^Not confirmed.*work-plan\.md.*\nThe user edited.*:\n1\. theirs and mine$/,
  );
  assert.equal(box.read(FILE), "1. theirs and mine\n");
  assert.match(
    await review(...adding("2. more"), pressing("enter", "control")),
    /^The plan is confirmed\.\n.*:\n1\. theirs and mine\n2\. more$/,
  );
  assert.deepEqual(fs.readdirSync(box.dir), [FILE]);
}, NEEDS_WINDOWS);

Deno.test("a plan is rendered as Markdown in which HTML, links and pictures are only text", () => {
  const html = renderMarkdown(
    "|a|b|\n|-|-|\n|`1`|**2**|\n\n```sh\nrm <x>\n```\n<img src=x onerror=y> [docs](http://a.test/) ![logo](http://a.test/b.png)\n\n[unused]: hidden",
  );
  assert.match(html, /<td><code>1<\/code><\/td>\s*<td><strong>2.*<code>rm &lt;x&gt;/s);
  assert.doesNotMatch(html, /<(a|img)\b/);
  assert.match(html, /&lt;img src=x onerror=y&gt; docs .*a\.test\/<.*logo .*b\.png.*\[unused\]: hidden/s);
});

test("Continue is recorded outside the workspace, and closing records and writes nothing", async (box) => {
  const { review } = await reviewing(box);
  const closed = await review("A", "cancel");
  assert.deepEqual([closed.action, closed.closed, closed.confirmed, closed.confirmed_at], [
    "closed",
    true,
    false,
    null,
  ]);
  const first = await review("A", "accept");
  assert.deepEqual([first.action, first.confirmed, first.previously_confirmed_at], ["continue", true, null]);
  const later = await reviewing(box);
  assert.equal((await later.review("A\r\n", "cancel")).previously_confirmed_at, first.confirmed_at);
  assert.equal((await later.review("B", "cancel")).previously_confirmed_at, null);
  assert.ok(Date.parse(first.confirmed_at));
  assert.deepEqual(fs.readdirSync(box.dir), []);
});

test("edits are shown until they have been reviewed, and are kept whole when a new plan takes the file", async (box) => {
  const { review } = await reviewing(box);
  await review("A", "decline");
  assert.equal((await review("B", "decline")).backup_path, null, "nobody had edited A");
  assert.equal(box.read(FILE), "B\n");

  box.write({ [FILE]: FROM_NOTEPAD, "work-plan.1.md": "taken" });
  const steps = [["C", "cancel"], ["D", "decline"], ["D", "accept"], ["B", "decline"], [
    "# 计划\n1. mine\n",
    "decline",
  ]];
  for (const [plan, action] of steps) {
    const result = await review(plan, action);
    assert.deepEqual([result.plan_source, result.plan, result.change_id], ["file", "# 计划\n1. mine", null]);
    assert.equal(box.read(FILE), FROM_NOTEPAD);
  }

  const next = await review("E\nF", "decline");
  assert.deepEqual([next.plan_source, next.backup_path], ["argument", box.path("work-plan.2.md")]);
  assert.deepEqual([FILE, "work-plan.1.md", "work-plan.2.md"].map((name) => box.read(name)), [
    "\ufeffE\r\nF\r\n",
    "taken",
    FROM_NOTEPAD,
  ]);
  assert.equal((await review("G", "accept")).plan, "G", "saving with a BOM and CRLF is no edit");
});

test("an edit made while the question is open is neither overwritten nor taken as confirmed", async (box) => {
  const { review } = await reviewing(box);
  await review("A", "decline", () => box.write({ [FILE]: "early" }));
  assert.equal(box.read(FILE), "early");
  const result = await review("A", "accept", () => box.write({ [FILE]: "late" }));
  assert.equal(result.plan, "early");
  assert.match(result.warnings[0], /not confirmed/);
  assert.equal((await review("Z", "accept")).plan, "late");
});

test("a plan file opens whole without its record, and one that is not text is left alone", async (box) => {
  const { mcp, review } = await reviewing(box);
  await review("A", "decline");
  const records = join(box.state, "plans");
  const record = join(records, fs.readdirSync(records)[0]);
  assert.equal(JSON.parse(fs.readFileSync(record, "utf8")).version, 1);
  fs.writeFileSync(record, "{ cut");
  assert.equal((await review("B", "decline")).plan, "A\n");
  box.write({ [FILE]: Buffer.from(FROM_NOTEPAD, "utf16le") });
  assert.equal((await review("C", "accept")).plan, "# 计划\n1. mine");
  box.write({ [FILE]: Buffer.from("d6d00a", "hex") });
  assert.match(
    await mcp.error("ui_plan_confirm", { plan_content: "D" }),
    /encoding.*work-plan\.md.*save it as UTF-8/,
  );
  assert.equal(box.read(FILE, "hex"), "d6d00a");
  assert.match(await mcp.error("ui_plan_confirm", { plan_content: " \n" }), /no plan/);
});

test("Modify reaches the caller even when the plan file cannot be written", async (box) => {
  fs.symlinkSync(join(box.root, "outside.md"), box.path(FILE));
  const { action, write_error } = await (await reviewing(box)).review("A", "decline");
  assert.equal(action, "modify");
  assert.match(write_error, /outside the workspace/);
  assert.equal(fs.existsSync(join(box.root, "outside.md")), false);
}, needsLinks());
