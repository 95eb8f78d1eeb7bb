import assert from "node:assert/strict";
import { test } from "../support/sandbox.js";
import { CLAUDE, CODEX, commitAll, converse, GEMINI, install } from "./support/clients.js";

const STAT = { tool: "fs_stat", args: { path: "." } };
const FALLBACK = { ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n' };

/** The client, the user's rules files, those of them that it loads, where the block belongs, and other files. */
const CASES = [
  [CLAUDE, [], [], "CLAUDE.md"],
  [CLAUDE, ["AGENTS.md"], ["AGENTS.md"], "AGENTS.md"],
  [CLAUDE, ["../AGENTS.md"], ["../AGENTS.md"], "AGENTS.md"],
  [CLAUDE, ["../CLAUDE.md", "AGENTS.md"], ["../CLAUDE.md"], "CLAUDE.md"],
  [CLAUDE, [".claude/CLAUDE.md"], [".claude/CLAUDE.md"], ".claude/CLAUDE.md"],
  [CLAUDE, ["AGENTS.md"], ["AGENTS.md"], "AGENTS.md", { "sub/CLAUDE.md": "" }],
  [CODEX, ["TEAM.md"], ["TEAM.md"], "TEAM.md", FALLBACK],
  [CODEX, ["AGENTS.md", "AGENTS.override.md"], ["AGENTS.override.md"], "AGENTS.override.md"],
  [GEMINI, ["GEMINI.md"], ["GEMINI.md"], "AGENTS.md"],
];

for (const [client, files, loaded, target, others = {}] of CASES) {
  const names = [...files, ...Object.keys(others)].join(" and ") || "no rules";
  test(`${client.name} in a subfolder with ${names} loads the block, and the same files`, async (box) => {
    const rules = files.map((name) => [`sub/${name}`, `USER RULE (${name})\n`]);
    box.write({ "sub/a.txt": "", ...Object.fromEntries(rules), ...others });
    commitAll(box);
    const cwd = box.path("sub");
    await install(box, client, ["--unattended"], { cwd });
    const first = await converse(box, client, [STAT, STAT], { cwd });
    assert.ok(first.texts[0].includes(`added its rules block to ${target}.`), first.texts[0]);
    assert.match(first.texts[0], /--no-rules/);
    assert.doesNotMatch(first.texts[1], /rules block/);
    const second = await converse(box, client, [], { cwd });
    const rulesIn = ({ opening }) => [...new Set(opening.match(/(?<=USER RULE \().*?(?=\))/g))];
    assert.deepEqual([rulesIn(first), rulesIn(second)], [loaded, loaded]);
    const hasBlock = ({ opening }) => opening.includes("codextools maintains this block");
    assert.deepEqual([hasBlock(first), hasBlock(second)], [false, true]);
  });
}
