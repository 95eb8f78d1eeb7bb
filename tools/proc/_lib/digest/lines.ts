// Reads output of any length in bounded memory. Only lines near something that matters, and lines of a rare shape,
// are kept one by one.
import { shorten } from "#base/text/strings.ts";
import { isLocated, type Kind, kindOf, shapeOf } from "./vocabulary.ts";

const KEPT_BEFORE = 60;
const KEPT_AFTER = 100;
/** Past this many kept lines, a kind no longer keeps any. So a flood of warnings leaves room for the errors. */
const MAX_KEPT = { lesser: 20_000, error: 35_000, verdict: 50_000 };
const MAX_SHAPES = 50;
const MAX_LINE_CHARS = 1000;
/** A shape is rare while it has fewer lines than this. */
export const COMMON_FROM = 10;
const MAX_COUNTED_SHAPES = 1000;

export interface Line {
  text: string;
  kind: Kind;
  shape: string;
  /** Present if it stands for this many lines of its shape, which were not kept. */
  count?: number;
}

export const isAlarm = ({ kind }: Pick<Line, "kind">): boolean => kind === "error" || kind === "exception";
export const hasWords = ({ text }: Line): boolean => /[\p{L}\p{N}]/u.test(text);

export class LineReader {
  /** There was too much of note to keep it all, so later failures go uncounted. */
  isPartial = false;
  readonly #kept: Line[] = [];
  readonly #passedOver = new Map<string, Line>();
  readonly #shapeCounts = new Map<string, number>();
  #recent: Line[] = [];
  #stillToKeep = KEPT_AFTER;

  add(whole: string): void {
    const text = whole.length > MAX_LINE_CHARS ? shorten(whole, MAX_LINE_CHARS) : whole.trimEnd();
    const kind = kindOf(whole);
    const line = { text, kind, shape: `${kind} ${shapeOf(text)}` };
    const matters = kind === "other" ? isLocated(text) : kind !== "routine" && kind !== "start";
    const rank = kind === "verdict" ? kind : isAlarm(line) ? "error" : "lesser";
    if (matters && this.#kept.length < MAX_KEPT[rank]) {
      this.#keepRecent();
      this.#stillToKeep = KEPT_AFTER;
    } else if (rank !== "lesser") this.isPartial = true;
    if (kind === "other" && this.#stillToKeep <= 0 && this.#isRare(line)) {
      this.#keepRecent();
      this.#stillToKeep = 1;
    }
    if (this.#stillToKeep-- > 0) this.#kept.push(line);
    else if (this.#recent.push(line) > KEPT_BEFORE) this.#passOver(this.#recent.shift()!);
  }

  finish(): Line[] {
    this.#keepRecent();
    return this.#kept;
  }

  #isRare({ shape }: Line): boolean {
    const count = this.#shapeCounts.get(shape) ?? 0;
    const canCount = count > 0 || this.#shapeCounts.size < MAX_COUNTED_SHAPES;
    if (!canCount || count === COMMON_FROM || this.#kept.length >= MAX_KEPT.lesser) return false;
    this.#shapeCounts.set(shape, count + 1);
    return true;
  }

  #keepRecent(): void {
    this.#kept.push(...this.#passedOver.values(), ...this.#recent);
    this.#passedOver.clear();
    this.#recent = [];
  }

  #passOver(line: Line): void {
    const shape = this.#passedOver.has(line.shape) || this.#passedOver.size < MAX_SHAPES ? line.shape : "";
    if (!this.#passedOver.has(shape)) this.#passedOver.set(shape, { ...line, shape, count: 0 });
    this.#passedOver.get(shape)!.count!++;
  }
}
