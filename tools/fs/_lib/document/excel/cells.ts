import { Damage } from "../extract.ts";
import { bracketed, type Look, SCRIPTS, type Span, spell } from "../markdown.ts";
import type { Part } from "../office/package.ts";
import { child, childrenNamed, isOn, isTrue, valueOf, type XmlElement } from "../office/xml.ts";
import { type CellFormat, cellFormat, showIsoDate } from "./number_formats.ts";

/** Most text is plain. Rich text is a row of spans, and one without a look of its own has the cell's. */
type StoredText = string | { text: string; look?: Look }[];

/** Excel stores a character that XML cannot hold as `_x000D_`. */
function unescaped(text = ""): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
}

function lookOf(font: XmlElement | undefined): Look | undefined {
  const look = { isStruck: isOn(child(font, "strike")), script: SCRIPTS[valueOf(font, "vertAlign") ?? ""] };
  return font && look;
}

/** Its `rPh` children, the phonetic guides that Japanese input leaves behind, are not shown. */
function storedText(element: XmlElement | undefined): StoredText {
  const [start, runs] = [unescaped(child(element, "t")?.text), childrenNamed(element, "r")];
  if (runs.length === 0) return start;
  const rest = runs.map((run) => ({
    text: unescaped(child(run, "t")?.text),
    look: lookOf(child(run, "rPr")),
  }));
  return [{ text: start }, ...rest];
}

/** Rich text outside a cell, as in a comment. */
export function richText(element: XmlElement | undefined, look?: Look): string {
  return spelled(storedText(element), look);
}

function spelled(text: StoredText, cellLook: Look | undefined): string {
  if (typeof text === "string") return cellLook ? spell([{ text, ...cellLook }]) : text;
  return spell(text.map(({ text, look = cellLook }): Span => ({ text, ...look })));
}

/** Gives each cell of a workbook its text, from the styles and the strings that all its sheets share. */
export class CellReader {
  readonly #strings: StoredText[] = [];
  readonly #styles: { format: CellFormat; look?: Look }[];
  readonly #plainStyle = { format: cellFormat(0, undefined, false), look: undefined };
  readonly #isFrom1904: boolean;
  /** Some libraries store 0 for every formula, and ask Excel to calculate them when it opens the file. */
  readonly #isUncalculated: boolean;
  /** A formula that was filled down or across is stored only in its first cell. This has that cell's address. */
  readonly #firstCells = new Map<string, string>();

  constructor(part: Part, workbook: XmlElement) {
    this.#isFrom1904 = isTrue(child(workbook, "workbookPr")?.attributes.date1904);
    this.#isUncalculated = isTrue(child(workbook, "calcPr")?.attributes.fullCalcOnLoad);
    part.ofType("sharedStrings")?.read({ si: (item) => this.#strings.push(storedText(item)) });
    const styles = part.ofType("styles")?.read();
    const patterns = new Map(
      child(styles, "numFmts")?.children.map((
        { attributes },
      ) => [attributes.numFmtId, attributes.formatCode]),
    );
    const looks = child(styles, "fonts")?.children.map(lookOf) ?? [];
    this.#styles = childrenNamed(child(styles, "cellXfs"), "xf").map(
      ({ attributes: { numFmtId = "0", fontId } }) => {
        const look = looks[Number(fontId)];
        return {
          format: cellFormat(Number(numFmtId), patterns.get(numFmtId), this.#isFrom1904),
          look: look?.isStruck || look?.script ? look : undefined,
        };
      },
    );
  }

  textOf(cell: XmlElement): string {
    const { format, look } = this.#styles[Number(cell.attributes.s ?? 0)] ?? this.#plainStyle;
    return spelled(this.#contentOf(cell, format), look);
  }

  #contentOf(cell: XmlElement, format: CellFormat): StoredText {
    const { t: type = "n", vm: metadata } = cell.attributes;
    const asText = (text: StoredText): StoredText => typeof text === "string" ? format.text(text) : text;
    if (type === "inlineStr" && child(cell, "is")) return asText(storedText(child(cell, "is")));
    const [value, formula] = [child(cell, "v")?.text, child(cell, "f")];
    if (formula?.text && formula.attributes.si) {
      this.#firstCells.set(formula.attributes.si, cell.attributes.r);
    }
    if (type === "str" && value !== undefined) return format.text(unescaped(value));
    const stored = value?.trim();
    if (formula !== undefined && (!stored || (this.#isUncalculated && stored === "0"))) {
      const first = this.#firstCells.get(formula.attributes.si);
      return bracketed("not calculated", formula.text ? `=${formula.text}` : first && `filled from ${first}`);
    }
    if (!stored) return "";
    switch (type) {
      case "s":
        if (!(stored in this.#strings)) {
          throw new Damage("a cell names a text that the workbook does not hold");
        }
        return asText(this.#strings[Number(stored)]);
      case "b":
        return isTrue(stored) ? "TRUE" : "FALSE";
      case "d":
        return showIsoDate(stored, format, this.#isFrom1904);
      case "e":
        // This error is only what an older Excel shows in place of such content.
        return metadata && stored === "#VALUE!" ? bracketed("picture or linked data") : stored;
      default:
        return Number.isFinite(Number(stored)) ? format.number(Number(stored)) : stored;
    }
  }
}
