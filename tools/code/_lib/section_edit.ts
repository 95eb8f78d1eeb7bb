import type { CodeSymbol, Source } from "../../_engines/syntax/mod.ts";
import { type Splice, withLf } from "../../_engines/text/mod.ts";
import type { Action, Edited } from "./symbol_edit.ts";

const HEADING = /^(#{1,6}[ \t]|.+\n(=+|-+)[ \t]*(\n|$))/;

/** Edits a section of a Markdown file. Its heading stays, unless the new text starts with one. */
export function editSection({ text }: Source, section: CodeSymbol, action: Action, content: string): Edited {
  const { start, end, nameSpan } = section;
  const fresh = withLf(content).replace(/^\ufeff?([ \t]*\n)*/, "").trimEnd();
  const only = (splice: Splice, kept: string[] = []): Edited => ({ splices: [splice], kept });
  if (action === "insert_before") return only({ start, end: start, text: `${fresh}\n\n` });
  if (action === "insert_after") return only({ start: end, end, text: `\n\n${fresh}` });
  if (action === "delete") {
    const blanks = text.slice(end).search(/\S/);
    const before = text.slice(0, start).trimEnd().length;
    return only(
      blanks < 0 && before > 0
        ? { start: before, end, text: "" }
        : { start, end: blanks < 0 ? text.length : end + blanks, text: "" },
    );
  }
  if (HEADING.test(fresh)) return only({ start, end, text: fresh });
  // An underlined heading ends with its second line.
  const rest =
    text.slice(nameSpan.end, end).match(/^\s*#+\s/.test(text.slice(start, end)) ? /^.*/ : /^\s*.*/)![0];
  return only({ start: nameSpan.end + rest.length, end, text: `\n\n${fresh}` }, ["heading"]);
}
