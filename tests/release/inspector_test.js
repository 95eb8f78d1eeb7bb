import assert from "node:assert/strict";
import { join } from "node:path";
import { ORIGINAL_TOOLS } from "../support/original.js";
import { installedPackages } from "../support/packages.js";
import { test } from "../support/sandbox.js";

const INSPECTOR = "@modelcontextprotocol/inspector@2.12.0";

test("the official MCP Inspector works with the entry that install writes", async (box) => {
  const folder = installedPackages(INSPECTOR);
  box.write({ "notes.txt": "TODO: inspect\n" });
  await box.json(["install", "claude"]);
  const variables = Object.entries(box.env).flatMap(([name, value]) => ["-e", `${name}=${value}`]);
  const inspect = async (method, ...words) => {
    const server = ["--config", ".mcp.json", "--server", "CodexTools", ...variables];
    const program = [join(folder, "node_modules/.bin/mcp-inspector"), "--cli", ...server];
    const { code, stdout, stderr } = await box.cli(["--method", method, ...words], { program });
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  };

  // --strict fails on a schema that some client cannot take.
  const names = (await inspect("tools/list", "--strict")).tools.map(({ name }) => name);
  assert.deepEqual(Object.keys(ORIGINAL_TOOLS).filter((name) => !names.includes(name)), []);
  const found = await inspect(
    "tools/call",
    "--tool-name",
    "fs_search_text",
    "--tool-arg",
    "query=TODO",
    "path=.",
  );
  assert.match(found.content[0].text, /notes\.txt[^]*TODO: inspect/);
  const { resources: [{ uri }] } = await inspect("resources/list");
  assert.match((await inspect("resources/read", "--uri", uri)).contents[0].text, /fs_search_text/);
});
