/** A replacement within the text as callers see it, where every line ends in LF alone. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** A replacement within a file's own text, with its own line endings. */
export type RawSplice = Splice;

export function withLf(text: string): string {
  return text.includes("\r") ? text.replaceAll("\r\n", "\n") : text;
}

const BARE_LF = /(?<!\r)\n/;

/**
 * Turns sorted splices of `withLf(raw)` into splices of `raw`, whose new lines end as the lines that they replace
 * or join do. They are worked out on each pass, so that a loop over millions can be paced.
 */
export function fitSplices(raw: string, splices: readonly Splice[]): Iterable<RawSplice> {
  const hasCrlf = raw.includes("\r\n");
  const isMixed = hasCrlf && BARE_LF.test(raw);
  return {
    *[Symbol.iterator]() {
      const toRaw = rawOffsets(raw, hasCrlf);
      for (const splice of splices) {
        const [start, end] = [toRaw(splice.start), toRaw(splice.end)];
        const text = withLf(splice.text);
        if (isMixed) yield { start, end, text: fitMixedEndings(raw, start, end, text) };
        else yield { start, end, text: hasCrlf ? text.replaceAll("\n", "\r\n") : text };
      }
    },
  };
}

/** The text between two offsets, after the sorted splices that lie there. */
export function splicedText(raw: string, splices: Iterable<RawSplice>, from = 0, to = raw.length): string {
  let result = "";
  for (const { start, end, text } of splices) {
    result += raw.slice(from, start) + text;
    from = end;
  }
  return result + raw.slice(from, to);
}

/** Applies sorted splices of `withLf(raw)` to `raw`. Every character outside them stays. */
export function applySplices(raw: string, splices: readonly Splice[]): string {
  return splicedText(raw, fitSplices(raw, splices));
}

/** The splice without the whole characters at either end that it leaves as they are. */
export function narrowed(raw: string, { start, end, text }: RawSplice): RawSplice {
  const most = Math.min(end - start, text.length);
  let [head, tail] = [0, 0];
  while (head < most && raw[start + head] === text[head]) head++;
  if (head > 0 && continuesCharacter(raw, start + head)) head--;
  while (head + tail < most && raw[end - tail - 1] === text[text.length - tail - 1]) tail++;
  if (tail > 0 && continuesCharacter(raw, end - tail)) tail--;
  return { start: start + head, end: end - tail, text: text.slice(head, text.length - tail) };
}

/** Besides a surrogate pair, a letter and its accent can be one character in Big5. */
function continuesCharacter(text: string, offset: number): boolean {
  return text.codePointAt(offset - 1)! > 0xffff || text[offset] === "\u0304" || text[offset] === "\u030c";
}

/** The number of line ends between two offsets. */
export function countLineEnds(text: string, from = 0, to = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n", from); at >= 0 && at < to; at = text.indexOf("\n", at + 1)) count++;
  return count;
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
