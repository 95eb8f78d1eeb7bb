import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "../../support/sandbox.js";
import { bytes, snapshot } from "../../support/trees.js";

test("a rename across a folder is one call, names what it skips, and is undone whole", async (box) => {
  box.write({
    "a.ts": "user(); users(); 中user; user\r\n",
    "sub/b.ts": "user",
    "legacy.ts": bytes("user \xD6\xD0"),
    "blob.ts": "user\0",
    "quiet.ts": bytes("\xD6\xD0"),
    "c.md": "user",
    ".gitignore": "gen",
    "gen/d.ts": "user",
  });
  fs.linkSync(box.path("sub/b.ts"), box.path("sub/twin.ts"));
  const before = snapshot(box.dir);
  const mcp = await box.mcp();
  const args = { old: "user", new: "user user", whole_word: true, pattern: "*.ts" };
  assert.match(
    await mcp.text("fs_replace_batch", { ...args, dry_run: true }),
    /would make 3 replacements in 2 files.*-user\n.*\+user user/s,
  );
  assert.match(await mcp.error("fs_replace_batch", { ...args, expected_count: 2 }), /Found 3.*a.ts has 2/);
  assert.deepEqual(snapshot(box.dir), before);
  const reply = await mcp.text("fs_replace_batch", args);
  assert.match(
    reply,
    /Skipped: blob.ts is binary.*\nSkipped: legacy.ts is not valid utf-8.*\na.ts: 2\nsub\/b.ts: 1\nWarning: New syntax error in a.ts/,
  );
  assert.deepEqual(["a.ts", "sub/twin.ts", "c.md", "gen/d.ts"].map((name) => box.read(name)), [
    "user user(); users(); 中user; user user\r\n",
    "user user",
    "user",
    "user",
  ]);
  assert.equal((await box.cli(["fs-undo"])).code, 0);
  assert.deepEqual(snapshot(box.dir), before);
});

test("edits build on each other, and one that fails stops them all", async (box) => {
  box.write({ a: "one\r\ntwo\r\n", b: "three" });
  const mcp = await box.mcp(["--format", "json"]);
  const edits = [{ path: "a", old: "one\ntwo", new: "1\n2" }, {
    old: "(\\d)\\n(\\d)",
    new: "\\2\\n\\1",
    regex: true,
  }, { old: "2", new: "II" }];
  assert.match(
    await mcp.error("fs_replace_batch", { edits: [...edits, { path: "b", old: "thre3", new: "" }] }),
    /nearest is line 1/,
  );
  assert.match(await mcp.error("fs_replace_batch", { old: "one" }), /old and new/);
  assert.match(
    await mcp.error("fs_replace_batch", { old: "one", new: "", pattern: "x/*" }),
    /No file matched/,
  );
  assert.equal(box.read("a"), "one\r\ntwo\r\n");
  assert.equal((await mcp.json("fs_replace_batch", { edits })).replacements, 3);
  assert.equal(box.read("a"), "II\r\n1\r\n");
});

test("a long run reports progress, and its reply stays within the budget", async (box) => {
  box.write(
    Object.fromEntries(
      Array.from({ length: 400 }, (_, index) => [`file${index}`, `old ${"x".repeat(70_000)}`]),
    ),
  );
  const mcp = await box.mcp(["--max-output", "2000"]);
  const reports = [];
  const reply = await mcp.text("fs_replace_batch", { old: "old", new: "new" }, {
    onprogress: ({ progress }) => reports.push(progress),
  });
  assert.match(reply, /400 replacements in 400 files.*more files\)$/s);
  assert.ok(
    reply.length <= 2000 && reports.length > 0 &&
      reports.every((value, index) => index === 0 || value > reports[index - 1]),
  );
  assert.equal(box.read("file99"), `new ${"x".repeat(70_000)}`);
});

test("a batch that misses text in another encoding says to name that", async (box) => {
  box.write({ gbk: bytes("x \xD6\xD0"), utf8: "x 中文", plain: "x" });
  const mcp = await box.mcp();
  assert.match(
    await mcp.error("fs_replace_batch", { old: "中 ", new: "" }),
    /below "\."\.\n.*"encoding":"gbk"/,
  );
  await mcp.text("fs_replace_batch", { old: "中", new: "文", encoding: "gbk" });
  assert.deepEqual([box.read("gbk", "latin1"), box.read("utf8")], ["x \xCE\xC4", "x 中文"]);
});

test("a failed edit is named by its number, and too long a result is refused", async (box) => {
  box.write({ f: "a", big: "x".repeat(10_000) });
  const mcp = await box.mcp();
  const edits = [{ old: "a", new: "b" }, { old: "c", new: "d" }];
  assert.match(
    await mcp.error("fs_replace_batch", { path: "f", edits }),
    /Edit 2 of 2 failed, so none was made/,
  );
  assert.match(
    await mcp.error("fs_replace_batch", { path: "big", old: "x", new: "y".repeat(60_000) }),
    /too_large/,
  );
  assert.equal(box.read("f"), "a");
});
