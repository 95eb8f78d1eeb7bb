import assert from "node:assert/strict";
import fs from "node:fs";
import { relative } from "node:path";
import { chooseRulesFile, rulesReaderFor } from "../../../commands/rules/choose_file.ts";
import { slashed } from "#base/files/location.ts";
import { decideRules } from "../../../policy/rules_block.ts";
import { TOOL_GROUPS } from "../../../tools/registry.ts";
import { test } from "../../support/sandbox.js";
import { emptyFolder } from "../../support/trees.js";

const OURS =
  "<!-- codextools:auto-agent-rules:v3:start -->\nold\n<!-- codextools:auto-agent-rules:v3:end -->\n";
const fallbacks = (...names) => `\ufeffproject_doc_fallback_filenames = ${JSON.stringify(names)}\r\n`;
const TEAM = { ".codex/config.toml": fallbacks("NONE.md", "TEAM.md"), "TEAM.md": "mine" };

test("the block goes where the client loads it, and hides nothing", async (box) => {
  const cases = [
    ["claude", {}, "CLAUDE.md"],
    ["claude", { "AGENTS.md": "mine" }, "AGENTS.md"],
    ["claude", { "../AGENTS.md": "mine" }, "AGENTS.md"],
    ["claude", { ".claude/AGENTS.md": "mine" }, ".claude/AGENTS.md"],
    ["claude", { "packages/a/AGENTS.md": "mine" }, "AGENTS.md"],
    ["claude", { "node_modules/a/AGENTS.md": "theirs" }, "CLAUDE.md"],
    ["claude", { "AGENTS.md": "mine", "CLAUDE.md": "\ufeff\r\n" }, "AGENTS.md"],
    ["claude", { "AGENTS.md": "mine", "../CLAUDE.local.md": "mine" }, "CLAUDE.md"],
    ["claude", { "AGENTS.md": "mine", "CLAUDE.md": `mine\n${OURS}` }, "CLAUDE.md"],
    ["claude", { "AGENTS.md": "mine", "CLAUDE.md": `@AGENTS.md\n\n${OURS}` }, "CLAUDE.md"],
    ["claude", { "AGENTS.md": OURS, "CLAUDE.md": OURS }, "CLAUDE.md"],
    ["claude", { "../AGENTS.md": "mine", "CLAUDE.md": OURS }, "AGENTS.md", "CLAUDE.md"],
    ["codex", { "AGENTS.md": "mine", "AGENTS.override.md": "" }, "AGENTS.override.md"],
    ["codex", TEAM, "TEAM.md"],
    ["codex", { ...TEAM, "AGENTS.md": "mine" }, "AGENTS.md"],
    ["codex", { ...TEAM, "AGENTS.md": OURS }, "TEAM.md", "AGENTS.md"],
    ["codex", { ".codex/config.toml": fallbacks("../x.md"), "../x.md": "mine" }, "AGENTS.md"],
    ["codex", { ".codex/config.toml": "project_doc_fallback_filenames = [" }, "AGENTS.md"],
    ["gemini", {}, "GEMINI.md"],
    ["gemini", { ".gemini/settings.json": '{"context": {"fileName": "MY.md"}} // mine' }, "MY.md"],
    ["gemini", { ".gemini/settings.json": '{"context": {"fileName": ["MY.md", "AGENTS.md"]}}' }, "AGENTS.md"],
  ];
  const workspace = box.path("sub");
  for (const [reader, files, ...expected] of cases) {
    emptyFolder(box.dir);
    fs.mkdirSync(workspace);
    box.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`sub/${name}`, text])));
    const { path, hidingFile } = await chooseRulesFile(reader, workspace, box.env);
    const found = [path, hidingFile].filter(Boolean).map((each) => slashed(relative(workspace, each)));
    assert.deepEqual(found, expected, `${reader} ${JSON.stringify(files)}`);
  }
});

Deno.test("the client's own name counts before its model's", () => {
  assert.equal(rulesReaderFor(["cursor-vscode", "claude-opus"], { MODEL: "claude" }), "other");
  assert.equal(rulesReaderFor(["editor", "claude-opus"]), "claude");
  assert.equal(rulesReaderFor(["editor"], { MODEL: "Claude" }), "claude");
});

test("a file of ours that hides the user's rules is removed, and that can be undone", async (box) => {
  box.write({ "AGENTS.md": "mine\n", "sub/CLAUDE.md": OURS });
  const cwd = box.path("sub");
  const mcp = await box.mcp([], { rules: true, name: "claude-code", cwd });
  assert.match(
    await mcp.error("fs_read_text", { path: "none" }),
    /removed its CLAUDE\.md[^]*block to AGENTS\.md/,
  );
  assert.deepEqual([fs.readdirSync(cwd), box.read("AGENTS.md")], [["AGENTS.md"], "mine\n"]);
  const { changes: [{ change_id }] } = await box.json(["fs-history"], { cwd });
  await box.json(["fs-undo", "--change-id", change_id], { cwd });
  assert.deepEqual([fs.readdirSync(cwd), box.read("sub/CLAUDE.md")], [["CLAUDE.md"], OURS]);
});

Deno.test("the block names only tools that exist", () => {
  const named = decideRules("").text.match(/(?<=`)(fs|proc|code)_\w+/g);
  assert.deepEqual(named.filter((name) => !TOOL_GROUPS.has(name)), []);
});
