// Shortens the long output of a build or a test run to what went wrong. It picks whole lines, most telling first,
// until the room is used, and prints them in their order with a count for each gap.
import { counted, replySize, shorten } from "#base/text/strings.ts";
import { COMMON_FROM, hasWords, isAlarm, type Line } from "./lines.ts";
import { findFailures, linesOf, type Report } from "./reports.ts";
import { isComparison, isDifference, isForeignFrame, isLocated } from "./vocabulary.ts";

/** With the rest of the reply, five failures stay under 4 KB. */
const ROOM = {
  forFive: 3300,
  forEachMore: 300,
  most: 7400,
  forOne: 1700,
  forSurroundings: 500,
  forSamples: 250,
};
const MAX_LINE_CHARS = 240;
const GAP_BYTES = 8;
const FOLD_BYTES = 90;
/** A shorter gap is marked, but not described. */
const FOLDED_LINES = 20;
const MAX_DESCRIBED_FOLDS = 3;
const LINES = { ofSummary: 8, ofEnd: 3, ofMessage: 10, ofTwins: 4, ofEachEnd: 200 };

export interface Digest {
  text: string;
  total_lines: number;
  shown_lines: number;
  /** Distinct ones. */
  failures: number;
  failures_left_out: number;
  /** Error messages that belong to none of the failures. */
  other_errors_left_out: number;
}

/** `folder` is dropped from the paths below it. `maxBytes` is the most that the reply can spare. */
export function digestOf(lines: Line[], folder: string, maxBytes: number): Digest {
  const { failures, others, bare, repeats, warnings } = findFailures(lines);
  const wanted = Math.min(ROOM.most, ROOM.forFive + ROOM.forEachMore * Math.max(0, failures.length - 5));
  const picks = new Picks(Math.min(wanted, maxBytes) - FOLD_BYTES * MAX_DESCRIBED_FOLDS, folder);
  const reported = new Set(
    [...failures, ...others, ...repeats, ...failures.length > 0 ? warnings : []].flatMap(linesOf),
  );
  const plain = lines.filter((line) => !line.count && hasWords(line) && !reported.has(line));
  picks.addWithin(
    ROOM.forSurroundings,
    plain.filter(({ kind }) => kind === "summary").slice(-LINES.ofSummary).reverse(),
  );
  const end = lines.filter(hasWords).slice(-LINES.ofEnd).filter((line) => !reported.has(line));
  picks.addWithin(ROOM.forSurroundings, end.reverse());

  const ranked = failures.slice(0, ROOM.most / GAP_BYTES).map(rank);
  // When they cannot all be shown, the first few are worth more than the names of a few more.
  const allFit = picks.costOf(ranked.flatMap(({ essential }) => essential)) <= picks.room;
  const keptBack = allFit || failures.length <= 5 ? 0 : picks.room / 5;
  if (!allFit && failures.length <= 5) picks.narrowTo(ranked.flatMap(({ essential }) => essential).length);
  const shown = ranked.filter(({ essential }) => picks.addAll(essential, keptBack));
  const share = Math.min(ROOM.forOne, picks.room / (allFit ? shown.length : 3));
  const spent = shown.map(({ telling }) => picks.addWithin(share * 0.8, telling));
  picks.addWithin(ROOM.forSamples, bare.map(({ head }) => head));
  const othersShown = others.filter((report, at) => at < 3 && picks.addAll(rank(report).essential));
  shown.forEach(({ telling, rest }, at) => picks.addWithin(share - spent[at], [...telling, ...rest]));

  // What no word marks may still be the cause, so each rare kind of line gets a sample.
  const common = commonShapes(lines);
  const isUnusual = ({ kind, shape, text }: Line): boolean =>
    failures.length > 0
      ? kind === "other" && !common.has(shape) && !isLocated(text) && !isForeignFrame(text)
      : kind !== "routine" && kind !== "start";
  const samples = Map.groupBy(plain.filter(isUnusual), (line) => common.has(line.shape) ? line.shape : line);
  const lastFirst = [...samples.values()].map(([first]) => first).reverse();
  picks.addWithin(failures.length > 0 ? ROOM.forSamples : picks.room, lastFirst);
  return {
    text: picks.print(lines, [...failures, ...others]),
    total_lines: sizeOf(lines),
    shown_lines: picks.count,
    failures: failures.length,
    failures_left_out: failures.length - shown.length,
    other_errors_left_out: others.length - othersShown.length,
  };
}

