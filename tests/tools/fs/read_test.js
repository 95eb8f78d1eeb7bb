import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import * as fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { posixOnly } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { bytes } from "../../support/trees.js";

test("a read gives numbered LF lines, whatever the file's form", async (box) => {
  const text = "甲\fa\u2028b\r\n上\r\n三";
  box.write({
    lf: text.replaceAll("\r", "") + "\n",
    crlf: text,
    bom: `\ufeff${text}`,
    "wide 名.txt": Buffer.from(`\ufeff${text}`, "utf16le"),
  });
  const mcp = await box.mcp();
  for (const path of ["lf", "crlf", "bom", "wide 名.txt"]) {
    assert.equal(await mcp.text("fs_read_text", { path }), "1\t甲\fa\u2028b\n2\t上\n3\t三");
    assert.equal(
      await mcp.text("fs_read_text", { path, start_line: -2, end_line: -2 }),
      "2\t上\n[Lines 2-2 of 3.]",
    );
  }
  assert.match(await mcp.text("fs_read_text", { path: "lf", start_line: 9 }), /file has 3 lines/);
});

test("limits are counted in lines and whole characters", async (box) => {
  box.write({ f: "ab😀\nc\nd\n", empty: "" });
  const mcp = await box.mcp(["--format", "json"]);
  const read = (args) => mcp.json("fs_read_text", { path: "f", ...args });
  const byLines = await read({ max_lines: 2 });
  assert.deepEqual([
    byLines.content,
    byLines.line_count,
    byLines.selected_line_count,
    byLines.truncated_by_lines,
  ], ["ab😀\nc\n", 3, 3, true]);
  const byChars = await read({ max_chars: 3 });
  assert.deepEqual([byChars.content, byChars.truncated_by_chars, byChars.returned_line_count], [
    "ab😀",
    true,
    1,
  ]);
  assert.equal((await read(byChars.next)).content, "\nc\nd\n");
  assert.equal((await read({ start_line: 2, end_line: 2 })).truncated, false);
  assert.equal((await read({ max_lines: 3, max_chars: 8 })).truncated, false);
  assert.equal((await read({ path: "empty" })).line_count, 0);
});

test("invalid text is read with a warning, and other things are refused by name", async (box) => {
  box.write({ gbk: bytes("\xD6\xD0\n"), real: "\ufffd", "p.png": bytes("\x89PNG\r\n\x1a\n\0\0"), "d/x": "" });
  const mcp = await box.mcp();
  assert.match(await mcp.text("fs_read_text", { path: "gbk" }), /Warning: gbk is not valid utf-8/);
  assert.equal(await mcp.text("fs_read_text", { path: "gbk", encoding: "cp936" }), "1\t中");
  assert.equal(await mcp.text("fs_read_text", { path: "real" }), "1\t\ufffd");
  const kinds = {
    "p.png": /PNG.*img_read/s,
    d: /a folder/,
    nothing: /does not exist/,
  };
  for (const [path, kind] of Object.entries(kinds)) {
    assert.match(await mcp.error("fs_read_text", { path }), kind);
  }
});

test("a FIFO or a device is refused by name, without waiting", async (box) => {
  execFileSync("mkfifo", [box.path("fifo")]);
  const mcp = await box.mcp();
  assert.match(await mcp.error("fs_read_text", { path: "fifo" }), /a FIFO/);
  assert.match(await mcp.error("fs_read_text", { path: "/dev/zero" }), /a device/);
  for (const tool of ["fs_write_text", "fs_patch_lines"]) {
    assert.match(
      await mcp.error(tool, {
        path: "fifo",
        content: "x",
        ...(tool === "fs_patch_lines" && { start_line: 1 }),
      }),
      /FIFO/,
    );
  }
}, posixOnly("FIFOs"));

test("a large log is read exactly, at any line and from its end", async (box) => {
  const line = (number) => `${number} ${"x".repeat(number * 7919 % 240)}\n`;
  const total = 800_000;
  for (let from = 1; from <= total; from += 50_000) {
    fs.appendFileSync(
      box.path("log"),
      Array.from({ length: 50_000 }, (_, index) => line(from + index)).join(""),
    );
  }
  const mcp = await box.mcp(["--format", "json"]);
  const middle = await mcp.json("fs_read_text", { path: "log", start_line: 500_000, end_line: 500_000 });
  assert.deepEqual([middle.content, middle.line_count, middle.selected_line_count], [line(500_000), null, 1]);
  const tail = await mcp.json("fs_read_text", { path: "log", start_line: -100 });
  assert.equal(tail.content, Array.from({ length: 100 }, (_, index) => line(total - 99 + index)).join(""));
  assert.equal(tail.line_count, total);
  fs.appendFileSync(box.path("log"), "new");
  assert.equal((await mcp.json("fs_read_text", { path: "log", start_line: -1 })).content, "new");
});

