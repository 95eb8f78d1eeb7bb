import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { test } from "../../support/sandbox.js";
import { bytes, emptyFolder, snapshot } from "../../support/trees.js";

const marker = (version, side) => `<!-- codextools:auto-agent-rules${version}:${side} -->`;
const old = (version) => `${marker(version, "start")}\nold\n${marker(version, "end")}`;
const crlf = (text) => text.replaceAll("\n", "\r\n");
const touch = (mcp) => mcp.text("fs_stat", { path: "." });

test("the block is added or replaced, and every byte around it stays", async (box) => {
  const mcp = await box.mcp([], { rules: true });
  await mcp.client.listTools();
  assert.equal(box.exists("AGENTS.md"), false);
  assert.match(await touch(mcp), /added its rules block to AGENTS\.md.*--no-rules/);
  const block = box.read("AGENTS.md").trimEnd();
  assert.ok(block.startsWith(marker(":v4", "start")) && block.endsWith(marker(":v4", "end")));
  const orphan = `${marker(":v2", "start")}\nmine\n`;
  const cases = [
    ["", `${block}\n`],
    ["mine", `mine\n\n${block}\n`],
    ["\xEF\xBB\xBFmine\r\n", `\xEF\xBB\xBFmine\r\n${crlf(`\n${block}\n`)}`],
    ["\xD6\xD0\n", `\xD6\xD0\n\n${block}\n`],
    [`a\n${old("")}\nz`, `a\n${block}\nz`],
    [`${crlf(`a\n${old(":v2")}\n`)}z\n`, `${crlf(`a\n${block}\n`)}z\n`],
    [`a\n${old(":v3")}`, `a\n${block}`],
    [old(":v10"), old(":v10")],
    [orphan, `${orphan}\n${block}\n`],
    [`${orphan}${old(":v1")}\n`, `${orphan}${block}\n`],
  ];
  for (const [before, after] of cases) {
    emptyFolder(box.dir);
    await touch(mcp);
    box.write({ "AGENTS.md": bytes(before) });
    assert.doesNotMatch(await touch(mcp), /Warning/);
    await touch(mcp);
    assert.equal(box.read("AGENTS.md", "latin1"), after);
  }
  box.write({ "AGENTS.md": Buffer.from("\ufeff中\r\n", "utf16le") });
  await touch(mcp);
  assert.equal(box.read("AGENTS.md", "utf16le"), crlf(`\ufeff中\n\n${block}\n`));
});

test("servers that start together write one block, and a current file is not rewritten", async (box) => {
  box.write({ "agents.MD": "mine\n" });
  const servers = await Promise.all([1, 2, 3].map(() => box.mcp([], { rules: true })));
  await Promise.all(servers.slice(1).map(touch));
  assert.deepEqual([fs.readdirSync(box.dir), box.read("agents.MD").match(/:start/g).length], [
    ["agents.MD"],
    1,
  ]);
  const { ino, mtimeMs } = fs.statSync(box.path("agents.MD"));
  await touch(servers[0]);
  const now = fs.statSync(box.path("agents.MD"));
  assert.deepEqual([now.ino, now.mtimeMs], [ino, mtimeMs]);
});

test("a rules file that cannot be written gives one warning, and the call goes on", async (box) => {
  fs.mkdirSync(box.path("AGENTS.md"));
  const mcp = await box.mcp([], { rules: true });
  assert.match(await touch(mcp), /Warning: AGENTS\.md could not be updated/);
  assert.doesNotMatch(await touch(mcp), /Warning/);
});

test("the file is left alone on request, at L1, in an accidental workspace and by other CLI calls", async (box) => {
  await touch(await box.mcp(["--no-rules"], { rules: true }));
  await touch(await box.mcp(["--max-level", "L1"], { rules: true }));
  await touch(await box.mcp([], { rules: true, cwd: box.home }));
  await box.json(["fs-write", "f", "x"]);
  assert.deepEqual([fs.readdirSync(box.dir), snapshot(box.home)], [["f"], {}]);
});

test("rules check and rules sync do the same by hand", async (box) => {
  const rules = async (...words) => {
    const { code, stdout } = await box.cli(["rules", ...words]);
    return `${code} ${stdout.trim()}`;
  };
  assert.equal(await rules("check"), "1 AGENTS.md: there is no rules block");
  assert.equal(await rules("sync"), "0 AGENTS.md: added the rules block");
  assert.equal(await rules("check"), "0 AGENTS.md: the rules block is current");
  box.write({ "CLAUDE.md": old(":v2") });
  assert.equal(await rules("check", "--client", "claude"), "1 CLAUDE.md: the rules block is outdated");
  assert.equal(await rules("sync", "--client", "claude"), "0 CLAUDE.md: updated the rules block");
  assert.equal(await rules("tidy"), "2 ");
});
