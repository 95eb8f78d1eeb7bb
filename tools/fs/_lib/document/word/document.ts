// A Word document as Markdown: its headers, its body, its notes and comments, and its footers.
import { Damage, type Extract } from "../extract.ts";
import { bracketed } from "../markdown.ts";
import type { Part } from "../office/package.ts";
import { child, childrenNamed, descendants, isOn, type XmlElement } from "../office/xml.ts";
import { Numbering } from "./numbering.ts";
import { numeral } from "./numerals.ts";
import { Story, type WordDocument } from "./story.ts";
import { Styles } from "./styles.ts";

/** The name of each kind's nth note. Footnotes and endnotes are numbered as Word does by default. */
const NOTE_NAMES: Record<string, (number: number) => string> = {
  footnote: (number) => `^${number}`,
  endnote: (number) => `^${numeral(number, "lowerRoman")}`,
  comment: (number) => `comment ${number}`,
};

export function extractWord(part: Part, root: XmlElement): Extract {
  const body = child(root, "body");
  if (!body) throw new Damage("it has no body");
  const styles = new Styles(part.ofType("styles")?.read());
  const referred: Record<string, string[]> = { footnote: [], endnote: [], comment: [] };
  const document: WordDocument = {
    styles,
    numbering: new Numbering(part.ofType("numbering")?.read(), styles),
    refer({ name, attributes: { id } }) {
      const kind = name.replace("Reference", "");
      return `[${NOTE_NAMES[kind](referred[kind].indexOf(id) + 1 || referred[kind].push(id))}]`;
    },
  };
  const text = new Story(document, part).blocks(body);
  const [headers, footers] = ["header", "footer"].map((kind) => marginTexts(kind, body, part, document));
  const notes = Object.entries(referred).flatMap(([kind, ids]) => noteTexts(kind, ids, part, document));
  const whole = [...headers, text, ...notes, ...footers].filter(Boolean).join("\n\n");
  return { kind: "docx", parts: [{ text: whole }], warnings: [] };
}

function noteTexts(kind: string, ids: string[], main: Part, document: WordDocument): string[] {
  const part = main.ofType(`${kind}s`);
  const notes = new Map(childrenNamed(part?.read(), kind).map((note) => [note.attributes.id, note]));
  // Word also shows a reply that has no reference of its own.
  const shown = kind === "comment" ? [...new Set([...ids, ...notes.keys()])] : ids;
  return shown.map((id, at) => {
    const note = notes.get(id);
    const text = note ? new Story(document, part!).blocks(note).trim() : "[The file does not hold its text.]";
    const author = note?.attributes.author;
    return `[${NOTE_NAMES[kind](at + 1)}${author ? ` by ${author}` : ""}]: ${text}`;
  });
}

/** Each distinct header, or footer. One for the first page or for even pages may be stored but switched off. */
function marginTexts(kind: string, body: XmlElement, main: Part, document: WordDocument): string[] {
  const sections = descendants(body, "sectPr");
  const isUsed: Record<string, boolean | undefined> = {
    default: true,
    first: sections.some((section) => isOn(child(section, "titlePg"))),
    even: isOn(child(main.ofType("settings")?.read(), "evenAndOddHeaders")),
  };
  const texts = sections.flatMap((section) => childrenNamed(section, `${kind}Reference`))
    .flatMap(({ attributes: { type = "default", id } }) => isUsed[type] && main.linked(id) || [])
    .map((part) => new Story(document, part).blocks(part.read(), "\n").trim());
  return [...new Set(texts)].filter(Boolean).map((text) => bracketed(kind, text));
}
