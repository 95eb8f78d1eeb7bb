import { type Plan, saveSplices, type TextFile } from "../../_engines/transaction/mod.ts";
import type { Source } from "../../_engines/syntax/mod.ts";
import { diffOfSplices, endsLinesWithCr, fitSplices, type Splice } from "../../_engines/text/mod.ts";

export interface Saved {
  changed: boolean;
  diff(maxLines: number): string;
}

/** Plans to make sorted splices of a source's text in its file, whose line endings stay as they are. */
export async function saveSource(
  plan: Plan,
  file: TextFile,
  source: Source,
  splices: Splice[],
  signal: AbortSignal,
): Promise<Saved> {
  const hasCrEndings = endsLinesWithCr(file.raw);
  const fitted = hasCrEndings
    ? splices.map((splice) => ({ ...splice, text: splice.text.replaceAll("\n", "\r") }))
    : [...fitSplices(file.raw, splices)];
  const changed = fitted.some(({ start, end, text }) => file.raw.slice(start, end) !== text);
  if (changed) await saveSplices(plan, file, fitted, signal);
  const [text, made] = hasCrEndings ? [source.text, splices] : [file.raw, fitted];
  return { changed, diff: (maxLines) => changed ? diffOfSplices(text, made, maxLines) : "" };
}
