// What the client of this MCP server has seen of each file. A write that relies on more than that is refused.
// A CLI call ends before the next begins, so on the CLI nothing is noted.
import { lstat, versionStamp } from "#base/files/entries.ts";
import { digestOf } from "./content.ts";
import type { PlannedStep, Step } from "./steps.ts";

const MAX_FILES = 10_000;

/** From 1, inclusive. `last` is Infinity if the range reaches the end of the file. */
export type LineSpan = [first: number, last: number];

export const ALL_LINES: LineSpan = [1, Infinity];

/** One content of a file. The hash decides where there is one, as a new time need not mean new content. */
interface Version {
  stamp: string;
  hash?: string;
}

interface SeenFile extends Version {
  /** What was read of this version: sorted, and with gaps between. */
  spans: LineSpan[];
  /** The client has also read an older version, whose line numbers it may still use. */
  knowsOlderVersion: boolean;
  /** The lines that none of the client's own edits has moved since it last saw their numbers. */
  unmoved: LineSpan[];
}

/** By real path, the least recently read first. */
const seenFiles = new Map<string, SeenFile>();

async function versionOf(info: Deno.FileInfo, bytes?: Uint8Array): Promise<Version> {
  return { stamp: versionStamp(info), hash: bytes && (await digestOf(bytes)).hash };
}

function isSameVersion(one: Version, other: Version): boolean {
  return one.hash && other.hash ? one.hash === other.hash : one.stamp === other.stamp;
}

function merged(spans: LineSpan[]): LineSpan[] {
  const result: LineSpan[] = [];
  for (const [first, last] of spans.filter(([first, last]) => first <= last).sort(([a], [b]) => a - b)) {
    const previous = result.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else result.push([first, last]);
  }
  return result;
}

/** Notes that the client was shown these lines, or wrote them. `bytes` are all of the file, if they are at hand. */
export async function noteSeen(
  real: string,
  info: Deno.FileInfo,
  bytes: Uint8Array | undefined,
  span: LineSpan,
): Promise<void> {
  const version = await versionOf(info, bytes);
  const earlier = seenFiles.get(real);
  const same = earlier && isSameVersion(earlier, version) ? earlier : undefined;
  seenFiles.delete(real);
  seenFiles.set(real, {
    ...version,
    spans: merged([...same?.spans ?? [], span]),
    knowsOlderVersion: same?.knowsOlderVersion ?? earlier !== undefined,
    unmoved: merged([...same?.unmoved ?? [ALL_LINES], span]),
  });
  if (seenFiles.size > MAX_FILES) seenFiles.delete(seenFiles.keys().next().value!);
}

export interface Sight {
  /** What the client has read of the file as it is now. */
  spans: LineSpan[];
  /** The lines that were asked about are among those. */
  hasRead: boolean;
  /** Something else has changed the file since a read, and the client has not read those lines again. */
  isStale: boolean;
  /** The client's own edit has moved the first of those lines, so its number could be the old or the new one. */
  hasMoved: boolean;
}

/** What the client knows of these lines of an existing file. `bytes` are as for `noteSeen`. */
export async function sightOf(
  real: string,
  bytes: Uint8Array | undefined,
  [first, last]: LineSpan,
): Promise<Sight> {
  const seen = seenFiles.get(real);
  if (!seen) return { spans: [], hasRead: false, isStale: false, hasMoved: false };
  const isCurrent = isSameVersion(seen, await versionOf(Deno.statSync(real), seen.hash ? bytes : undefined));
  const spans = isCurrent ? seen.spans : [];
  const hasRead = spans.some(([from, to]) => from <= first && last <= to);
  const hasMoved = !seen.unmoved.some(([from, to]) => from <= first && first <= to);
  return { spans, hasRead, isStale: !hasRead && (!isCurrent || seen.knowsOlderVersion), hasMoved };
}

export function hasSeen(real: string): boolean {
  return seenFiles.has(real);
}

/**
 * The client knows its own changes, so what it had seen before these committed steps still counts after them.
 * `firstMoved` has the number of the first line that a step has moved, if it has moved any.
 */
export function noteOwnChanges(steps: PlannedStep[], firstMoved?: Map<Step, number>): void {
  for (const { step, seen: info } of seenFiles.size > 0 ? steps : []) {
    const path = step.op === "rename" ? step.from : step.path;
    const seen = seenFiles.get(path);
    if (!seen) continue;
    if (step.op === "rename") {
      seenFiles.delete(path);
      seenFiles.set(step.path, seen);
      continue;
    }
    const [before, after] = step.op === "put"
      ? [step.before, step.after].map((state) => state.kind === "file" ? state.hash : undefined)
      : [];
    const now = lstat(path);
    if (!now?.isFile) seenFiles.delete(path);
    else if (info && isSameVersion(seen, { stamp: versionStamp(info), hash: before })) {
      const lastKept = (firstMoved?.get(step) ?? Infinity) - 1;
      const unmoved = merged(seen.unmoved.map(([first, last]) => [first, Math.min(last, lastKept)]));
      Object.assign(seen, { stamp: versionStamp(now), hash: after, unmoved });
    }
  }
}
