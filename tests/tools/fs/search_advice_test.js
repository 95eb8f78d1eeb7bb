import assert from "node:assert/strict";
import { IS_WINDOWS } from "../../support/machine.js";
import { Buffer } from "node:buffer";
import { test } from "../../support/sandbox.js";
import { bytes } from "../../support/trees.js";

test("a search says why it could not see a file's text", async (box) => {
  box.write({
    gbk: bytes("\xD6\xD0 x\n"),
    utf16: Buffer.from("xy", "utf16le"),
    utf32: bytes("\xFF\xFE\0\0x\0\0\0y\0\0\0"),
  });
  const mcp = await box.mcp();
  const search = (expect, query, path, more) => mcp[expect]("fs_search_text", { query, path, ...more });
  assert.match(await search("text", "x", "gbk"), /Warning: .*not valid UTF-8.*"encoding":"gbk"/);
  assert.doesNotMatch(await search("text", "x", "gbk", { encoding: "gbk" }), /Warning/);
  assert.match(await search("error", "xy", "utf16"), /is binary.*\n.*utf-16le/);
  assert.match(await search("text", "no", "utf16", { encoding: "utf-16le" }), /No matches/);
  assert.match(await search("error", "xy", "utf32"), /UTF-32/);
});

test("odd search arguments get an answer or their cure", async (box) => {
  box.write({ "src/a.ts": "one\ntwo\n" });
  const mcp = await box.mcp();
  const answers = [
    [{ timeout_sec: 1e10 }, /1 match/],
    [{ pattern: "*.ts, *.py" }, /use "\{\*\.ts,\*\.py\}"/],
    [{ pattern: "src/" }, /use "src\/\*\*"/],
    [{ queries: ["two"] }, /query was not searched for/],
    [{ pattern: "!*.py" }, /exclude_globs/],
    [{ pattern: box.path("src/*.ts") }, /use "src\/\*\.ts"/],
  ];
  for (const [args, answer] of answers) {
    assert.match(await mcp.text("fs_search_text", { query: "one", ...args }), answer);
  }
  assert.match(
    await mcp.error("fs_search_text", { query: "one", exclude_globs: ["a\0"] }),
    /invalid_arguments.*NUL/,
  );
  assert.match(
    await mcp.error("fs_search_text", { query: "one", path: "src/*.ts" }),
    IS_WINDOWS ? /glob as pattern/ : /"path":"src","pattern":"\*\.ts"/,
  );
  assert.match(
    await mcp.error("fs_list", { path: "src/*.ts" }),
    IS_WINDOWS ? /glob as pattern/ : /the glob apart/,
  );
  assert.match(await mcp.error("fs_search_text", { query: "x".repeat(1_100_000) }), /too_large/);
});

test("every match of a line has its own column", async (box) => {
  box.write({ f: "x😀x中xy\n😀x" });
  const { matches } = await box.json(["fs-search", "--queries", "x", "--queries", "xy"]);
  assert.deepEqual(matches.map(({ column }) => column), [1, 3, 5, 5, 2]);
  box.write({ f: "中😀x\n" });
  const { matches: empty } = await box.json(["fs-search", "-E", "x?"]);
  assert.deepEqual(empty.map(({ column }) => column), [1, 2, 3]);
});

test("JSON that would repeat a long line without end is refused", async (box) => {
  box.write({ f: `${"-".repeat(100)}id`.repeat(10_000) });
  assert.match((await box.cli(["fs-search", "id", "--json"])).stderr, /too_large[^]*--max-excerpt-chars/);
  assert.equal((await box.json(["fs-search", "id", "--max-excerpt-chars", "200"])).match_count, 10_000);
});
