// Reads what ripgrep prints: JSON records for lines, and its much cheaper counts where no line is shown.
import { isAscii, utf8 } from "#base/text/strings.ts";
import { relativeOf } from "../../../_engines/search/mod.ts";
import { endsLinesWithCr, UTF8 } from "../../../_engines/text/mod.ts";
import type { FileHits, HitLine } from "./hits.ts";

type Data = { text?: string; bytes?: string };

const RECORDS_PER_PART = 5000;

export interface OutputHandlers {
  file(hits: FileHits): void;
  /** A file with hits has turned out to be binary. */
  binary(relative: string): void;
  summary(filesSearched: number): void;
}

export const JSON_ARGS = ["--json"];
export const COUNT_ARGS = ["--count", "--with-filename", "--null", "--stats"];

/** Takes each line of the output for `JSON_ARGS`. With `splits`, a file with very many hits comes in parts. */
export function jsonReader(handlers: OutputHandlers, splits: boolean): (record: string) => void {
  let file = { relative: "", records: [] as string[] };
  const give = (): void => {
    const { relative, records } = file;
    handlers.file({ relative, count: records.length, lines: () => records.map(parseLine) });
    file = { relative, records: [] };
  };
  return (record) => {
    if (record.startsWith('{"type":"begin"')) {
      file = { relative: relativeOf(textOf(JSON.parse(record).data.path)), records: [] };
    } else if (record.startsWith('{"type":"end"')) {
      if (record.includes('"binary_offset":null')) give();
      else handlers.binary(file.relative);
    } else if (record.endsWith('"type":"summary"}') || record.startsWith('{"type":"summary"')) {
      handlers.summary(JSON.parse(record).data.stats.searches);
    } else if (file.records.push(record) >= RECORDS_PER_PART && splits) give();
  };
}

/** Takes each line of the output for `COUNT_ARGS`. A name starts with a dot, and may hold line breaks. */
export function countReader(handlers: OutputHandlers): (record: string) => void {
  let pending = "";
  return (record) => {
    const [name, count] = (pending + record).split("\0");
    pending = count === undefined && name.startsWith(".") ? `${name}\n` : "";
    if (count !== undefined) {
      handlers.file({ relative: relativeOf(name), count: parseInt(count), lines: () => [] });
    } else if (/^\d+ files searched/.test(name)) handlers.summary(parseInt(name));
  };
}

function textOf({ text, bytes }: Data): string {
  return text ?? UTF8.decode(Uint8Array.fromBase64(bytes!));
}

function parseLine(record: string): HitLine {
  const { type, data } = JSON.parse(record);
  const whole = textOf(data.lines);
  const text = whole.replace(/\r?\n$/, "");
  const bytes = data.lines.text !== undefined && isAscii(whole)
    ? undefined
    : data.lines.bytes
    ? Uint8Array.fromBase64(data.lines.bytes)
    : utf8(whole);
  let [byteOffset, offset] = [0, 0];
  const toOffset = (byte: number): number => {
    offset += bytes ? UTF8.decode(bytes.subarray(byteOffset, byte)).length : byte - byteOffset;
    byteOffset = byte;
    return Math.min(offset, text.length);
  };
  // After an empty match ripgrep goes on by one byte, and may find the next one inside a character.
  const isInsideCharacter = (byte: number): boolean =>
    !data.lines.bytes && (bytes?.[byte] ?? 0) >> 6 === 0b10;
  const ranges = (data.submatches as { start: number; end: number }[])
    .filter(({ start }) => !isInsideCharacter(start))
    .map(({ start, end }): [number, number] => [toOffset(start), toOffset(end)]);
  // ripgrep reports no range for an empty match at the end of a file that lacks its final newline.
  return {
    number: data.line_number,
    text,
    holdsCrEndings: endsLinesWithCr(whole),
    holdsInvalidBytes: data.lines.text === undefined,
    ranges: type !== "match" ? [] : ranges.length ? ranges : [[text.length, text.length]],
  };
}
