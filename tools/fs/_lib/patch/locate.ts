import { ToolError } from "#base/errors.ts";
import type { Pacer } from "#base/async/waiting.ts";
import { foldLookAlikes } from "../../../../policy/look_alike.ts";
import { describeNearest, type Lines } from "../../../_engines/text/mod.ts";
import { LineRuns } from "./line_runs.ts";
import type { FilePatch, Hunk } from "./model.ts";

const MAX_PLACES_NAMED = 10;

/** Ways to compare lines, from strict to lenient. The first that finds anything decides. */
const PASSES: { normalise(line: string): string; ignores?: string }[] = [
  { normalise: (line) => line },
  { normalise: (line) => line.trimEnd(), ignores: "white space at the ends of lines" },
  { normalise: (line) => line.trim(), ignores: "indentation" },
  {
    normalise: (line) => foldLookAlikes(line).trim(),
    ignores: "outer white space and look-alike characters",
  },
];

export interface Place {
  /** Of the hunk's first old line. */
  index: number;
  /** What had to be ignored to find it there. */
  ignores?: string;
}

/** Where a run of lines occurs. Each is found on demand, as a repetitive file has too many to list for each hunk. */
interface Occurrences {
  ignores?: string;
  /** The first at or after this index. */
  from(index: number): number | undefined;
  /** The one or two that are nearest to this index. */
  nearest(index: number): number[];
}

export function oldLinesOf(hunk: Hunk): string[] {
  return hunk.lines.filter(({ sign }) => sign !== "+").map(({ text }) => text.replace(/\r$/, ""));
}

/** Finds where each hunk of one file belongs. */
export class Locator {
  readonly #runsByPass: LineRuns[];
  readonly #taken: Uint8Array;
  #cursor = 0;
  #lastPlace = 0;
  /** How far the last hunk was from its stated line. The next is likely as far from its own. */
  #drift = 0;

