import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { linuxOnly } from "../../../support/machine.js";
import { test } from "../../../support/sandbox.js";
import { relationships, sheetOf, workbookParts, zipOf } from "./office_files.js";

const inShanghai = { env: { TZ: "Asia/Shanghai" } };
const text = (value, address = "") =>
  `<c ${address && `r="${address}"`} t="inlineStr"><is><t>${value}</t></is></c>`;

/** Each case is a format, a value or a cell's whole XML after its style, and what must be read. */
async function assertCells(box, cases, options) {
  const rows = cases.map(([, value], at) =>
    `<row><c s="${at}"${typeof value === "number" ? `><v>${value}</v>` : value}</c></row>`
  );
  const formats = cases.map(([format]) => format);
  box.write({ "a.xlsx": zipOf(workbookParts(sheetOf(rows.join("")), { formats, ...options })) });
  const { content } = await box.json(["fs-read-document", "a.xlsx"], inShanghai);
  assert.deepEqual(content.split("\n").slice(3), cases.map(([, , shown], at) => `| ${at + 1} | ${shown} |`));
}

test("a cell reads as Excel shows it, with what it stores where that is more", (box) =>
  assertCells(box, [
    [0, 0.1 + 0.2, "0.3"],
    ["0.0%", 0.035, "3.5%"],
    ['"£"#,##0.00', 12.5, "£12.50"],
    ["00000", 2134, "02134"],
    [1, 1234.5678, "1235 (=1234.5678)"],
    ['#,##0,"k"', 12_000, "12k (=12000)"],
    [39, -1234.5, "(1,234.50)"],
    ["0;[Red]0", -5, "5 (=-5)"],
    [11, 12_300, "1.23E+04"],
    [";;;", 7, "[hidden: 7]"],
    ["no such format ###?/", 7, "7"],
    [14, 45_717, "2025-03-01"],
    [14, 1, "1900-01-01"],
    [14, 59, "1900-02-28"],
    ["dd/mm/yyyy", 45_717.5, "01/03/2025 (=2025-03-01 12:00:00)"],
    ['yyyy"年"m"月"d"日"', 45_717, "2025年3月1日"],
    [31, 45_717, "2025-03-01"],
    [20, 0.75, "18:00"],
    [46, 1.5, "36:00:00"],
    ["[hh]:mm", 100.01, "2400:14 (=2400:14:24)"],
    [22, ' t="d"><v>2024-02-29T00:30:00</v>', "2024-02-29 00:30:00"],
    [0, ' t="d"><v>08:30:00</v>', "08:30:00"],
    [0, ' t="b"><v>1</v>', "TRUE"],
    [0, ' t="e"><f>1/0</f><v>#DIV/0!</v>', "#DIV/0!"],
    [0, ' t="e" vm="1"><v>#VALUE!</v>', "[picture or linked data]"],
    [0, '><f>IF(A1&lt;1,"是")</f><v/>', '[not calculated: =IF(A1<1,"是")]'],
    [0, "><f>1-1</f><v>0</v>", "0"],
    [0, ' t="inlineStr"><is><t><![CDATA[a&amp;]]>&#128512;|_x000D_\nb</t></is>', "a&amp;😀\\|<br>b"],
    [0, ' t="s"><v>0</v>', "10<sup>6</sup> ~~old~~"],
    [0, ' t="s"><v>1</v>', "東京"],
    ['"No. "@', ' t="s"><v>1</v>', "No. 東京"],
  ], {
    strings: '<si><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r>' +
      "<r><rPr><strike/></rPr><t> old</t></r></si><si><t>東京</t><rPh><t>トウキョウ</t></rPh></si>",
  }));

