import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { constants, createDeflate } from "node:zlib";
import { zipSync } from "fflate";
import { CHROMIUM, findProgram, needs, OFFLINE_BROWSER_FLAGS } from "../../../support/machine.js";
import { pdfWith } from "../../../support/pdf.js";
import { test } from "../../../support/sandbox.js";

const LIBREOFFICE = findProgram("soffice");
const run = (box, program, ...args) => promisify(execFile)(program, args, { cwd: box.dir, env: box.env });

test("a PDF from Chromium is read by pages, in Chinese, and a scanned page says so", async (box) => {
  const lines = Array.from({ length: 120 }, (_, line) => `第${line}条：文件一旦修改，可以撤销。`);
  const page = (body) => `<div style="break-after: page">${body}</div>`;
  const scan = '<svg width="99" height="99"><circle r="99"/></svg>';
  box.write({
    "a.html": `<meta charset="utf-8">${page("<h1>Terms</h1>")}${page(scan)}${lines.join("<br>")}`,
  });
  const flags = [
    "--headless",
    "--no-sandbox",
    "--no-pdf-header-footer",
    `--user-data-dir=${join(box.home, "profile")}`,
  ];
  await run(box, CHROMIUM, ...flags, ...OFFLINE_BROWSER_FLAGS, "--print-to-pdf=规格.pdf", box.path("a.html"));
  const whole = await box.json(["fs-read-document", "规格.pdf"]);
  assert.match(whole.content, /^--- Page 1 ---\nTerms\n\n--- Page 2 ---\n\[This page has no text/);
  assert.deepEqual(whole.content.match(/^第.*/gm), lines);

  const mcp = await box.mcp(["--format", "json", "--max-output", "4000"]);
  const replies = [];
  for (let offset = 0; offset !== null; offset = replies.at(-1).next_offset) {
    replies.push(await mcp.json("fs_read_document", { path: "规格.pdf", offset }));
  }
  assert.ok(replies.length > 2);
  assert.equal(replies.map(({ content }) => content).join(""), whole.content);
  assert.equal(replies.at(-1).last_page, whole.page_count);
  const chosen = await mcp.json("fs_read_document", { path: "规格.pdf", pages: 1 });
  assert.deepEqual([chosen.content, chosen.next_offset], ["--- Page 1 ---\nTerms", null]);
  assert.match(await mcp.error("fs_read_document", { path: "规格.pdf", pages: "99" }), /no page 99/);
}, needs({ Chromium: CHROMIUM }));

test("a Chinese PDF that names a standard encoding has its text", async (box) => {
  box.write({ download: await pdfWith("BT /F 12 Tf 9 99 Td <D6D0CEC4> Tj ET") });
  assert.equal((await box.json(["fs-read-document", "download"])).content, "--- Page 1 ---\n中文");
});

test(
  "files from LibreOffice keep headings, tables, sheets and dates, and a locked one says so",
  async (box) => {
    box.write({
      "spec.html":
        `<meta charset="utf-8"><h1>规格</h1><h2>Limits</h2><p>See <a href="https://a.test/">this</a>.</p>
      <p>Pay within <s>thirty</s> 60 days, for 10<sup>6</sup> cycles.</p>
      <ol><li>first</li><li>second</li></ol>
      <table border="1"><tr><td>Name</td><td>Low</td><td>High</td></tr>
      <tr><td rowspan="2">a|b</td><td colspan="2">none</td></tr><tr><td>1</td><td>2</td></tr></table>`,
      "价格.csv": "Item,Day,Sum\n茶,2024-02-29,=0.1+0.2\n,,\nlate,2024-03-01 13:45:00,7\n",
    });
    const office = (...args) =>
      run(
        box,
        LIBREOFFICE,
        `-env:UserInstallation=${pathToFileURL(join(box.home, "office"))}`,
        "--headless",
        ...args,
      );
    await office("--infilter=HTML (StarWriter)", "--convert-to", "docx:MS Word 2007 XML", "spec.html");
    await office("--infilter=CSV:44,34,76,1,,1033,false,true", "--convert-to", "xlsx", "价格.csv");
    const lock = {
      EncryptFile: { type: "boolean", value: "true" },
      DocumentOpenPassword: { type: "string", value: "x" },
    };
    await office("--convert-to", `pdf:writer_pdf_Export:${JSON.stringify(lock)}`, "spec.docx");
    await office("--convert-to", "pdf", "--outdir", "open", "spec.docx");

    const mcp = await box.mcp();
    const looks = "Pay within ~~thirty~~ 60 days, for 10<sup>6</sup> cycles.";
    assert.ok(
      (await mcp.text("fs_read_document", { path: "open/spec.pdf" })).includes(`See this.\n${looks}\n`),
    );
    assert.equal(
      await mcp.text("fs_read_document", { path: "spec.docx" }),
      "# 规格\n\n## Limits\n\nSee [this](https://a.test/).\n\n" + `${looks}\n\n1. first\n\n2. second\n\n` +
        "| Name | Low | High |\n|---|---|---|\n| a\\|b | none |  |\n|  | 1 | 2 |",
    );
    assert.equal(
      await mcp.text("fs_read_document", { path: "价格.xlsx", sheet: "价格" }),
      "--- Sheet 价格 ---\n|  | A | B | C |\n|---|---|---|---|\n| 1 | Item | Day | Sum |\n" +
        "| 2 | 茶 | 2024-02-29 | 0.3 |\n| 4 | late | 2024-03-01 13:45:00 | 7 |",
    );
    assert.match(await mcp.error("fs_read_document", { path: "价格.xlsx", sheet: "x" }), /sheets are 价格/);
    assert.match(await mcp.error("fs_read_document", { path: "spec.pdf" }), /locked with a password/);
    box.write({ "cut.docx": fs.readFileSync(box.path("spec.docx")).subarray(0, 2000) });
    assert.match(await mcp.error("fs_read_document", { path: "cut.docx" }), /cut.docx is damaged/);
  },
  needs({ LibreOffice: LIBREOFFICE }),
);

test("a notebook gives its cells with their outputs, however it was saved", async (box) => {
  const outputs = [
    { output_type: "stream", text: ["1\n", "2\n"] },
    { output_type: "display_data", data: { "text/plain": "<Figure>", "image/png": "AAAA" } },
    { output_type: "error", ename: "KeyError", evalue: "k", traceback: ["\x1b[31mKeyError\x1b[0m: k"] },
  ];
  const cells = [{ cell_type: "markdown", source: "# 标题" }, {
    cell_type: "code",
    source: ["a\n", "b"],
    outputs,
  }];
  const clean = JSON.stringify({ cells }, null, 1);
  box.write({ "a.ipynb": clean, "b.ipynb": `\ufeff${clean.replaceAll("\n", "\r\n")}` });
  for (const path of ["a.ipynb", "b.ipynb"]) {
    assert.equal(
      (await box.json(["fs-read-document", path])).content,
      "--- Cell 1 (markdown) ---\n# 标题\n\n--- Cell 2 (code) ---\na\nb\nOutput:\n1\n2\n" +
        "Output:\n<Figure>\n[image/png, not shown]\nOutput:\nKeyError: k",
    );
  }
});

test("a notebook's progress bars show their last state, so that the error after them is seen", async (box) => {
  const stream = (text) => ({ output_type: "stream", name: "stderr", text });
  const outputs = [
    ...Array.from({ length: 1000 }, (_, step) => stream(`\r${step}/999\n\rinner ${step}\x1b[A`)),
    stream("\n12\b\b34\n"),
    { output_type: "display_data", data: { "text/plain": "<HTML object>", "text/html": "<b>x</b>" } },
    { output_type: "error", ename: "KeyError", evalue: "k", traceback: [] },
  ];
  const picture = { cell_type: "markdown", source: "![map](data:image/png;base64,AAAA)" };
  box.write({
    "a.ipynb": JSON.stringify({ cells: [{ cell_type: "code", source: "run()", outputs }, picture] }),
  });
  assert.equal(
    (await box.json(["fs-read-document", "a.ipynb"])).content,
    "--- Cell 1 (code) ---\nrun()\nOutput:\n999/999\n34\nOutput:\n<HTML object>\n[text/html, not shown]\n" +
      "Output:\nKeyError: k\n\n--- Cell 2 (markdown) ---\n![map](image/png, not shown)",
  );
});

test("damaged, oversized and inflating files get a clear error while other calls are answered", async (box) => {
  const bomb = zipSync({ "word/document.xml": new Uint8Array(randomBytes(2 ** 21)) });
  const view = new DataView(bomb.buffer);
  view.setUint32(view.getUint32(bomb.length - 6, true) + 24, 2 ** 30, true);
  // After a full flush, a piece of deflated data can be repeated.
  const deflate = createDeflate();
  const piece = () =>
    new Promise((resolve) => {
      deflate.write(new Uint8Array(2 ** 22).fill(32));
      deflate.flush(constants.Z_FULL_FLUSH, () => resolve(deflate.read()));
    });
  const spaces = await new Blob([await piece(), ...Array(999).fill(await piece())]).bytes();
  box.write({
    "bomb.docx": bomb,
    "bomb.pdf": await pdfWith(spaces, "/Filter/FlateDecode"),
    "cut.pdf": "%PDF-1.7\n1 0 obj<<",
    "cut.ipynb": '{"cells": [',
    "locked.xlsx": new Uint8Array([0xd0, 0xcf, 0x11, 0xe0]),
    "empty.pdf": "",
    "huge.pdf": "",
  });
  fs.truncateSync(box.path("huge.pdf"), 2 ** 28 + 1);
  const mcp = await box.mcp();
  const errors = {
    "bomb.pdf": /needs over 1.5 GB of memory/,
    "bomb.docx": /unpacks to 1 GB/,
    "cut.pdf": /damaged: it is cut short/,
    "cut.ipynb": /damaged: it is not valid JSON/,
    "locked.xlsx": /locked with a password/,
    "empty.pdf": /is empty/,
    "huge.pdf": /over 256 MB/,
  };
  const order = [];
  await Promise.all(
    Object.entries(errors).map(async ([path, error]) => {
      assert.match(await mcp.error("fs_read_document", { path }, { timeout: 150_000 }), error);
      order.push(path);
    }),
  );
  assert.notEqual(order[0], "bomb.pdf");
});
