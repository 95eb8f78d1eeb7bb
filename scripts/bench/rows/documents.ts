import assert from "node:assert/strict";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { kept } from "../kept.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, timed } from "../sampling.ts";
import { runWithPeak } from "../usage.ts";

const ROWS = 200_000;
const PAGES = 500;
const LINES_A_PAGE = 45;

const numbers = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

/** Eight columns: three texts, of which one is different in every row, a date, two amounts and two plain numbers. */
function workbook(): Uint8Array {
  const rows = numbers(ROWS).map((row) => {
    const [text, date, amount] = ['t="s"', 's="1"', 's="2"'];
    const cells = [["", row], [text, row - 1], [text, row % 50], [text, row % 7], [date, 45_000 + row % 900]]
      .concat([[amount, row * 37 % 100_000 / 100], [amount, row % 977], ["", row % 13]]);
    const xml = cells.map(([kind, value], at) =>
      `<c r="${"ABCDEFGH"[at]}${row}" ${kind}><v>${value}</v></c>`
    );
    return `<row r="${row}">${xml.join("")}</row>`;
  });
  const types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const related = ["worksheet", "styles", "sharedStrings"].map((type) =>
    `<Relationship Id="${type}" Type="${types}/${type}" Target="${type}.xml"/>`
  );
  const parts = {
    "xl/workbook.xml": '<workbook><sheets><sheet name="Orders" r:id="worksheet"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": `<Relationships>${related.join("")}</Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="4"/></cellXfs></styleSheet>',
    "xl/sharedStrings.xml": `<sst>${
      numbers(ROWS).map((row) => `<si><t>订单 ${row}</t></si>`).join("")
    }</sst>`,
    "xl/worksheet.xml": `<worksheet><sheetData>${rows.join("")}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

function pdf(): string {
  const pages = numbers(PAGES).map((page) => {
    const lines = numbers(LINES_A_PAGE).map((line) =>
      `(Clause ${page}.${line}: the parties agree to this term.)'`
    );
    const content = `BT /F 10 Tf 14 TL 50 750 Td ${lines.join("")} ET`;
    return `${2 * page + 1} 0 obj<</Type/Page/Parent 2 0 R/Contents ${2 * page + 2} 0 R>>endobj\n` +
      `${2 * page + 2} 0 obj<</Length ${content.length}>>stream\n${content}\nendstream endobj\n`;
  });
  const kids = numbers(PAGES).map((page) => `${2 * page + 1} 0 R`).join(" ");
  return `%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count ${PAGES}/Kids[${kids}]` +
    "/MediaBox[0 0 612 792]/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n" +
    `${pages.join("")}trailer<</Root 1 0 R>>\n%%EOF`;
}

function writeDocuments(folder: string): void {
  Deno.writeFileSync(join(folder, "orders.xlsx"), workbook());
  Deno.writeTextFileSync(join(folder, "terms.pdf"), pdf());
}

/** Reads a document to its end in a new server. The later pages count by their mean, so no slow one hides. */
async function paging(
  rig: Rig,
  folder: string,
  path: string,
  what: string,
  ending: RegExp,
): Promise<Measurement> {
  const [samples] = await interleave<{ first: number; later: number }>(rig, 3, [async () => {
    await using server = await rig.serve(folder, "--no-rules", "--format", "json");
    const times: number[] = [];
    let page = { content: "", next_offset: 0 };
    do {
      const [ms, reply] = await timed(() =>
        server.call("fs_read_document", { path, offset: page.next_offset })
      );
      times.push(ms);
      page = JSON.parse(reply);
    } while (page.next_offset !== null);
    assert.match(page.content, ending);
    const [first, ...later] = times;
    return { first, later: later.reduce((sum, ms) => sum + ms) / later.length };
  }]);
  return {
    work: `A later page of ${what}`,
    unit: "ms",
    ours: samples.map(({ later }) => later),
    beside: { name: "its first page", samples: samples.map(({ first }) => first) },
    most: 0.1,
  };
}

export async function documents(rig: Rig): Promise<Measurement[]> {
  const folder = kept(rig.cache, "documents-v1", writeDocuments);
  // GNU time gives the peak of the largest process, which is the one that parses.
  const read = [...rig.program, "fs-read-document", "orders.xlsx", "--max-output", "32000"];
  return [
    await paging(
      rig,
      folder,
      "orders.xlsx",
      "a sheet of 200,000 rows and 8 columns",
      /\| 200000 \| 订单 200000 \|/,
    ),
    { work: "Its peak memory", unit: "MB", ours: [runWithPeak(rig, read, folder).peakMb], most: 500 },
    await paging(rig, folder, "terms.pdf", "a PDF of 500 pages", /Clause 500\.45/),
  ];
}
