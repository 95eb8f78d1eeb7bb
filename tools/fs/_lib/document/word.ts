import { Buffer } from "node:buffer";
import type { Extract } from "./extract.ts";
import { packParts, unpackParts } from "./office_parts.ts";
import { markdownTable } from "./table.ts";

/** What we use of mammoth's model of a document. Its own Markdown has no tables, and its HTML embeds pictures. */
interface WordElement {
  type: string;
  children?: WordElement[];
  value?: string;
  styleName?: string | null;
  numbering?: { isOrdered: boolean; level: string } | null;
  href?: string;
  altText?: string;
  checked?: boolean;
  colSpan?: number;
  rowSpan?: number;
}

interface WordDocument extends WordElement {
  notes: { resolve(reference: WordElement): { body: WordElement[] } | null };
  comments: { authorName?: string; body: WordElement[] }[];
}

/** mammoth drops an equation, and the sentence around it would seem whole. */
const EQUATION = /<(m:oMath(?:Para)?)(?: [^<>]*)?(?<!\/)>.*?<\/\1>/gs;
const EQUATION_MARK = "<w:r><w:t>[equation]</w:t></w:r>";

export async function extractWord(bytes: Uint8Array): Promise<Extract> {
  // mammoth assigns to `__proto__`, which Deno leaves out. This thread runs nothing else.
  Object.defineProperty(Object.prototype, "__proto__", {
    set(prototype) {
      Object.setPrototypeOf(this, prototype);
    },
  });
  const { default: mammoth } = await import("mammoth");
  let text = "";
  const marked = packParts(unpackParts(bytes), (xml) => xml.replace(EQUATION, EQUATION_MARK));
  const { messages } = await mammoth.convertToHtml({ buffer: Buffer.from(marked) }, {
    transformDocument(document: WordDocument) {
      text = new MarkdownWriter(document).write();
      return { ...document, children: [] };
    },
  });
  const hasEquations = text.includes("[equation]") ||
    messages.some(({ message }) => message.includes("oMath"));
  return { kind: "docx", parts: [{ text }], warnings: hasEquations ? ["Its equations are left out."] : [] };
}

class MarkdownWriter {
  readonly #notes: string[] = [];
  /** The last number at each level of the list that is being written. */
  #listNumbers: number[] = [];

  constructor(private readonly document: WordDocument) {}

  write(): string {
    const body = this.#blocks(this.document.children);
    const comments = this.document.comments.map(({ authorName, body }) =>
      `[Comment${authorName ? ` by ${authorName}` : ""}]: ${this.#blocks(body)}`
    );
    return [body, ...this.#notes, ...comments].join("\n\n");
  }

  #blocks(elements: WordElement[] = [], gap = "\n\n"): string {
    return elements.map((element) => this.#text(element)).filter((text) => text.trim()).join(gap);
  }

  #text(element: WordElement): string {
    const inner = (): string => (element.children ?? []).map((child) => this.#text(child)).join("");
    switch (element.type) {
      case "text":
        return element.value!;
      case "tab":
        return "\t";
      case "break":
        return "\n";
      case "checkbox":
        return element.checked ? "[x]" : "[ ]";
      case "image":
        return `[picture${element.altText ? `: ${element.altText}` : ""}]`;
      case "hyperlink":
        return element.href ? `[${inner()}](${element.href})` : inner();
      case "noteReference": {
        const index = this.#notes.push("") - 1;
        const mark = `[^${index + 1}]`;
        this.#notes[index] = `${mark}: ${this.#blocks(this.document.notes.resolve(element)?.body).trim()}`;
        return mark;
      }
      case "paragraph": {
        const text = inner();
        return text.trim() && this.#prefix(element) + text;
      }
      case "table":
        return markdownTable(this.#grid(element));
      default:
        return inner();
    }
  }

  #prefix({ styleName, numbering }: WordElement): string {
    const heading = styleName?.match(/^(?:title|heading (\d))$/i);
    if (heading || !numbering) this.#listNumbers = [];
    if (heading) return `${"#".repeat(Number(heading[1] ?? 1))} `;
    if (!numbering) return "";
    const level = Number(numbering.level);
    this.#listNumbers.length = level + 1;
    this.#listNumbers[level] = (this.#listNumbers[level] ?? 0) + 1;
    return "  ".repeat(level) + (numbering.isOrdered ? `${this.#listNumbers[level]}. ` : "- ");
  }

  /** A merged cell's text stands in its first place, and the rest of it is blank, so that columns line up. */
  #grid({ children: rows = [] }: WordElement): string[][] {
    const grid = rows.map((): string[] => []);
    rows.forEach(({ children: cells = [] }, row) => {
      let column = 0;
      for (const { children, colSpan = 1, rowSpan = 1 } of cells) {
        while (grid[row][column] !== undefined) column++;
        for (const covered of grid.slice(row, row + rowSpan)) {
          for (let offset = 0; offset < colSpan; offset++) covered[column + offset] = "";
        }
        grid[row][column] = this.#blocks(children, "\n");
      }
    });
    return grid.map((cells) => Array.from(cells, (cell) => cell ?? ""));
  }
}
