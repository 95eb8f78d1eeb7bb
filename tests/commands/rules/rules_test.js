import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { needsGit } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { bytes, snapshot } from "../../support/trees.js";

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
  assert.ok(block.startsWith(marker(":v5", "start")) && block.endsWith(marker(":v5", "end")));
  const orphan = `${marker(":v2", "start")}\nmine\n`;
  const cases = [
    ["", `${block}\n`],
    ["mine", `mine\n\n${block}\n`],
    ["\xEF\xBB\xBFmine\r\n", `\xEF\xBB\xBFmine\r\n${crlf(`\n${block}\n`)}`],
    ["\xD6\xD0\n", `\xD6\xD0\n\n${block}\n`],
    [`a\n${old("")}\nz`, `a\n${block}\nz`],
    [`${crlf(`a\n${old(":v2")}\n`)}z\n`, `${crlf(`a\n${block}\n`)}z\n`],
    [`a\n${old(":v3")}`, `a\n${block}`],
    [`a\n${old(":v4")}`, `a\n${block}`],
    [old(":v10"), old(":v10")],
    [orphan, `${orphan}\n${block}\n`],
    [`${orphan}${old(":v1")}\n`, `${orphan}${block}\n`],
  ];
  const sync = async () => assert.equal((await box.cli(["rules", "sync"])).code, 0);
  for (const [before, after] of cases) {
    box.write({ "AGENTS.md": bytes(before) });
    await sync();
    assert.equal(box.read("AGENTS.md", "latin1"), after);
  }
  box.write({ "AGENTS.md": Buffer.from("\ufeff中\r\n", "utf16le") });
  await sync();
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
  assert.equal(await rules("remove", "--client", "claude"), "0 CLAUDE.md: removed the rules block");
  assert.equal(box.exists("CLAUDE.md"), false);
  box.write({ "AGENTS.md": bytes(`\xD6\xD0\r\n${crlf(`\n${old(":v4")}\n`)}`) });
  await rules("remove");
  assert.equal(box.read("AGENTS.md", "latin1"), "\xD6\xD0\r\n");
  assert.equal(await rules("tidy"), "2 ");
});

test(
  "the block waits for the end of a merge, is written once, and then stays out of git's way",
  async (box) => {
    const git = (...words) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", ...words], {
        cwd: box.dir,
        env: box.env,
        stdio: "pipe",
      });
    box.write({ "AGENTS.md": "mine\n" });
    for (const words of ["init -q -b main", "add -A", "commit -m one", "switch -c side"]) {
      git(...words.split(" "));
    }
    for (const words of ["commit --allow-empty -m two", "switch main", "merge --no-ff --no-commit side"]) {
      git(...words.split(" "));
    }
    const mcp = await box.mcp([], { rules: true });
    await touch(mcp);
    assert.equal(box.read("AGENTS.md"), "mine\n");
    git("merge", "--abort");
    await mcp.call("fs_undo");
    assert.equal(box.read("AGENTS.md"), "mine\n");
    assert.match(await touch(mcp), /added its rules block/);
    git("stash");
    await touch(mcp);
    assert.equal(box.read("AGENTS.md"), "mine\n");
    git("stash", "pop");
    assert.match(box.read("AGENTS.md"), /:v5:start/);
  },
  needsGit(),
);
