// Writes one story as Markdown. That is Word's term for a flow of text: the body, a header, a note or a comment.
import { codePoint } from "dingbat-to-unicode";
import {
  bracketed,
  type Look,
  SCRIPTS,
  type Span,
  spell,
  tableCell,
  tableHead,
  tableRow,
} from "../markdown.ts";
import { drawingText } from "../office/drawings.ts";
import type { Part } from "../office/package.ts";
import { child, descendants, isOn, shownChildren, valueOf, type XmlElement } from "../office/xml.ts";
import { equationText } from "./equations.ts";
import { formValue, linkIn, missingValue, OpenFields } from "./fields.ts";
import type { Numbering } from "./numbering.ts";
import { headingLevel, inherited, type Styles } from "./styles.ts";

/** What all the stories of a document share. */
export interface WordDocument {
  styles: Styles;
  numbering: Numbering;
  /** The mark for a reference to a footnote, an endnote or a comment. */
  refer(reference: XmlElement): string;
}

const CHARACTERS = new Map(Object.entries({ tab: "\t", ptab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" }));
const CHANGES = new Map<string, Look["change"]>(
  [["ins", "inserted"], ["moveTo", "inserted"], ["del", "deleted"], ["moveFrom", "deleted"]],
);
/** In half points. LibreOffice stores an exponent as raised text. A smaller shift only adjusts the layout. */
const MIN_RISE = 4;
/** Word has no more. */
const MAX_COLUMNS = 63;

/** A symbol font draws its own signs for ordinary codes, such as μ for m. Word may add 0xF000 to the code. */
function inFont(text: string, font: string | undefined): string {
  if (!font || !/^(symbol|w(ing|eb)dings)/i.test(font)) return text;
  return text.replace(
    /[!-\xff\uf020-\uf0ff]/g,
    (sign) => codePoint(font, sign.charCodeAt(0) & 0xff)?.string ?? sign,
  );
}

export class Story {
  readonly #fields = new OpenFields();
  /** A large first letter is stored as a paragraph of its own. */
  #dropCap = "";

  constructor(private readonly document: WordDocument, private readonly part: Part) {}

  /** The paragraphs and tables in an element. */
  blocks(parent: XmlElement, gap = "\n\n"): string {
    return descendants(parent, "p", "tbl", "altChunk").map((block) => {
      if (block.name === "altChunk") return bracketed("embedded document");
      return block.name === "p" ? this.#paragraph(block) : this.#table(block);
    }).filter((text) => text.trim()).join(gap);
  }

  #paragraph(paragraph: XmlElement): string {
    const sources = this.document.styles.sourcesOf(paragraph);
    const spans = this.#spans(paragraph, {}, sources.slice(1));
    this.#fields.endParagraph();
    const text = this.#dropCap + spell(spans);
    const isDropCap = /drop|margin/.test(child(paragraph, "pPr", "framePr")?.attributes.dropCap ?? "");
    this.#dropCap = isDropCap ? spans.map((span) => span.text).join("") : "";
    // A paragraph that is deleted, or that only ends a section, takes no number.
    const isCounted = !child(paragraph, "pPr", "rPr", "del") && (text || !child(paragraph, "pPr", "sectPr"));
    const { label = "", level = 0 } = isCounted && this.document.numbering.next(sources) || {};
    if (isDropCap || !(text.trim() || /\w/.test(label))) return "";
    const heading = headingLevel(sources);
    const start = heading > 0 ? `${"#".repeat(heading)} ` : "  ".repeat(level);
    return start + (label && `${label} `) + text;
  }

  /** The text in a paragraph, or in something within one. `styles` are the paragraph's. */
  #spans(parent: XmlElement, look: Look, styles: XmlElement[]): Span[] {
    return shownChildren(parent).flatMap((element): Span[] => {
      const { name, attributes } = element;
      if (name.endsWith("Pr")) return [];
      if (name === "r") return this.#run(element, look, styles);
      if (name.startsWith("oMath")) return [{ ...look, text: bracketed("equation", equationText(element)) }];
      if (name === "fldSimple" && descendants(element, "t", "delText").length === 0) {
        const text = missingValue(attributes.instr ?? "");
        if (text) return [{ ...look, text }];
      }
      const address = name === "hyperlink"
        ? this.part.targetOf(attributes.id)
        : linkIn(attributes.instr ?? "");
      const link = address && attributes.anchor ? `${address}#${attributes.anchor}` : address;
      return this.#spans(
        element,
        { link: link ?? look.link, change: CHANGES.get(name) ?? look.change },
        styles,
      );
    });
  }

  #run(run: XmlElement, outer: Look, styles: XmlElement[]): Span[] {
    const sources = [run, ...this.document.styles.chain(valueOf(run, "rPr", "rStyle")), ...styles];
    const property = (name: string): XmlElement | undefined => inherited(sources, "rPr", name);
    const rise = Number(property("position")?.attributes.val);
    const look: Look = {
      ...outer,
      isHidden: isOn(property("vanish")),
      isStruck: isOn(property("strike")) || isOn(property("dstrike")),
      script: SCRIPTS[property("vertAlign")?.attributes.val ?? ""] ??
        (rise >= MIN_RISE ? "sup" : rise <= -MIN_RISE ? "sub" : undefined),
    };
    return shownChildren(run).flatMap((element): Span[] => {
      const { name, text } = element;
      const isShown = !this.#fields.isInCode;
      const missing = name === "fldChar" && this.#fields.pass(element);
      if (missing) return [{ ...look, text: missing }];
      if (name === "instrText") this.#fields.addCode(text);
      if (!isShown) return [];
      const shown = { ...look, link: look.link ?? this.#fields.link };
      if (name === "t" || name === "delText") {
        if (text) this.#fields.addValue();
        return [{ ...shown, text: inFont(text, property("rFonts")?.attributes.ascii) }];
      }
      // A note's mark is raised, which its Markdown says already.
      return [{
        ...shown,
        script: name === "sym" ? look.script : undefined,
        text: this.#textOf(element, styles),
      }];
    });
  }

  /** Of all that a run may hold besides plain text. */
  #textOf(element: XmlElement, styles: XmlElement[]): string {
    const { name, attributes } = element;
    switch (name) {
      case "sym":
      case "symEx":
        return inFont(String.fromCodePoint(parseInt(attributes.char, 16) || 0xfffd), attributes.font);
      case "fldChar":
        return formValue(element);
      case "ruby": {
        const [base, reading] = ["rubyBase", "rt"].map((side) =>
          spell(this.#spans(child(element, side) ?? element, {}, styles))
        );
        return `${base}(${reading})`;
      }
      case "footnoteReference":
      case "endnoteReference":
      case "commentReference":
        return this.document.refer(element);
      case "drawing":
      case "pict":
      case "object":
        return drawingText(
          element,
          this.part,
          (box) => new Story(this.document, this.part).blocks(box, "\n"),
        );
      default:
        return CHARACTERS.get(name) ?? "";
    }
  }

  /** A merged cell's text stands in its first place, and the rest of it is blank, so that columns line up. */
  #table(table: XmlElement): string {
    const blanks = (count: string | number | undefined): string[] =>
      Array(Math.max(0, Math.min(Number(count) || 0, MAX_COLUMNS))).fill("");
    const rows = descendants(table, "tr").map((row) => [
      ...blanks(valueOf(row, "trPr", "gridBefore")),
      ...descendants(row, "tc").flatMap((cell) => {
        const merge = child(cell, "tcPr", "vMerge");
        const text = merge && merge.attributes.val !== "restart" ? "" : this.blocks(cell, "\n");
        return [tableCell(text), ...blanks(Number(valueOf(cell, "tcPr", "gridSpan")) - 1)];
      }),
    ]);
    if (rows.length === 0) return "";
    const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
    return [tableHead(rows[0], width), ...rows.slice(1).map(tableRow)].join("\n");
  }
}
