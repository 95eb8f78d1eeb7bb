import { didYouMean } from "#base/text/suggest.ts";
import { counted } from "#base/text/strings.ts";
import type { OcrEntry } from "../../_engines/ocr/mod.ts";
import { findText, type OcrMatch, type TextQuery } from "./match_text.ts";

export interface TextSearch {
  matches: OcrMatch[];
  /** The occurrence that was asked for. With none asked for, the first of `rivals`. */
  target: OcrMatch | null;
  /** With no occurrence asked for, the best matches: those that are a whole text, or else all. */
  rivals: OcrMatch[];
  /** Why there is no target. */
  miss?: string;
}

export function searchEntries(entries: OcrEntry[], query: TextQuery & { occurrence?: number }): TextSearch {
  const matches = findText(entries, query);
  const whole = new Set(findText(entries, { ...query, match_mode: "exact" }).map(({ index }) => index));
  const rivals = query.occurrence ? [] : matches.filter(({ index }) => whole.size === 0 || whole.has(index));
  const target = (query.occurrence ? matches[query.occurrence - 1] : rivals[0]) ?? null;
  if (target) return { matches, target, rivals };
  const quoted = JSON.stringify(query.text);
  const miss = matches.length > 0
    ? `${quoted} was found ${counted(matches.length, "time")}, so there is no occurrence ${query.occurrence}.`
    : `${quoted} is not among the ${counted(entries.length, "text")} read. ` +
      didYouMean(query.text, entries.map(({ text }) => text));
  return { matches, target, rivals, miss: miss.trim() };
}