test("eras, Chinese times, foreign currencies and split seconds read as Excel shows them", (box) =>
  assertCells(box, [
    ['[$-411]ggge"年"m"月"d"日"', 45_717, "令和7年3月1日 (=2025-03-01)"],
    ["[$-411]gee\\.m\\.d;@", 43_585, "H31.4.30 (=2019-04-30)"],
    ["[$-411]gee\\.m\\.d;@", 43_586, "R01.5.1 (=2019-05-01)"],
    ['[$-ja-JP-x-gannen]ggge"年"', 43_586, "令和元年 (=2019-05-01)"],
    ['[$-30411]gge"年"', 32_000, "昭62年 (=1987-08-11)"],
    ["[$-411]yyyy/m/d", 45_717, "2025/3/1"],
    ["[$-404]e/m/d", 45_717, "114/3/1 (=2025-03-01)"],
    ["[$-1070000]d/mm/yyyy", 45_717, "1/03/2568 (=2025-03-01)"],
    ['上午/下午h"时"mm"分"', 0.75, "下午6时00分 (=18:00:00)"],
    ["#,##0\\ [$€-407]", 1234, "1,234 €"],
    ["[$$-409]#,##0.00", 1234.5, "$1,234.50"],
    [45, 61 / 86_400, "01:01 (=00:01:01)"],
    ["mm:ss.0", 61.5 / 86_400, "01:01.5 (=00:01:01.500)"],
    ["h:mm:ss.000", 0.500001, "12:00:00.086"],
  ]));

test("a formula that was filled down, and never calculated, names the cell that holds it", (box) =>
  assertCells(box, [
    [0, ' r="A1"><f t="shared" si="0" ref="A1:A2">B1*2</f>', "[not calculated: =B1*2]"],
    [0, ' r="A2"><f t="shared" si="0"/>', "[not calculated: filled from A1]"],
  ]));

test("a workbook may count its days from 1904, and leave its formulas to Excel", (box) =>
  assertCells(box, [
    [14, 44_255, "2025-03-01"],
    [21, 0.75, "18:00:00"],
    [46, -1.5, "-36:00:00"],
    [14, ' t="d"><v>2024-02-29</v>', "2024-02-29"],
    [0, "><f>SUM(B1:B9)</f><v>0</v>", "[not calculated: =SUM(B1:B9)]"],
  ], { settings: '<workbookPr date1904="true"/><calcPr fullCalcOnLoad="1"/>' }));

test("parts are found wherever they are, and what is hidden or drawn is marked", async (box) => {
  const rows = `<row r="1">${text("a")}${text("b")}${text("far", "XFD1")}</row>` +
    `<row r="7" hidden="1">${text("c", "B7")}</row><row><c s="1"><v>30</v></c></row>`;
  const from = "<xdr:from><xdr:col>3</xdr:col><xdr:row>4</xdr:row></xdr:from>";
  const { "xl/worksheets/s.xml": _, ...parts } = workbookParts("");
  box.write({
    "a.xlsx": zipOf({
      ...parts,
      "xl/workbook.xml": '<x:workbook><x:sheets><x:sheet name="Chart" r:id="c"/>' +
        '<x:sheet name="数据" state="hidden" r:id="s"/></x:sheets></x:workbook>',
      "xl/_rels/workbook.xml.rels": relationships({
        c: "chartsheet chartsheets/c.xml",
        s: "worksheet /data/one.xml",
        styles: "styles styles.xml",
      }),
      "xl/chartsheets/c.xml": "<chartsheet/>",
      "Data\\ONE.xml": sheetOf(
        rows,
        '<mergeCells><mergeCell ref="A8:B8"/></mergeCells>',
        '<cols><col min="2" max="3" hidden="1"/></cols>',
      ),
      "data/_rels/one.xml.rels": relationships({ d: "drawing d.xml", n: "comments notes.xml" }),
      "data/notes.xml":
        '<comments><commentList><comment ref="A1"><text><t>Check</t></text></comment></commentList></comments>',
      "data/d.xml": `<xdr:wsDr><xdr:oneCellAnchor>${from}<c:chart r:id="c"/></xdr:oneCellAnchor>` +
        '<xdr:absoluteAnchor><xdr:pic><xdr:cNvPr descr="Logo"/></xdr:pic></xdr:absoluteAnchor></xdr:wsDr>',
      "data/_rels/d.xml.rels": relationships({ c: "chart ../chart.xml" }),
      "chart.xml":
        "<c:chartSpace><c:chart><c:title><a:p><a:t>Sales</a:t></a:p></c:title></c:chart></c:chartSpace>",
    }),
  });
  assert.deepEqual((await box.json(["fs-read-document", "a.xlsx"])).content.split("\n"), [
    "--- Sheet Chart ---",
    "[chart]",
    "",
    "--- Sheet 数据 (hidden) ---",
    "|  | A | B (hidden) | XFD |",
    "|---|---|---|---|",
    "| 1 | a | b | far |",
    "| 7 (hidden) |  | c |",
    "| 8 | ~~30~~ |",
    "",
    "[merged: A8:B8]",
    "At D5: [chart: Sales]",
    "[picture: Logo]",
    "At A1: [comment: Check]",
  ]);
});

