import assert from "node:assert/strict";
import { toEntries } from "../../../../tools/_engines/ocr/entry.ts";
import { findText } from "../../../../tools/computer/_lib/match_text.ts";
import { joinWords } from "../../../../tools/_engines/ocr/wording.ts";

/** A line for each text, with characters 10 pixels wide. */
const ENTRIES = toEntries(
  ["Save as", "Autosave or save", "Don’t save", "导出 CSV：全部"].map((text, row) => ({
    text,
    score: 1,
    box: { left: 0, top: row * 20, right: text.length * 10, bottom: row * 20 + 10 },
    spans: [],
  })),
  (point) => point,
);

Deno.test("a match has the place of its own words, in reading order", () => {
  for (
    const [query, centres] of [
      [{ text: "save" }, "20,5 60,25 140,25 80,45"],
      [{ text: "Save", case_sensitive: true }, "20,5"],
      [{ text: "save", match_mode: "starts_with" }, "20,5"],
      [{ text: "save", match_mode: "exact" }, ""],
      [{ text: " don't  SAVE ", match_mode: "exact" }, "50,45"],
      [{ text: "导出csv:" }, "35,65"],
      [{ text: "导出csv:", normalize_whitespace: false }, ""],
      [{ text: ".*" }, ""],
    ]
  ) {
    const found = findText(ENTRIES, query).map(({ center }) => `${center.x},${center.y}`);
    assert.equal(found.join(" "), centres, JSON.stringify(query));
  }
});

Deno.test("the models' words are joined as people write them", () => {
  for (
    const [words, text] of [
      ["导出 CSV 文 件 , 然 后 关闭", "导出 CSV 文件，然后关闭"],
      ["找 不 到 json, ， 请 检查", "找不到 json，请检查"],
      ["| agree", "I agree"],
      ["cat | less", "cat | less"],
    ]
  ) {
    const joined = joinWords(words.split(" ").map((text) => ({ text, confidence: 90, span: [0, 1] })));
    assert.deepEqual([joined.text, joined.spans.length], [text, text.length]);
  }
});
