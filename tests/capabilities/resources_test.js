import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { generatedFiles } from "../../scripts/generate.ts";
import { ROOT, test } from "../support/sandbox.js";

const BASE = "codextools://capabilities/";

test("the resources keep the original's shape, and the CLI prints the same", async (box) => {
  const { client } = await box.mcp(["--tools", "fs"]);
  const read = async (name) => (await client.readResource({ uri: BASE + name })).contents[0].text;
  const names = ["index", "declaration", "levels/L1", "levels/L2", "levels/L3", "levels/L4"];
  assert.deepEqual(
    (await client.listResources()).resources.map(({ uri }) => uri),
    names.map((name) => BASE + name),
  );
  assert.equal(
    (await client.listResourceTemplates()).resourceTemplates[0].uriTemplate,
    `${BASE}tools/{name}`,
  );
  const shapes = {
    declaration: ["levels", "defaultClassification", "classificationRules"],
    "levels/L2": ["level", "toolCount", "tools"],
    "tools/fs_move": ["tool", "resourceUri", "description", "inputSchema", "classification", "levelMeta"],
  };
  for (const [name, keys] of Object.entries(shapes)) {
    const text = await read(name);
    assert.deepEqual(keys.filter((key) => !(key in JSON.parse(text))), []);
    assert.equal((await box.cli(["capabilities", name, "--tools", "fs"])).stdout, text);
  }
  assert.deepEqual(Object.keys(JSON.parse(await read("levels/L1")).tools[0]), [
    "tool",
    "category",
    "risk",
    "description",
    "searchTags",
  ]);
  assert.match(await read("index"), /`fs_undo`/);
  assert.doesNotMatch(await read("index"), /^- `proc_run`/m);
  await assert.rejects(read("tools/fs_mvoe"), /Did you mean tools\/fs_move/);
});

Deno.test("the generated files are current; `npm run generate` renews them", async () => {
  for (const [name, text] of Object.entries(await generatedFiles())) {
    assert.ok(fs.readFileSync(join(ROOT, name), "utf8") === text, `${name} is out of date.`);
  }
});
