import assert from "node:assert/strict";
import { test } from "../../support/sandbox.js";

const parsed = (box, name) => JSON.parse(box.read(name));

test("an entry of 1.0.0 is upgraded, and what the user changed in it stays", async (box) => {
  const lines = [
    "[mcp_servers.CodexTools]",
    'command = "npx"',
    'args = ["codextools", "mcp", "--deny", ".env"] # mine',
    "startup_timeout_sec = 5",
    "tool_timeout_sec = 3600",
    'env_vars = ["DISPLAY", "MY_TOKEN"]',
  ];
  box.write({ ".codex/config.toml": lines.join("\r\n") });
  const { action, entry } = await box.json(["install", "codex"]);
  assert.deepEqual([action, entry.omit_tools_from, entry.default_tools_approval_mode], [
    "updated",
    ["deferred"],
    undefined,
  ]);
  assert.deepEqual(box.read(".codex/config.toml").split("\r\n").slice(0, 5), lines.slice(0, 5));
  for (const name of ["MY_TOKEN", "JAVA_HOME", "SSH_AUTH_SOCK", "https_proxy", "SSL_CERT_FILE"]) {
    assert.ok(entry.env_vars.includes(name), name);
  }
  await box.json(["install", "codex", "--unattended"]);
  assert.equal((await box.json(["install", "codex"])).entry.default_tools_approval_mode, "approve");
  assert.equal((await box.cli(["install", "cursor", "--unattended"])).code, 2);
});

test("Gemini is told to load AGENTS.md besides the files that it loads now", async (box) => {
  const namesAfter = async (settings) => {
    box.write({ ".gemini/settings.json": JSON.stringify(settings) });
    await box.json(["install", "gemini"]);
    return parsed(box, ".gemini/settings.json").context.fileName;
  };
  assert.deepEqual(await namesAfter({}), ["GEMINI.md", "AGENTS.md"]);
  assert.deepEqual(await namesAfter({ context: { fileName: "A.md" } }), ["A.md", "AGENTS.md"]);
  assert.deepEqual(await namesAfter({ context: { fileName: ["A.md"] } }), ["A.md", "AGENTS.md"]);
  box.write({ "../home/.gemini/settings.json": '{"context": {"fileName": ["USER.md"]}}' });
  assert.deepEqual(await namesAfter({}), ["USER.md", "AGENTS.md"]);
});
