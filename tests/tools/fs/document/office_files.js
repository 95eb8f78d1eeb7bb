// Makes Word and Excel files from the XML of their parts.
import { strToU8, zipSync } from "fflate";

const TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

export function zipOf(parts, options) {
  return zipSync(
    Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])),
    options,
  );
}

/** From `{ id: "TYPE TARGET" }`. */
export function relationships(list) {
  const items = Object.entries(list).map(([id, words]) => {
    const [type, target] = words.split(" ");
    const mode = type === "hyperlink" ? ' TargetMode="External"' : "";
    return `<Relationship Id="${id}" Type="${TYPES}/${type}" Target="${target}"${mode}/>`;
  });
  return `<Relationships>${items.join("")}</Relationships>`;
}

export const sheetOf = (rows, after = "", before = "") =>
  `<worksheet>${before}<sheetData>${rows}</sheetData>${after}</worksheet>`;

/** The parts of a workbook with one sheet, S. Cell style n has the nth of `formats`: a pattern, or an id of Excel's. */
export function workbookParts(sheet, { formats = [0], settings = "", strings = "" } = {}) {
  const idOf = (format, at) => typeof format === "number" ? format : 164 + at;
  const declared = formats.map((format, at) =>
    typeof format === "number"
      ? ""
      : `<numFmt numFmtId="${164 + at}" formatCode="${format.replaceAll('"', "&quot;")}"/>`
  );
  const styles = formats.map((format, at) => `<xf numFmtId="${idOf(format, at)}" fontId="0"/>`);
  return {
    "_rels/.rels": relationships({ main: "officeDocument xl/workbook.xml" }),
    "xl/workbook.xml": `<workbook>${settings}<sheets><sheet name="S" r:id="s"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships({
      s: "worksheet worksheets/s.xml",
      styles: "styles styles.xml",
      strings: "sharedStrings strings.xml",
    }),
    // The style after those of `formats` is struck out.
    "xl/styles.xml":
      `<styleSheet><numFmts>${declared.join("")}</numFmts><fonts><font/><font><strike/></font></fonts>` +
      `<cellXfs>${styles.join("")}<xf numFmtId="0" fontId="1"/></cellXfs></styleSheet>`,
    "xl/strings.xml": `<sst>${strings}</sst>`,
    "xl/worksheets/s.xml": sheet,
  };
}

/** `parts` are `{ id: [type, xml] }`, or for a link `{ id: ["hyperlink", address] }`. */
export function wordFile(body, parts = {}) {
  const entries = Object.entries(parts);
  const targets = entries.map((
    [id, [type, content]],
  ) => [id, `${type} ${type === "hyperlink" ? content : `${id}.xml`}`]);
  return zipOf({
    "_rels/.rels": relationships({ main: "officeDocument word/main.xml" }),
    "word/main.xml": `<w:document><w:body>${body}</w:body></w:document>`,
    "word/_rels/main.xml.rels": relationships(Object.fromEntries(targets)),
    ...Object.fromEntries(entries.map(([id, [, xml]]) => [`word/${id}.xml`, xml])),
  });
}