test("a damaged workbook gets an error that names the cause, and never an empty sheet", async (box) => {
  const sheet = sheetOf("<row><c><v>1111</v></c></row>");
  const { "xl/worksheets/s.xml": _, ...withoutSheet } = workbookParts(sheet);
  const altered = Buffer.from(zipOf(workbookParts(sheet), { level: 0 }));
  altered.write("2", altered.indexOf("1111"));
  const cases = [
    [zipOf(withoutSheet), /damaged in sheet "S": its part xl\/worksheets\/s.xml is missing/],
    [zipOf(workbookParts(sheet.slice(0, -20))), /s.xml is cut short or is not valid XML/],
    [altered, /s.xml does not match its checksum/],
    [
      zipOf(workbookParts(sheetOf('<row><c t="s"><v>5</v></c></row>'))),
      /a text that the workbook does not hold/,
    ],
    [zipOf({ "notes.txt": "" }), /not a PDF, .docx, .xlsx or .ipynb file/],
  ];
  const mcp = await box.mcp();
  await Promise.all(cases.map(async ([bytes, error], at) => {
    box.write({ [`${at}.xlsx`]: bytes });
    assert.match(await mcp.error("fs_read_document", { path: `${at}.xlsx` }), error);
  }));
});

test("a server parses a workbook once for all its pages, and again when it has changed", async (box) => {
  const workbook = (word) => {
    const rows = Array.from({ length: 9000 }, (_, at) => `<row>${text(`${word} ${at}`)}</row>`);
    return zipOf(workbookParts(sheetOf(rows.join(""))));
  };
  box.write({ "a.xlsx": workbook("第") });
  const mcp = await box.mcp(["--format", "json"]);
  const pages = [await mcp.json("fs_read_document", { path: "a.xlsx" })];
  // Linux counts the page faults of a process's ended children, which here measures the parsing without a clock.
  const childFaults = () =>
    Number(fs.readFileSync(`/proc/${mcp.pid}/stat`, "utf8").split(") ")[1].split(" ")[8]);
  const before = childFaults();
  while (pages.at(-1).next_offset !== null) {
    pages.push(await mcp.json("fs_read_document", { path: "a.xlsx", offset: pages.at(-1).next_offset }));
  }
  assert.ok(pages.length > 3);
  assert.ok(childFaults() - before < before / 10);
  assert.deepEqual(
    pages.map(({ content }) => content).join("").split("\n").slice(3),
    Array.from({ length: 9000 }, (_, at) => `| ${at + 1} | 第 ${at} |`),
  );

  box.write({ "a.xlsx": workbook("new") });
  const { content, warnings } = await mcp.json("fs_read_document", {
    path: "a.xlsx",
    offset: pages[0].next_offset,
  });
  assert.match(content, /new \d+/);
  assert.match(warnings.join(), /changed since the last call/);
}, linuxOnly("/proc"));