test("one 50 MB line gives a bounded part and how to continue", async (box) => {
  box.write({ f: "0123456789".repeat(5_000_000) });
  const mcp = await box.mcp();
  const text = await mcp.text("fs_read_text", { path: "f" });
  assert.ok(text.length <= 32_000);
  const next = JSON.parse(text.match(/Continue with (\{.*\})/)[1]);
  assert.equal(text.split("\n")[0].length, "1\t".length + next.start_column - 1);
  assert.equal(await mcp.text("fs_read_text", { path: "f", start_column: 49_999_998 }), "1\t789");
});

test("property: following the continuations gives the whole text", async (box) => {
  const mcp = await box.mcp(["--format", "json", "--max-output", "9000"]);
  const run = fc.tuple(
    fc.constantFrom("a", "中", "😀", '"', "\n", "\r\n", "b\r\n"),
    fc.integer({ min: 1, max: 9000 }),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(run, { maxLength: 8 }),
      fc.constantFrom("utf8", "utf16le"),
      async (runs, encoding) => {
        const text = runs.map(([unit, count]) => unit.repeat(count)).join("");
        box.write({ f: Buffer.from(`\ufeff${text}`, encoding) });
        let read = "";
        for (let args = { path: "f" }; args;) {
          const page = await mcp.json("fs_read_text", args);
          assert.equal(page.reply_cut, undefined);
          [read, args] = [read + page.content, page.next];
        }
        assert.ok(read === text.replaceAll("\r\n", "\n"));
      },
    ),
    { seed: 7, numRuns: 25 },
  );
});

test("zip and jar entries are listed and read", async (box) => {
  const archive = zipSync({
    "META-INF/说明.txt": strToU8("one\r\ntwo\r\n"),
    "A.class": bytes("\xca\xfe\0\x01"),
  });
  box.write({ "lib.jar": archive, "broken.zip": archive.subarray(0, 40) });
  const mcp = await box.mcp(["--format", "json"]);
  const list = await mcp.json("fs_read_text", { path: "lib.jar" });
  assert.deepEqual([list.content, list.content_kind, list.archive_entry_count], [
    "META-INF/说明.txt\nA.class\n",
    "jar_entry_list",
    2,
  ]);
  assert.equal(
    (await mcp.json("fs_read_text", { path: "lib.jar!/META-INF/说明.txt", start_line: 2 })).content,
    "two\n",
  );
  assert.equal(
    (await mcp.json("fs_read_text", { path: "lib.jar", jar_entry: "A.class", binary_encoding: "HEX" }))
      .content,
    "cafe0001",
  );
  assert.equal((await mcp.json("fs_read_text", { path: "lib.jar!/A.class" })).content, "yv4AAQ==");
  assert.match(await mcp.error("fs_read_text", { path: "lib.jar!/a.class" }), /Did you mean A.class/);
  assert.match(await mcp.error("fs_read_text", { path: "broken.zip" }), /not a readable zip/);
  assert.equal((await box.cli(["fs-read", "lib.jar!/A.class", "--deny", "*.jar"])).code, 3);
});

test("fs_read_texts shares one budget and reports each file's failure", async (box) => {
  box.write({ a: "1\n2\n3\n", b: "x".repeat(100), c: "c" });
  const mcp = await box.mcp(["--format", "json"]);
  const mixed = await mcp.json("fs_read_texts", {
    paths: ["a", "gone", "c"],
    start_line: 1,
    max_lines_per_file: 2,
  });
  assert.deepEqual([mixed.errors, mixed.results[0].content, mixed.results[2].content], [1, "1\n2\n", "c"]);
  const capped = await mcp.json("fs_read_texts", {
    ranges: [{ path: "b", max_chars: 0 }, { path: "c" }],
    max_chars_total: 10,
  });
  assert.deepEqual([capped.total_returned_chars, capped.processed_file_count, capped.truncated], [
    10,
    1,
    true,
  ]);
  assert.equal(
    (await mcp.json("fs_read_texts", { paths: ["b"], include_content: false })).results[0].size_bytes,
    100,
  );
  assert.match(await mcp.error("fs_read_texts", { paths: ["gone"], stop_on_error: true }), /does not exist/);
  assert.match(
    await mcp.error("fs_read_texts", { paths: ["a"], ranges: [{ path: "a" }] }),
    /either paths or ranges/,
  );
});
