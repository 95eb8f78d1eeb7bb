import assert from "node:assert/strict";
import * as fc from "fast-check";
import stringWidth from "string-width";
import { test } from "../../support/sandbox.js";

const AS_JSON = ["--format", "json", "--tools", "ui"];

test("ui_table makes objects of rows, and sorts numbers by value with empty cells last", async (box) => {
  const mcp = await box.mcp(AS_JSON);
  const rows = [["a", 10], { name: "b", size: "9", note: 1 }, ["c"], ["d", -2.5], ["e", "v10"], ["f", "v9"]];
  const table = (more) => mcp.json("ui_table", { columns: ["name", "size"], rows, ...more });
  const order = async (more) => (await table(more)).rows.map(({ name }) => name).join("");
  assert.deepEqual((await table({ limit: 3 })).rows, [
    { name: "a", size: 10 },
    { name: "b", size: "9" },
    { name: "c", size: null },
  ]);
  assert.equal(await order({ sort_by: "size", limit: 0 }), "dbafec");
  assert.equal(await order({ sort_by: "size", descending: true }), "efabdc");
  assert.equal(await order({ sort_by: "note" }), "bacdef");
  const { type, row_count, total_rows } = await table({ limit: 2 });
  assert.deepEqual([type, row_count, total_rows], ["table", 2, 6]);
  assert.deepEqual((await mcp.json("ui_table", { columns: ["constructor"], rows: [{}] })).rows, [{
    constructor: null,
  }]);
  assert.match(
    (await mcp.json("ui_table", { columns: ["a"], rows: [[1, 2]] })).warnings[0],
    /rows\[0\] has more cells/,
  );
  assert.match(
    await mcp.error("ui_table", { columns: ["size"], rows, sort_by: "sise" }),
    /Did you mean size/,
  );
  assert.match(await mcp.error("ui_table", { columns: ["a", "a"], rows }), /Two columns/);
});

test("ui_table aligns wide characters in a terminal, and cells cannot control it", async (box) => {
  const stdin = JSON.stringify([["上海", 24.9, "a|b"], ["Oslo", 7, "\x1b[2J"], [
    "😀 e\u0301",
    null,
    "x\r\ny",
  ]]);
  const { stdout } = await box.cli(["ui-table", "城市", "n", "note"], { stdin });
  assert.deepEqual(stdout.split("\n"), [
    "| 城市 |    n | note      |",
    "| ---- | ---: | --------- |",
    "| 上海 | 24.9 | a\\|b      |",
    "| Oslo |    7 | \\u001b[2J |",
    "| 😀 e\u0301 |      | x y       |",
    "",
  ]);
});

test("every line of a table is equally wide", async (box) => {
  const mcp = await box.mcp(["--tools", "ui"]);
  const unit = fc.constantFrom("a", "中", "，", "😀", "👨‍👩‍👧", "é", "ｱ", "|", "\n", "\t", "\x07", " ");
  const cell = fc.oneof(fc.string({ unit, maxLength: 8 }), fc.integer(), fc.constant(null));
  const property = fc.asyncProperty(fc.array(fc.tuple(cell, cell), { maxLength: 5 }), async (rows) => {
    const lines = (await mcp.text("ui_table", { columns: ["名", "b"], rows })).split("\n");
    assert.equal(lines.length, rows.length + 2);
    assert.equal(new Set(lines.map((line) => stringWidth(line))).size, 1, lines.join("\n"));
  });
  await fc.assert(property, { seed: 6, numRuns: 60 });
});

test("ui_prompt numbers its options from 1", async (box) => {
  const mcp = await box.mcp(AS_JSON);
  assert.deepEqual(
    await mcp.json("ui_prompt", { prompt: "?", options: ["a", { id: 7, label: "b" }, { label: "c" }] }),
    {
      type: "prompt",
      prompt: "?",
      options: [{ id: "1", label: "a" }, { id: "7", label: "b" }, { id: "3", label: "c" }],
      allow_free_text: true,
      default: null,
    },
  );
  assert.match(await mcp.error("ui_prompt", { prompt: "?", options: ["a", { id: "1" }] }), /Two options/);
  const options = JSON.stringify(["测试", { id: "生产", label: "正式环境" }]);
  const { stdout } = await box.cli(["ui-prompt", "部署到哪里？", "--options", options, "--default", "1"]);
  assert.equal(stdout, "部署到哪里？\n     1) 测试 (default)\n  生产) 正式环境\nOr give your own answer.\n");
});

test("ui_progress caps current and rounds the percentage down", async (box) => {
  const mcp = await box.mcp(AS_JSON);
  for (
    const [given, total, current, percent] of [[29, 100, 29, 29], [2, 3, 2, 66], [999, 1000, 999, 99], [
      9,
      4,
      4,
      100,
    ]]
  ) {
    const expected = {
      type: "progress",
      task_id: "t",
      phase: "running",
      message: "",
      current,
      total,
      percent,
    };
    assert.deepEqual(await mcp.json("ui_progress", { task_id: "t", current: given, total }), expected);
  }
  const { stdout } = await box.cli(["ui-progress", "构建", "3", "8", "--message", "链接"]);
  assert.equal(stdout, "[#######-------------]  37% 构建 3/8 running: 链接\n");
});
