import type { Point } from "#base/values/geometry.ts";
import { type CharacterSpan, type OcrEntry, outlined, SPANS } from "../../_engines/ocr/mod.ts";

export type MatchMode = "contains" | "exact" | "starts_with";

export interface TextQuery {
  text: string;
  match_mode?: MatchMode;
  case_sensitive?: boolean;
  normalize_whitespace?: boolean;
}

export type OcrMatch = OcrEntry & { match_mode: MatchMode };

/** Text as it is compared, and for each of its units the place in the original. */
interface Folded {
  text: string;
  origins: number[];
}

function fold(original: string, query: TextQuery): Folded {
  const folded: Folded = { text: "", origins: [] };
  for (const { 0: character, index } of original.matchAll(/./gsu)) {
    // OCR cannot tell full-width punctuation from narrow, nor curly quotes from straight.
    let plain = character.normalize("NFKC").replace(/[‘’]/, "'").replace(/[“”]/, '"').replace(/[–—]/, "-");
    if (!query.case_sensitive) plain = plain.toLowerCase();
    // Nor can it be sure of a narrow space, least of all beside Chinese.
    if (query.normalize_whitespace ?? true) plain = plain.trim();
    folded.text += plain;
    folded.origins.push(...Array(plain.length).fill(index));
  }
  return folded;
}

function narrowed(entry: OcrEntry, first: number, last: number): OcrEntry {
  const span = (at: number): CharacterSpan =>
    entry[SPANS]?.[at] ?? [at / entry.text.length, (at + 1) / entry.text.length];
  const [start, end] = [span(first)[0], span(last)[1]];
  const along = (from: Point, to: Point, share: number): Point => ({
    x: from.x + (to.x - from.x) * share,
    y: from.y + (to.y - from.y) * share,
  });
  const { index, text, score, polygon: [topLeft, topRight, bottomRight, bottomLeft] } = entry;
  const upper = [start, end].map((share) => along(topLeft, topRight, share));
  const lower = [end, start].map((share) => along(bottomLeft, bottomRight, share));
  return { index, text, score, ...outlined([...upper, ...lower]) };
}

/** Every place where the text stands, in reading order. A match keeps its entry's text; its box is that of the words found. */
export function findText(entries: OcrEntry[], query: TextQuery): OcrMatch[] {
  const match_mode = query.match_mode ?? "contains";
  const wanted = fold(query.text, query).text;
  if (!wanted) return [];
  return entries.flatMap((entry) => {
    const { text, origins } = fold(entry.text, query);
    if (match_mode === "exact" && text !== wanted) return [];
    const matches: OcrMatch[] = [];
    for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
      if (match_mode !== "contains" && at > 0) break;
      matches.push({ ...narrowed(entry, origins[at], origins[at + wanted.length - 1]), match_mode });
    }
    return matches;
  });
}
