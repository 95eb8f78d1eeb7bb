import { counted } from "#base/text/strings.ts";
import type { View } from "../../../tool.ts";
import type { RangeRead } from "./read_range.ts";

const DOCUMENT = /\.(pdf|docx|xlsx|ipynb)$/i;

/** Numbers the lines of a text that may come in pieces. */
export function lineNumberer(firstLine: number, view: View): (text: string) => string {
  let number = firstLine;
  let isAtLineStart = true;
  return (text) => {
    let numbered = "";
    for (let start = 0, end; start < text.length; start = end) {
      end = text.indexOf("\n", start) + 1 || text.length;
      numbered += (isAtLineStart ? `${view.paint("number", String(number++))}\t` : "") +
        text.slice(start, end);
      isAtLineStart = text[end - 1] === "\n";
    }
    return numbered;
  };
}

export function renderRead({ content, start_line, content_kind }: RangeRead, view: View): string {
  const text = content_kind === "binary" || content_kind === "jar_entry_list"
    ? content
    : lineNumberer(start_line, view)(content);
  return text.endsWith("\n") ? text.slice(0, -1) : text;
}

/** Says which part was read, unless it was the whole file. */
export function describeRead(read: RangeRead, view: View): string[] {
  const { start_line, returned_line_count, line_count, next, content_kind } = read;
  const notes: string[] = [];
  if (content_kind === "jar_entry_list") {
    notes.push(
      `[${counted(read.archive_entry_count!, "entry", "entries")}. Read one as ${
        view.path(read.path)
      }!/ENTRY.]`,
    );
  }
  if (DOCUMENT.test(read.path) && !read.archive_entry) {
    notes.push(`[${view.tool("fs_read_document")} gives the text of this document.]`);
  }
  if (content_kind === "binary") {
    notes.push(`[${read.raw_size_bytes} bytes of binary, as ${read.content_encoding}.]`);
  }
  const total = line_count === null ? "" : ` of ${line_count}`;
  const range = `Lines ${start_line}-${start_line + returned_line_count - 1}${total}`;
  if (next) {
    notes.push(`[${returned_line_count > 0 ? range : "Nothing fitted"}. Continue with ${view.args(next)}]`);
  } else if (line_count === 0) notes.push("[The file is empty.]");
  else if (returned_line_count === 0) {
    notes.push(`[Nothing is in that range; the file has ${counted(line_count ?? 0, "line")}.]`);
  } else if (returned_line_count !== line_count && view.entrance === "mcp") notes.push(`[${range}.]`);
  return notes;
}