/** A report's lines in three ranks: its name, place and message; what explains those; and the rest. */
function rank(report: Report): Record<"essential" | "telling" | "rest", Line[]> {
  const { head, title, twins } = report;
  const body = report.body
    .filter((line) => hasWords(line) && (isAlarm(line) || !isForeignFrame(line.text)))
    .filter((_, at, all) => at < LINES.ofEachEnd || at >= all.length - LINES.ofEachEnd);
  const places = [head, ...body, ...report.lead ? [report.lead] : []].filter(({ text }) => isLocated(text));
  const speaksForItself = head.kind === "remark" || head.kind === "exception" ||
    (head.kind === "error" && !report.isVerdict && !/^Traceback|:$/.test(head.text));
  const message = body.findLast(({ kind }) => kind === "exception" && head.text.startsWith("Traceback")) ??
    body.find((line) =>
      (isAlarm(line) && !line.text.startsWith("Traceback")) || /^(E |\s*(error|message): )/.test(line.text)
    ) ?? body.find((line) => !places.includes(line));
  const at = speaksForItself || !message ? -1 : body.indexOf(message);
  const messageLines = at < 0 ? [] : body.slice(at, at + 3);
  const end = messageLines.findIndex(({ text }) => !/[:|>-]$/.test(text));
  const following = body.slice(at + 1, at + 1 + LINES.ofMessage);
  const essential = [
    ...title ? [title] : [],
    head,
    ...end < 0 ? messageLines : messageLines.slice(0, end + 1),
    ...end === 0 ? [] : following.filter(({ text }) => isDifference(text)).slice(0, 2),
    ...places.slice(0, 1),
    ...speaksForItself && head.kind !== "exception" ? [] : places.slice(-1),
    ...twins.slice(0, LINES.ofTwins).map((twin) => twin.title ?? twin.head),
  ];
  const telling = [
    // A label that ends in a colon has its value on the next line.
    ...following.filter(({ text }, index) => isComparison(text) || following[index - 1]?.text.endsWith(":")),
    ...body.filter((line) => isAlarm(line) || isComparison(line.text)),
    ...places,
    ...following,
  ];
  return { essential: [...new Set(essential)], telling, rest: body };
}

const sizeOf = (lines: Line[]): number => lines.reduce((sum, { count = 1 }) => sum + count, 0);

function commonShapes(lines: Line[]): Set<string> {
  const groups = [...Map.groupBy(lines, ({ shape }) => shape)];
  return new Set(groups.filter(([, group]) => sizeOf(group) >= COMMON_FROM).map(([shape]) => shape));
}

/** The lines that are to be shown, and the room that is left. */
class Picks {
  readonly #picked = new Map<Line, string>();
  #maxChars = MAX_LINE_CHARS;

  constructor(public room: number, private readonly folder: string) {}

  get count(): number {
    return this.#picked.size;
  }

  costOf(lines: Line[]): number {
    return lines.reduce(
      (sum, line) => sum + (this.#picked.has(line) ? 0 : replySize(this.#spell(line)) + GAP_BYTES),
      0,
    );
  }

  /** Cuts lines shorter from now on, so that this many fit even in three bytes to a character. */
  narrowTo(count: number): void {
    this.#maxChars = Math.max(30, Math.floor((this.room / count - GAP_BYTES) / 1.5));
  }

  /** Adds all or none. */
  addAll(lines: Line[], keptBack = 0): boolean {
    const cost = this.costOf(lines);
    if (cost > this.room - keptBack) return false;
    this.room -= cost;
    for (const line of lines) if (!this.#picked.has(line)) this.#picked.set(line, this.#spell(line));
    return true;
  }

  /** Adds the leading lines that fit into `bytes`, and returns what they took. */
  addWithin(bytes: number, lines: Line[]): number {
    const before = this.room;
    lines.every((line) => this.addAll([line], Math.max(0, before - bytes)));
    return before - this.room;
  }

  print(lines: Line[], failures: Report[]): string {
    const twinCounts = new Map(failures.map(({ head, twins }) => [head, twins.length]));
    const described = new Set<string>();
    const printed: string[] = [];
    let gap: Line[] = [];
    for (const line of [...lines, undefined]) {
      if (line && !this.#picked.has(line)) {
        gap.push(line);
        continue;
      }
      if (gap.some(hasWords)) printed.push(describeGap(gap, described));
      gap = [];
      const twins = line && twinCounts.get(line);
      if (line) printed.push(this.#picked.get(line) + (twins ? ` [and ${twins} more with this error]` : ""));
    }
    return printed.map((text) => `${text}\n`).join("");
  }

  #spell({ text }: Line): string {
    const inFolder = this.folder.length > 1
      ? text.replaceAll(`file://${this.folder}`, "").replaceAll(this.folder, "")
      : text;
    return shorten(
      inFolder.replace(/([_=⎯─-])\1{5,}/g, "$1$1$1").replace(/ {8,}(?=\[)/, " "),
      this.#maxChars,
    );
  }
}

/** The first gap that is mostly of one shape gets an example of it. */
function describeGap(gap: Line[], described: Set<string>): string {
  const size = sizeOf(gap);
  if (size < FOLDED_LINES) return "[...]";
  const weight = (group: Line[]): number => sizeOf(group) * (group[0].kind === "routine" ? 3 : 1);
  const [similar] = [
    ...Map.groupBy(gap.filter((line) => hasWords(line) && line.shape), ({ shape }) => shape).values(),
  ]
    .sort((a, b) => weight(b) - weight(a));
  const isNew = similar && weight(similar) > size / 3 && !described.has(similar[0].shape);
  if (!isNew || described.size === MAX_DESCRIBED_FOLDS) return `[... ${size} lines]`;
  described.add(similar[0].shape);
  return `[... ${counted(size, "line")}, ${sizeOf(similar)} like: ${shorten(similar[0].text.trim(), 50)}]`;
}
