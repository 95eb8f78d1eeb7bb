import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "../support/sandbox.js";
import { CODEX, CODEX_CODE_MODE, converse, install } from "./support/clients.js";

const write = (path) => ({ tool: "fs_write_text", args: { path, content: "new" } });

test("with full access and nobody there, Codex grants no consent and confirms no plan", async (box) => {
  await install(box, CODEX, ["--ask", "client", "--no-rules"]);
  const { texts: [plan, consent, dialog] } = await converse(box, CODEX, [
    { tool: "ui_plan_confirm", args: { plan_content: "Delete everything." } },
    { tool: "computer_use_request_consent", args: { task: "Click around." } },
    { tool: "ui_dialog_input", args: { default: "yes" } },
  ], { flags: ["--sandbox=danger-full-access", "--config=approval_policy=never"] });
  assert.match(plan, /Not confirmed[^]*The client declined the question/);
  assert.match(consent, /no consent[^]*The client declined the question/);
  assert.match(dialog, /The client closed the dialog/);
  assert.deepEqual(fs.readdirSync(box.dir), [".codex"]);
});

test("in read-only mode, nothing is written", async (box) => {
  box.write({ "a.txt": "old" });
  await install(box, CODEX);
  const { texts: [read, ...refusals] } = await converse(box, CODEX, [
    { tool: "fs_read_text", args: { path: "a.txt" } },
    write("a.txt"),
    { tool: "proc_run", args: { command: ["git", "init"], reason: "start a repository" } },
  ], { flags: ["--sandbox=read-only"] });
  assert.match(read, /1\told$/);
  for (const text of refusals) assert.match(text, /the client is in read-only mode/);
  assert.deepEqual([fs.readdirSync(box.dir).sort(), box.read("a.txt")], [[".codex", "a.txt"], "old"]);
});

test("a folder from --add-dir can be written, and its neighbour cannot", async (box) => {
  const [added, other] = ["added", "other"].map((name) => join(box.root, name));
  for (const folder of [added, other]) fs.mkdirSync(folder);
  await install(box, CODEX);
  const calls = [write(join(added, "a")), write(join(other, "a"))];
  const { texts } = await converse(box, CODEX, calls, { flags: ["--add-dir", added] });
  assert.match(texts[1], /outside the workspace/);
  assert.deepEqual([fs.readdirSync(added), fs.readdirSync(other)], [["a"], []]);
});

test("codex exec makes an edit only after install --unattended", async (box) => {
  await install(box, CODEX, []);
  assert.match((await converse(box, CODEX, [write("a")])).texts[0], /approval/);
  assert.equal(box.exists("a"), false);
  await install(box, CODEX, ["--unattended"]);
  await converse(box, CODEX, [write("a")]);
  assert.equal(box.read("a"), "new");
});

test("in code mode, a reply full of escapes arrives whole", async (box) => {
  box.write({ "paths.txt": '\t\t"C:\\a\\b\\c",\n'.repeat(5000) });
  await install(box, CODEX_CODE_MODE, ["--no-rules"]);
  // Passing the result on as an object is what has it escaped.
  const script = 'text(await tools.mcp__CodexTools__fs_read_text({ path: "paths.txt", end_line: 5000 }));';
  const { texts: [text] } = await converse(box, CODEX_CODE_MODE, [{ script }]);
  const reply = JSON.parse(text.slice(text.indexOf("{"))).content[0].text;
  const numbers = reply.match(/^\d+(?=\t)/gm).map(Number);
  assert.ok(numbers.length > 1000, text);
  assert.deepEqual(numbers, numbers.map((_, index) => index + 1));
  assert.match(reply.slice(-200), new RegExp(`"start_line":${numbers.length + 1}\\b`));
});

test("in code mode, the tools are described at the start, and the instructions add little", async (box) => {
  await install(box, CODEX_CODE_MODE);
  const instructions = (await box.mcp()).client.getInstructions();
  const { opening } = await converse(box, CODEX_CODE_MODE, []);
  assert.match(opening, /mcp__CodexTools__fs_replace_text/);
  const repeats = opening.split(instructions.split("\n")[0]).length - 1;
  assert.ok(repeats * instructions.length < 15_000, `${repeats} times`);
});
