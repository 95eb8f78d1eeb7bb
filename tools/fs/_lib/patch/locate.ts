import { ToolError } from "../../../../policy/_base/errors.ts";
import { describeNearest } from "../../../_engines/text/nearest.ts";
import type { Hunk } from "./model.ts";

const MAX_PLACES_NAMED = 10;

function folded(line: string): string {
  return line.trim()
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g, " ");
}

/** Ways to compare lines, from strict to lenient. The first that finds anything decides. */
const PASSES: ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  folded,
];

export function oldLinesOf(hunk: Hunk): string[] {
  return hunk.lines.filter(({ sign }) => sign !== "+").map(({ text }) => text.replace(/\r$/, ""));
}

/** Finds where each hunk of one file belongs. */
export class Locator {
  /** By pass, the file's lines as it sees them and where each one occurs. */
  readonly #views: { lines: string[]; places: Map<string, number[]> }[] = [];
  readonly #taken: Uint8Array;
  #cursor = 0;
  /** How far the last hunk was from its stated line. The next is likely as far from its own. */
  #drift = 0;

  /** `lines` have no endings. */
  constructor(
    private readonly lines: string[],
    private readonly shown: string,
    private readonly isOrdered: boolean,
  ) {
    this.#taken = new Uint8Array(lines.length);
  }

  /** The index of the hunk's first old line. Throws unless there is exactly one good answer. */
  place(hunk: Hunk, number: number): number {
    const label = `Hunk ${number} of ${this.shown}`;
    const old = oldLinesOf(hunk);
    const starts = this.#afterAnchors(hunk, label);
    const places = old.length === 0 ? this.#insertionPlaces(hunk, starts) : this.#matches(hunk, old, starts);
    if (places.length === 0) {
      const isElsewhere = this.#find(old, () => true).length > 0;
      const next = isElsewhere
        ? "Its lines are in the file, but not after its anchor and the hunks before it, or not at the end. Put the hunks in file order, without overlap."
        : describeNearest(this.lines, old);
      throw new ToolError("no_match", `${label} does not match, so nothing was changed.`, next);
    }
    const best = hunk.statedIndex === undefined ? places : nearest(places, hunk.statedIndex + this.#drift);
    if (best.length > 1) {
      const named = best.slice(0, MAX_PLACES_NAMED).map((index) => index + 1).join(", ") +
        (best.length > MAX_PLACES_NAMED ? " and more" : "");
      const next = "Nothing was changed. Add context lines, an @@ anchor or a line number.";
      throw new ToolError("conflict", `${label} fits several places: lines ${named}.`, next);
    }
    const [index] = best;
    this.#taken.fill(1, index, index + old.length);
    if (this.isOrdered && (old.length > 0 || hunk.anchors.length > 0)) this.#cursor = index + old.length;
    if (hunk.statedIndex !== undefined) this.#drift = index - hunk.statedIndex;
    return index;
  }

  /** Where the search may start: after each line that fits the last anchor. */
  #afterAnchors({ anchors }: Hunk, label: string): number[] {
    let starts = [this.#cursor];
    for (const anchor of anchors) {
      const [from] = starts;
      starts = this.#find([anchor], (index) => index >= from).map((index) => index + 1);
      // A second chunk in the same function repeats an anchor that the first has already passed.
      if (starts.length === 0 && this.#find([anchor], (index) => index < from).length > 0) starts = [from];
      if (starts.length === 0) {
        throw new ToolError(
          "no_match",
          `${label}: no line is its anchor ${JSON.stringify(anchor)}.`,
          describeNearest(this.lines, [anchor]),
        );
      }
    }
    return starts;
  }

  #insertionPlaces({ anchors, statedIndex, isAtEnd }: Hunk, starts: number[]): number[] {
    if (isAtEnd || (anchors.length === 0 && statedIndex === undefined)) return [this.lines.length];
    return statedIndex === undefined
      ? starts
      : [Math.max(0, Math.min(statedIndex + this.#drift, this.lines.length))];
  }

  #matches(hunk: Hunk, old: string[], starts: number[]): number[] {
    const endsFile = hunk.isAtEnd || hunk.lines.some((line) => line.isUnterminated);
    const isFree = (index: number): boolean =>
      !this.#taken.subarray(index, index + old.length).includes(1) &&
      (!endsFile || index + old.length === this.lines.length);
    const found = this.#find(old, (index) => index >= starts[0] && isFree(index));
    if (hunk.anchors.length === 0) return found;
    // Models often repeat the anchor as the first line of context.
    if (found.length === 0) return this.#find(old, (index) => starts.includes(index + 1) && isFree(index));
    return [...new Set(starts.flatMap((start) => found.find((index) => index >= start) ?? []))];
  }

  #find(wanted: string[], accepts: (index: number) => boolean): number[] {
    for (const [pass, normalise] of PASSES.entries()) {
      const { lines, places } = this.#views[pass] ??= viewOf(this.lines.map(normalise));
      const sought = wanted.map(normalise);
      // Starting from the rarest line keeps many hunks in a long file from taking quadratic time.
      const counts = sought.map((line) => places.get(line)?.length ?? 0);
      const rarest = counts.reduce((best, count, index) => count < counts[best] ? index : best, 0);
      const found = (places.get(sought[rarest]) ?? []).map((index) => index - rarest)
        .filter((index) =>
          index >= 0 && accepts(index) && sought.every((line, offset) => lines[index + offset] === line)
        );
      if (found.length > 0) return found;
    }
    return [];
  }
}

function viewOf(lines: string[]): { lines: string[]; places: Map<string, number[]> } {
  return { lines, places: Map.groupBy(lines.keys(), (index) => lines[index]) };
}

function nearest(places: number[], target: number): number[] {
  const least = places.reduce((best, index) => Math.min(best, Math.abs(index - target)), Infinity);
  return places.filter((index) => Math.abs(index - target) === least);
}
