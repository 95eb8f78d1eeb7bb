import { didYouMean } from "#base/text/suggest.ts";
import { counted } from "#base/text/strings.ts";
import type { OcrEntry } from "../../_engines/ocr/entry.ts";
import { findText, type OcrMatch, type TextQuery } from "./match_text.ts";

export interface TextSearch {
  matches: OcrMatch[];
  /** The occurrence that was asked for. */
  target: OcrMatch | null;
  /** Why there is no target. */
  miss?: string;
}

export function searchEntries(entries: OcrEntry[], query: TextQuery & { occurrence: number }): TextSearch {
  const matches = findText(entries, query);
  const target = matches[query.occurrence - 1] ?? null;
  if (target) return { matches, target };
  const quoted = JSON.stringify(query.text);
  const miss = matches.length > 0
    ? `${quoted} was found ${counted(matches.length, "time")}, so there is no occurrence ${query.occurrence}.`
    : `${quoted} is not among the ${counted(entries.length, "text")} read. ` +
      didYouMean(query.text, entries.map(({ text }) => text));
  return { matches, target, miss: miss.trim() };
}
