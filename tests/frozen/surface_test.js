import assert from "node:assert/strict";
import { test } from "../support/sandbox.js";
import { commandBreaks, schemaBreaks } from "./compare.js";
import { inParallel, listedTools, readCommand, readResource, readTool, recordedByEach } from "./surface.js";

test("every tool keeps its name, level, group and arguments", async (box) => {
  const { client } = await box.mcp();
  const listed = await listedTools(client);
  const found = [];
  for (const [name, was] of recordedByEach("tools").flatMap(Object.entries)) {
    assert.ok(listed.includes(name), `${name} is not listed`);
    const now = await readTool(client, name);
    assert.deepEqual([name, now.level, now.group], [name, was.level, was.group]);
    found.push(...schemaBreaks(was.schema, now.schema, name));
  }
  assert.deepEqual(found, []);
});

test("the server keeps its name and its resources", async (box) => {
  const recordings = recordedByEach("resources");
  const [{ server, templates }] = recordings;
  const resources = Object.assign({}, ...recordings.map((each) => each.resources));
  const { client } = await box.mcp();
  assert.equal(client.getServerVersion().name, server);
  const listed = (await client.listResources()).resources.map(({ uri }) => uri);
  for (const [uri, type] of Object.entries(resources)) {
    assert.ok(listed.includes(uri), `${uri} is not listed`);
    const { mimeType, text } = await readResource(client, uri);
    assert.deepEqual([uri, mimeType, text.length > 0], [uri, type, true]);
  }
  const now = (await client.listResourceTemplates()).resourceTemplates.map(({ uriTemplate }) => uriTemplate);
  assert.deepEqual(templates.filter((template) => !now.includes(template)), []);
});

test("every subcommand and alias keeps its flags and positionals", async (box) => {
  const recordings = recordedByEach("commands");
  const names = [...new Set(recordings.flatMap(({ commands }) => Object.keys(commands)))];
  const allShared = Object.assign({}, ...recordings.map(({ shared }) => shared));
  const found = await inParallel(names, async (name) => {
    const now = await readCommand(box, name);
    return recordings.flatMap(({ commands }) => commands[name] ?? []).flatMap(({ flags, positionals }) =>
      commandBreaks({ flags: { ...allShared, ...flags }, positionals }, now, name)
    );
  });
  assert.deepEqual(found.flat(), []);
});
