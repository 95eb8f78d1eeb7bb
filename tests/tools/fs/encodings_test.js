import assert from "node:assert/strict";
import iconv from "iconv-lite";
import { test } from "../../support/sandbox.js";

const gbk = (text) => iconv.encode(text, "gbk");

test("the encodings setting holds in every file tool; an argument and a BOM beat it", async (box) => {
  const encodings = { "*.java": "gbk", "src/new/**": "utf-8" };
  box.write({ ".codextools.json": JSON.stringify({ encodings }), ".git/HEAD": "" });
  const mcp = await box.mcp([], { cwd: (box.write({ "src/new/B.java": "甲\n" }), box.path("src")) });
  const path = "A.java";
  const calls = [
    ["fs_write_text", { path, content: "乙\n" }],
    ["fs_create", { path, content: "乙\n", overwrite: true }],
    ["fs_replace_text", { path, old: "甲", new: "乙" }],
    ["fs_replace_regex", { path, pattern: "甲+", repl: "乙" }],
    ["fs_patch_lines", { path, start_line: 1, content: "乙" }],
    ["fs_apply_patch", { patch: `*** Begin Patch\n*** Update File: ${path}\n-甲\n+乙\n*** End Patch` }],
    ["fs_replace_batch", { old: "甲", new: "乙" }],
  ];
  for (const [tool, args] of calls) {
    box.write({ "src/A.java": gbk("甲\r\n") });
    assert.equal(await mcp.text("fs_read_text", { path }), "1\t甲");
    await mcp.text(tool, args);
    assert.equal(box.read("src/A.java", "hex"), gbk("乙\r\n").toString("hex"), tool);
  }
  assert.equal(box.read("src/new/B.java"), "乙\n");
  await mcp.text("fs_write_text", { path: "C.java", content: "丙" });
  assert.equal(box.read("src/C.java", "hex"), gbk("丙").toString("hex"));
  box.write({ "src/Bom.java": "\ufeff丁", "src/Utf.java": "戊", "src/a.txt": gbk("己") });
  const ranges = [{ path }, { path: "Bom.java" }, { path: "Utf.java", encoding: "utf-8" }, { path: "a.txt" }];
  assert.match(
    await mcp.text("fs_read_texts", { ranges }),
    /乙.*丁.*戊.*a\.txt is not valid utf-8.*"encodings"/s,
  );
});
