// A hunk's lines as a person reads them: numbered, printable, and with the changed words marked.
import { diffWordsWithSpace } from "diff";
import { shorten } from "#base/text/strings.ts";
import { printable } from "../../../_engines/ask/printable.ts";
import type { Line } from "./model.ts";

const MAX_LINE_SHOWN = 5000;
const MAX_WORDS_CHANGED = 40;
/** Two lines that share less than this are different lines, and marking their words would be noise. */
const MIN_SHARED = 0.4;

/** `lines` are those of a unified diff, each after its sign. */
export function readableLines(hunk: { oldStart: number; newStart: number; lines: string[] }): Line[] {
  let [oldNumber, newNumber] = [hunk.oldStart, hunk.newStart];
  const lines: Line[] = [];
  for (const text of hunk.lines) {
    const sign = text[0] as Line["sign"] | "\\";
    if (sign === "\\") lines.at(-1)!.pieces[0] += NO_NEWLINE;
    else {lines.push({
        sign,
        oldNumber: sign === "+" ? undefined : oldNumber++,
        newNumber: sign === "-" ? undefined : newNumber++,
        pieces: [text.slice(1)],
      });}
  }
  const partners = partnersIn(lines);
  const texts = lines.map(({ pieces }) => pieces[0]);
  for (const [index, line] of lines.entries()) {
    line.pieces = [shown(texts[index], texts[partners.get(index)!])];
  }
  for (const [one, other] of partners) if (one < other) markWords(lines[one], lines[other]);
  return lines;
}

/** Stands for a missing line break at the end of a file. */
const NO_NEWLINE = "\n";

/** Pairs the removed lines of each run with the added lines that follow them, in order and both ways. */
function partnersIn(lines: Line[]): Map<number, number> {
  const partners = new Map<number, number>();
  for (const run of lines.map(({ sign }) => sign).join("").matchAll(/(-+)(\+*)/g)) {
    const [, { length: removed }, { length: added }] = run;
    for (let at = run.index; at < run.index + Math.min(removed, added); at++) {
      partners.set(at, at + removed).set(at + removed, at);
    }
  }
  return partners;
}

/** A line's ending is shown only where it differs from its partner's, or the two would look the same. */
function shown(text: string, partner: string = text): string {
  const endingOf = (line: string): string => line.endsWith(NO_NEWLINE) ? "∅" : line.endsWith("\r") ? "␍" : "";
  const ending = endingOf(text) === endingOf(partner) ? "" : endingOf(text);
  return printable(shorten(text.toWellFormed().replace(/[\r\n]$/, ""), MAX_LINE_SHOWN)) + ending;
}

function markWords(removed: Line, added: Line): void {
  const [before, after] = [removed.pieces[0], added.pieces[0]];
  const changes = diffWordsWithSpace(before, after, { maxEditLength: MAX_WORDS_CHANGED }) ?? [];
  const shared = changes.filter((each) => !each.added && !each.removed).map(({ value }) => value).join("");
  if (
    changes.length === 0 ||
    shared.trim().length < MIN_SHARED * Math.min(before.trim().length, after.trim().length)
  ) return;
  for (const [line, own, foreign] of [[removed, "removed", "added"], [added, "added", "removed"]] as const) {
    const pieces = [""];
    for (const change of changes.filter((each) => !each[foreign])) {
      if (change[own] === (pieces.length % 2 === 0)) pieces[pieces.length - 1] += change.value;
      else pieces.push(change.value);
    }
    line.pieces = pieces;
  }
}
