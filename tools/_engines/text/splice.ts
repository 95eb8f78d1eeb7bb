/** A replacement within the text as callers see it, where every line ends in LF alone. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function withLf(text: string): string {
  return text.includes("\r") ? text.replaceAll("\r\n", "\n") : text;
}

const BARE_LF = /(?<!\r)\n/;

/**
 * Applies sorted splices of `withLf(raw)` to `raw`. Every character outside them stays,
 * and new lines end as the lines that they replace or join do.
 */
export function applySplices(raw: string, splices: readonly Splice[]): string {
  const hasCrlf = raw.includes("\r\n");
  const isMixed = hasCrlf && BARE_LF.test(raw);
  const toRaw = rawOffsets(raw, hasCrlf);
  let result = "";
  let copied = 0;
  for (const splice of splices) {
    const [start, end] = [toRaw(splice.start), toRaw(splice.end)];
    const text = withLf(splice.text);
    const fitted = isMixed
      ? fitMixedEndings(raw, start, end, text)
      : hasCrlf
      ? text.replaceAll("\n", "\r\n")
      : text;
    result += raw.slice(copied, start) + fitted;
    copied = end;
  }
  return result + raw.slice(copied);
}

/** Maps rising offsets from the LF view. An offset never falls between a CR and its LF. */
function rawOffsets(raw: string, hasCrlf: boolean): (offset: number) => number {
  let skipped = 0;
  let next = hasCrlf ? raw.indexOf("\r\n") : -1;
  return (offset) => {
    for (; next >= 0 && next - skipped < offset; skipped++) next = raw.indexOf("\r\n", next + 2);
    return offset + skipped;
  };
}

/** Lines that stay keep their own ending, wherever they move to; the others take that of the line before. */
function fitMixedEndings(raw: string, start: number, end: number, text: string): string {
  if (!text.includes("\n")) return text;
  const oldLines = raw.slice(start, end).match(/[^\n]*\n/g) ?? [];
  const endingOf = (line: string): string => line.endsWith("\r\n") ? "\r\n" : "\n";
  const endingsByText = Map.groupBy(oldLines.toReversed(), (line) => line.slice(0, -endingOf(line).length));
  const nearest = raw.includes("\n", start) ? raw.indexOf("\n", start) : raw.lastIndexOf("\n");
  let ending = raw[nearest - 1] === "\r" ? "\r\n" : "\n";
  const lines = text.split("\n");
  const last = lines.pop()!;
  return lines.map((line, index) => {
    const inPlace = lines.length === oldLines.length ? oldLines[index] : undefined;
    const model = inPlace !== undefined && withLf(inPlace) === `${line}\n`
      ? inPlace
      : endingsByText.get(line)?.pop() ?? inPlace;
    if (model !== undefined) ending = endingOf(model);
    return line + ending;
  }).join("") + last;
}

/** The lines of an LF text, without their endings. A final newline starts no further line. */
export function linesOf(text: string): string[] {
  return text === "" ? [] : (text.endsWith("\n") ? text.slice(0, -1) : text).split("\n");
}

/** Whether a whole text ends its lines as classic Mac OS did. To `grep -n`, and so to us, it is one line. */
export function endsLinesWithCr(text: string): boolean {
  return !text.includes("\n") && /\r./s.test(text);
}

export const CR_ENDINGS =
  "ends its lines with CR alone, so they count as one line. Replace \\r with \\n to convert it.";
