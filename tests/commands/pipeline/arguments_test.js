import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "../../support/sandbox.js";

test("arguments are read as callers really send them", async (box) => {
  box.write({ f: "1\n2\n3\n", "d/keep": "" });
  const mcp = await box.mcp(["--format", "json"]);
  assert.equal(
    (await mcp.json("fs_read_text", { path: "f", start_line: "2", end_line: null, max_lines: " 1 " }))
      .content,
    "2\n",
  );
  assert.equal((await mcp.json("fs_read_texts", { paths: '["f", "f"]' })).results.length, 2);
  assert.equal(
    (await mcp.json("fs_read_texts", { ranges: '[{"path": "f", "start_line": "3"}]' })).results[0].content,
    "3\n",
  );
  assert.equal((await mcp.json("fs_create", { path: "new", kind: "DIR" })).created, true);
  assert.match(await mcp.error("fs_delete", { path: "d", recursive: "false" }), /recursive/);
  await mcp.json("fs_replace_text", { path: "f", old: 2, new: 20 });
  assert.deepEqual([box.read("f"), box.exists("d/keep")], ["1\n20\n3\n", true]);
});

test("a wrong argument is named, with what would be right, and nothing runs", async (box) => {
  box.write({ f: "kept" });
  const mcp = await box.mcp();
  const cases = [
    ["fs_write_text", { path: "f" }, /content is required.*Example: fs_write_text/s],
    [
      "fs_write_text",
      { path: "f", content: "", apend: true },
      /Unknown argument "apend".*Did you mean append/s,
    ],
    [
      "fs_write_text",
      { path: "f", content: "", append: "perhaps" },
      /append must be of type boolean, not "perhaps"/,
    ],
    ["fs_write_text", { path: "", content: "" }, /path cannot be empty/],
    ["fs_read_texts", { ranges: [{ path: "f", startLine: 1 }] }, /"ranges\[0\].startLine".*start_line/s],
    ["fs_read_text", { path: "f", max_lines: 0 }, /max_lines must be at least 1/],
    ["fs_create", { path: "f", kind: "pipe" }, /kind must be one of/],
  ];
  for (const [tool, args, message] of cases) assert.match(await mcp.error(tool, args), message);
  assert.equal(box.read("f"), "kept");
});

test("every reply fits the budget, whole in its characters and valid as JSON", async (box) => {
  const name = (index) => `文件😀${index}`;
  box.write(
    Object.fromEntries(Array.from({ length: 200 }, (_, index) => [name(index), '😀"中\n'.repeat(200)])),
  );
  const calls = [
    ["fs_read_text", { path: name(0) }],
    ["fs_read_texts", { paths: [0, 1, 2, 3].map(name) }],
    ["fs_list", {}],
    ["fs_search_text", { query: "中" }],
    ["fs_replace_batch", { old: "中", new: "文", dry_run: true }],
    ["ui_table", { columns: ["a"], rows: Array(500).fill(["😀😀😀"]) }],
    ["fs_stat", { ["😀".repeat(2000)]: 1 }],
  ];
  for (const format of ["text", "json"]) {
    const mcp = await box.mcp(["--max-output", "1001", "--format", format]);
    for (const [tool, args] of calls) {
      const [{ text }] = (await mcp.call(tool, args)).content;
      assert.ok(Buffer.byteLength(text) <= 1001 && text.isWellFormed(), `${tool} as ${format}: ${text}`);
      if (format === "json") assert.equal(typeof JSON.parse(text), "object");
    }
  }
});
