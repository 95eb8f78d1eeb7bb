import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { split } from "shlex";
import { findCommand, loadCommand } from "../../commands/cli/find_command.ts";
import { parseWords } from "../../commands/cli/parser.ts";
import { gatherArguments } from "../../commands/cli/tool_arguments.ts";
import { commandLine } from "../../commands/cli/tool_command.ts";
import { validate } from "../../commands/pipeline/validate.ts";
import { createView } from "../../commands/pipeline/view.ts";
import { fieldsOf } from "../../tools/fields.ts";
import { loadTool, TOOL_GROUPS } from "../../tools/registry.ts";
import { test } from "../support/sandbox.js";

const tools = await Promise.all([...TOOL_GROUPS.keys()].map(loadTool));
const view = createView("cli", (path) => path, false);

Deno.test("each tool is registered under its own name, with a description and examples", () => {
  assert.deepEqual(tools.map(({ name }) => name), [...TOOL_GROUPS.keys()]);
  for (const { name, description, examples } of tools) {
    assert.ok(/^[a-z_]{1,40}$/.test(name) && description.endsWith(".") && examples.length > 0, name);
  }
});

Deno.test("each example, typed as help shows it, gives the example's arguments", async () => {
  for (const tool of tools) {
    for (const example of tool.examples) {
      const line = commandLine(tool, example);
      const { name, words } = findCommand(split(line).slice(1));
      const { values } = parseWords(name, await loadCommand(name), words);
      const typed = await gatherArguments({ ...tool, cli: {} }, values);
      // Where any type will do, a typed 1 is a number though the example has "1".
      const [got, wanted] = [typed, example].map((args) =>
        JSON.stringify(validate(tool, args, view)).replace(/"(\d+)"/g, "$1")
      );
      assert.equal(got, wanted, line);
    }
  }
});

Deno.test("every argument that names a file or a command is marked for the policy", () => {
  const unmarked = [];
  const visit = (schema, at) => {
    if (schema.def.type === "array") return visit(schema.element.def.innerType ?? schema.element, at);
    if (schema.def.type !== "object") return;
    for (const [key, field] of fieldsOf(schema)) {
      const isNamed = /(^|_)(path|cwd|source|destination|command)$/.test(key) &&
        ["string", "union"].includes(field.schema.def.type);
      if (isNamed && !field.access && !field.command) unmarked.push(`${at}.${key}`);
      visit(field.schema, `${at}.${key}`);
    }
  };
  for (const { name, input } of tools) visit(input, name);
  assert.deepEqual(unmarked, []);
});

test("tools/list is one small page in the schema subset that every client takes", async (box) => {
  const listing = async (flags) => (await (await box.mcp(flags)).client.listTools());
  const all = await listing([]);
  assert.deepEqual([all.tools.length, all.nextCursor], [tools.length, undefined]);
  assert.ok(all.tools.length <= 128 && Buffer.byteLength(JSON.stringify(all)) <= 56_000);
  assert.ok(Buffer.byteLength(JSON.stringify(await listing(["--tools", "fs,proc"]))) <= 20_000);
  const check = (schema, name) => {
    assert.ok(
      !("$ref" in schema) && !Array.isArray(schema.type) && (schema.type !== "array" || schema.items),
      name,
    );
    for (
      const inner of [
        ...Object.values(schema.properties ?? {}),
        ...schema.anyOf ?? [],
        ...[schema.items ?? []].flat(),
      ]
    ) check(inner, name);
    for (const key of schema.required ?? []) assert.ok(key in schema.properties, name);
  };
  for (const { name, inputSchema, annotations, outputSchema } of all.tools) {
    check(inputSchema, name);
    assert.ok(
      inputSchema.type === "object" && JSON.stringify(inputSchema).length <= 5000 && !outputSchema,
      name,
    );
    assert.deepEqual(Object.keys(annotations), ["readOnlyHint", "destructiveHint", "openWorldHint"], name);
  }
  const listed = (name) => all.tools.find((tool) => tool.name === name);
  assert.equal(listed("computer_use_screenshot").annotations.destructiveHint, true);
  assert.deepEqual([listed("proc_run")._meta, listed("img_read")._meta], [
    { "anthropic/alwaysLoad": true },
    undefined,
  ]);
});
