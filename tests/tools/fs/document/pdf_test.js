import assert from "node:assert/strict";
import { test } from "../../../support/sandbox.js";

/** One page in Courier, whose letters are 0.6 of its size wide. */
function pdfOf(content, annotations = []) {
  return `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 600]/Contents 4 0 R
/Annots[${annotations.map((_, at) => `${at + 6} 0 R`).join(" ")}]
/Resources<</XObject<</Picture 5 0 R>>/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>endobj
4 0 obj<</Length ${content.length}>>stream\n${content}\nendstream endobj
5 0 obj<</Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Length 1>>stream\nx\nendstream endobj
${annotations.map((keys, at) => `${at + 6} 0 obj<</Type/Annot${keys}>>endobj`).join("\n")}
trailer<</Root 1 0 R>>\n%%EOF`;
}

const at = (x, y, text, size = 10) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET `;
const rule = (from, to, y) => `${from} ${y} m ${to} ${y} l S `;

async function assertLines(box, pdf, lines) {
  box.write({ "a.pdf": pdf });
  assert.deepEqual((await box.json(["fs-read-document", "a.pdf"])).content.split("\n").slice(1), lines);
}

test("a PDF's text reads as it looks, in whatever order and however often it is drawn", async (box) => {
  const column = (x, y, lines) => lines.map((line, row) => at(x, y - 12 * row, line)).join("");
  const prose = ["the left column starts", "and it goes on", "the right one follows", "and so it ends"];
  const cases = [
    [(y) => at(300, y, "19.50") + at(200, y, "4") + at(50, y, "Hinge"), "Hinge 4 19.50"],
    [(y) => at(50, y, "Total 250") + at(50.3, y, "Total 250"), "Total 250"],
    [
      (y) => [..."1005"].map((digit, n) => at(50 + 6 * n, y, digit) + at(50.3 + 6 * n, y, digit)).join(""),
      "1005",
    ],
    [
      (y) => at(50, y, "10") + at(62, y + 4, "6", 6) + at(72, y, "H") + at(78, y - 2, "2", 6),
      "10<sup>6</sup> H<sub>2</sub>",
    ],
    [(y) => at(50, y, "in 30 60 days") + rule(68, 80, y + 3), "in ~~30~~ 60 days"],
    [(y) => at(50, y, "underlined") + rule(50, 110, y - 1), "underlined"],
    [(y) => at(50, y, "on a grid") + rule(0, 600, y + 3), "on a grid"],
    [(y) => `q 100 0 0 30 50 ${y - 10} cm /Picture Do Q `, "[picture]"],
    [(y) => column(50, y, ["Bolt", "Nut"]) + column(300, y, ["3", "12"]), "Bolt 3", "Nut 12"],
    [(y) => column(50, y, prose.slice(0, 2)) + column(300, y, prose.slice(2)), ...prose],
  ];
  const content = cases.map(([draw], row) => draw(550 - 40 * row)).join("");
  await assertLines(box, pdfOf(content), cases.flatMap(([, ...lines]) => lines));
});

test("a table's empty cells are marked, so that an amount stays in its column, also on a turned page", async (box) => {
  const row = (y, ...cells) => cells.map((text, column) => text && at(50 + 100 * column, y, text)).join("");
  const content = [
    row(550, "Date", "Debit", "Credit", "Balance"),
    row(535, "1 May", "40", "", "60"),
    row(520, "2 May", "", "15", "75") + rule(250, 262, 523),
    row(505, "", "wrapped"),
    at(50, 490, "Between") + at(210, 490, "two"),
    row(300, "Far below", "", "", "Page 1"),
  ].join("");
  for (const turn of ["", "0 1 -1 0 600 0 cm ", "0 -1 1 0 0 600 cm "]) {
    await assertLines(box, pdfOf(turn + content), [
      "Date Debit Credit Balance",
      "1 May 40 [empty] 60",
      "2 May [empty] ~~15~~ 75",
      "wrapped",
      "Between two",
      "Far below Page 1",
    ]);
  }
});

test("a PDF's filled fields, typed notes and comments are read in their places", async (box) => {
  const beside = (y) => `/Rect[200 ${y - 4} 300 ${y + 12}]`;
  const labels = ["Quantity", "Agreed", "Size", "Remark", "City", "Pay in 30 days"];
  const pdf = pdfOf(labels.map((label, row) => at(50, 500 - 40 * row, label)).join(""), [
    `/Subtype/Widget/FT/Tx/T(qty)/V(417)${beside(500)}`,
    `/Subtype/Widget/FT/Btn/T(ok)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>${beside(460)}`,
    `/Subtype/Widget/FT/Ch/T(size)/V(l)/Opt[[(l)(Large)]]${beside(420)}`,
    `/Subtype/Widget/FT/Tx/T(empty)${beside(380)}`,
    `/Subtype/Widget/FT/Tx/T(below)/V(Soon)${beside(360)}`,
    `/Subtype/Widget/FT/Btn/T(urgent)/V/Off/AS/Off/AP<</N<</Yes 4 0 R>>>>${beside(320)}`,
    `/Subtype/FreeText/Contents(Lyon)${beside(340)}`,
    "/Subtype/StrikeOut/Rect[92 297 104 309]/QuadPoints[92 309 104 309 92 297 104 297]",
    `/Subtype/Text/T(Li)/Contents(Too long)${beside(100)}`,
  ]);
  await assertLines(box, pdf, [
    "Quantity [field qty: 417]",
    "Agreed [x]",
    "Size [field size: Large]",
    "Remark",
    "[field below: Soon]",
    "City [note: Lyon]",
    "[ ] urgent",
    "Pay in ~~30~~ days",
    "[comment by Li: Too long]",
  ]);
});

test("a page whose font names no letters says that its text is garbled", async (box) => {
  box.write({ "a.pdf": pdfOf("BT /F 10 Tf 50 500 Td <010203> Tj ET") });
  assert.match((await box.json(["fs-read-document", "a.pdf"])).content, /its text below is garbled/);
});

test("a chart is marked in its place, and a table, a frame or shaded text is not", async (box) => {
  const curve = "50 440 m 90 500 l 130 460 l 170 510 l S ";
  const bars = [30, 80, 55].map((height, index) => `${50 + 40 * index} 310 20 ${height} re f `).join("");
  const shaded = ["one", "and two", "and then three"]
    .map((text, row) => `50 ${247 - 20 * row} ${6 * text.length} 14 re f ${at(50, 250 - 20 * row, text)}`);
  const table = "50 120 100 30 re 150 120 100 30 re 50 150 100 30 re 150 150 100 30 re S ";
  const frame = "60 20 m 240 20 l 250 20 250 20 250 30 c 250 90 l 60 90 l 50 90 50 90 50 80 c 50 30 l s ";
  const content = [at(50, 550, "Sales"), curve, at(50, 410, "Costs"), bars, ...shaded, table, frame];
  const lines = ["Sales", "[drawing]", "Costs", "[drawing]", "one", "and two", "and then three"];
  await assertLines(box, pdfOf(content.join("")), lines);
});