  constructor(
    private readonly lines: Lines,
    private readonly file: FilePatch,
    private readonly shown: string,
    pacer: Pacer,
  ) {
    this.#taken = new Uint8Array(lines.length);
    const runs = file.hunks.flatMap((hunk) => [oldLinesOf(hunk), ...hunk.anchors.map((anchor) => [anchor])]);
    // In a diff, a CR that ends the file looks like half of a CRLF.
    const lineAt = (index: number): string =>
      lines.endingOf(index) ? lines.at(index)! : lines.at(index)!.replace(/\r$/, "");
    this.#runsByPass = PASSES.map(({ normalise }) =>
      new LineRuns(lineAt, lines.length, runs, normalise, pacer)
    );
  }

  /** Throws unless there is exactly one good answer. */
  async place(hunk: Hunk, number: number): Promise<Place> {
    const label = `Hunk ${number} of ${this.shown}`;
    const old = oldLinesOf(hunk);
    const startFrom = await this.#afterAnchors(hunk, label);
    const { places, ignores } = old.length === 0
      ? { places: this.#insertionPlaces(hunk, startFrom), ignores: undefined }
      : await this.#matches(hunk, old, startFrom);
    if (places.length === 0) {
      const next = await this.#find(old, 0, () => true)
        ? "Its lines are in the file, but not after its anchor and the hunks before it, or not at the end. Put the hunks in file order, without overlap."
        : describeNearest(this.lines, old, true);
      throw new ToolError("no_match", `${label} does not match, so nothing was changed.`, next);
    }
    if (places.length > 1) {
      const named = places.slice(0, MAX_PLACES_NAMED).map((index) => index + 1).join(", ") +
        (places.length > MAX_PLACES_NAMED ? " and more" : "");
      const next = "Nothing was changed. Add context lines, an @@ anchor or a line number.";
      throw new ToolError("conflict", `${label} fits several places: lines ${named}.`, next);
    }
    const index = this.#lastPlace = places[0];
    this.#taken.fill(1, index, index + old.length);
    if (this.file.isOrdered && (old.length > 0 || hunk.anchors.length > 0)) this.#cursor = index + old.length;
    if (hunk.statedIndex !== undefined) this.#drift = index - hunk.statedIndex;
    return { index, ignores };
  }

  /** The search may start after each line that fits the last anchor. This gives the first such start from an index on. */
  async #afterAnchors({ anchors }: Hunk, label: string): Promise<Occurrences["from"]> {
    const only = (start: number): Occurrences["from"] => (index) => index <= start ? start : undefined;
    let startFrom = only(this.#cursor);
    for (const anchor of anchors) {
      const first = startFrom(0)!;
      const found = await this.#find([anchor], first, () => true);
      if (found) startFrom = (index) => offsetBy(found.from(index - 1), 1);
      // A second chunk in the same function repeats an anchor that the first has already passed.
      else if (await this.#find([anchor], 0, () => true)) startFrom = only(first);
      else {
        const cause = `${label}: no line is its anchor ${JSON.stringify(anchor)}.`;
        throw new ToolError("no_match", cause, describeNearest(this.lines, [anchor]));
      }
    }
    return startFrom;
  }

  #insertionPlaces({ anchors, statedIndex, isAtEnd }: Hunk, startFrom: Occurrences["from"]): number[] {
    if (isAtEnd || (anchors.length === 0 && statedIndex === undefined)) return [this.lines.length];
    if (statedIndex === undefined) return listed(startFrom, MAX_PLACES_NAMED + 1);
    return [Math.max(0, Math.min(statedIndex + this.#drift, this.lines.length))];
  }

  async #matches(
    hunk: Hunk,
    old: string[],
    startFrom: Occurrences["from"],
  ): Promise<{ places: number[]; ignores?: string }> {
    const endsFile = hunk.isAtEnd || hunk.lines.some((line) => line.isUnterminated);
    const isFree = (index: number): boolean =>
      (!endsFile || index + old.length === this.lines.length) &&
      !this.#taken.subarray(index, index + old.length).includes(1);
    const first = startFrom(0)!;
    const stated = offsetBy(hunk.statedIndex, this.#drift);
    const hasAnchor = hunk.anchors.length > 0;
    // A diff that fits as it is needs no search.
    if (!hasAnchor && stated! >= first && this.#runsByPass[0].isAt(old, stated!) && isFree(stated!)) {
      return { places: [stated!] };
    }
    const below = await this.#find(old, first, isFree);
    // Models often repeat the anchor as the first line of context.
    const found = below ??
      (hasAnchor &&
        await this.#find(old, first - 1, (index) => startFrom(index + 1) === index + 1 && isFree(index)));
    if (!found) return { places: [] };
    const { ignores } = found;
    const firstBelowEachAnchor = (index: number): number | undefined =>
      found.from(startFrom(index) ?? Infinity);
    const from = hasAnchor && below ? firstBelowEachAnchor : found.from;
    if (stated === undefined) return { places: listed(from, MAX_PLACES_NAMED + 1), ignores };
    if (from === found.from) return { places: found.nearest(stated), ignores };
    return { places: outwardFrom(listed(from, Infinity), stated, () => true), ignores };
  }

  /** By the strictest pass that finds any, the accepted occurrences from index `least` on. */
  async #find(
    run: string[],
    least: number,
    accepts: (index: number) => boolean,
  ): Promise<Occurrences | undefined> {
    for (const [pass, runs] of this.#runsByPass.entries()) {
      const candidates = await runs.candidates(run);
      const holds = (index: number): boolean => index >= least && accepts(index) && runs.isAt(run, index);
      const from = (index: number): number | undefined => {
        let at = firstAtLeast(candidates, Math.max(index, least));
        while (at < candidates.length && !holds(candidates[at])) at++;
        return candidates[at];
      };
      const nearest = (index: number): number[] => outwardFrom(candidates, index, holds);
      // Earlier hunks have taken the places before the last one, so a search from the top would be quadratic.
      if (nearest(Math.max(least, this.#lastPlace)).length > 0) {
        return { ignores: PASSES[pass].ignores, from, nearest };
      }
    }
  }
}

function offsetBy(index: number | undefined, offset: number): number | undefined {
  return index === undefined ? undefined : index + offset;
}

function listed(from: Occurrences["from"], most: number): number[] {
  const places: number[] = [];
  for (let index = from(0); index !== undefined && places.length < most; index = from(index + 1)) {
    places.push(index);
  }
  return places;
}

/** The position in a rising list of the first number that is at least `least`. */
function firstAtLeast(rising: number[], least: number): number {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = low + high >> 1;
    if (rising[middle] < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The one or two numbers of a rising list that hold and are nearest to the target. */
function outwardFrom(rising: number[], target: number, holds: (index: number) => boolean): number[] {
  let above = firstAtLeast(rising, target);
  let below = above - 1;
  while (below >= 0 || above < rising.length) {
    const [down, up] = [target - (rising[below] ?? -Infinity), (rising[above] ?? Infinity) - target];
    const found = [...down <= up ? [rising[below--]] : [], ...up <= down ? [rising[above++]] : []].filter(
      holds,
    );
    if (found.length > 0) return found;
  }
  return [];
}
