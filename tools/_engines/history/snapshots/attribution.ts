// Two snapshots show all that changed while a command ran. This takes out what other records account for, by
// replaying them on the first snapshot: whatever then still differs from the second is the command's own.
import { join, sep } from "node:path";
import { namesIn } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import { bytesOf } from "../../transaction/mod.ts";
import {
  ABSENT,
  type FileState,
  Journal,
  MAX_INLINE_FILE,
  readHead,
  type Rename,
  sameContent,
  sameState,
  type State,
  type Step,
} from "../../transaction/internals.ts";
import { findInJournal } from "../journal/read.ts";
import type { OpenCommand } from "./open_commands.ts";
import type { Comparison, Difference } from "./records.ts";
import type { Store } from "./store.ts";

export interface Attribution extends Comparison {
  /** Paths on which the command's work cannot be told from that of an edit. */
  mixed: string[];
  /** Another command was recorded meanwhile, and what both saw is in both records. */
  isShared: boolean;
}

/** An append records no content, so its result can be matched only by size. */
const UNKNOWN = "unknown";

function matches(expected: State, actual: State): boolean {
  if (expected.kind !== "file" || expected.hash !== UNKNOWN) return sameContent(expected, actual);
  return actual.kind === "file" && actual.size === expected.size;
}

/** Puts each folder directly before what it holds. */
export function byPlace(a: { path: string }, b: { path: string }): number {
  return a.path.replaceAll(sep, "\0") < b.path.replaceAll(sep, "\0") ? -1 : 1;
}

/** The steps that others have recorded since the command began, oldest first, and the journal's files among them. */
function recordedMeanwhile(command: OpenCommand, store: Store, journal: Journal) {
  const isMeanwhile = (id: string): boolean => id > command.startId || command.underWay.includes(id);
  const found = new Map<string, Step[]>();
  const files: string[] = [];
  // Records move from the first place to the second, so in this order none is missed.
  const underWay = namesIn(journal.underWay).map((id) => ({ id, file: join(journal.underWay, id) }));
  for (
    const { id, file } of [
      ...underWay,
      ...journal.recordsSince(command.startedAt).filter(({ id }) => isMeanwhile(id)),
    ]
  ) {
    const steps = readHead(file)?.body.steps;
    if (steps) found.set(id, steps);
    files.push(file);
  }
  let isShared = false;
  for (const id of store.records.ids().filter(isMeanwhile)) {
    const { kind, mayHoldOthers } = store.records.summary(id);
    if (kind === "checkpoint" || mayHoldOthers) continue;
    // Of two commands that overlap, either may have made a change. One that runs for long leaves it to the other.
    if (kind === "command" && !command.isBackground && !command.isSettled) {
      isShared = true;
      continue;
    }
    const { differences, repositories = [] } = store.records.body(id);
    found.set(id, [
      ...differences.map((each): Step => ({ op: "put", ...each })),
      ...repositories.map(({ path }): Step => ({ op: "refs", path, refs: [] })),
    ]);
  }
  return { steps: [...found.keys()].sort().flatMap((id) => found.get(id)!), files, isShared };
}

/** Call it under the store's lock, as it may store contents. */
export async function attribute(
  found: Comparison & { now: string },
  command: OpenCommand,
  store: Store,
  stateDir: string,
): Promise<Attribution> {
  if (found.differences.length + found.repositories.length === 0) {
    return { ...found, mixed: [], isShared: false };
  }
  const journal = new Journal(stateDir);
  const { steps, files, isShared } = recordedMeanwhile(command, store, journal);
  if (steps.length === 0) return { ...found, mixed: [], isShared };

  const { listings, contents } = store;
  const [first, second] = [command.before, found.now].map((hash) => listings.read(hash));
  const known = new Map(found.differences.map((each) => [each.path, each]));
  const original = (path: string): State | undefined =>
    known.get(path)?.before ?? listings.stateAt(first, path);
  /** What each path would hold if only the others had acted. */
  const expected = new Map<string, State>();
  const stateOf = (path: string): State | undefined => expected.get(path) ?? original(path);
  /** What the command had done to a path before an edit came. */
  const early = new Map<string, Difference>();

  function replayRename({ from, path: to }: Rename): void {
    // The first snapshot may already have it, if it was under way then.
    if (stateOf(from)?.kind === "absent" && stateOf(to)?.kind !== "absent") return;
    const below = (top: string): string[] =>
      [...new Set([top, ...known.keys(), ...expected.keys()])].filter((path) => isWithin(path, top));
    const moved = below(from).map((path) => [to + path.slice(from.length), stateOf(path)] as const);
    for (const path of [...below(from), ...below(to)]) expected.set(path, ABSENT);
    for (const [path, state] of moved) expected.set(path, state ?? listings.stateAt(second, path) ?? ABSENT);
  }

  for (const step of steps) {
    if (step.op === "rename") replayRename(step);
    const now = stateOf(step.path);
    if (step.op === "rename" || step.op === "refs" || !now) continue;
    const sideOf = (side: "before" | "after"): State =>
      step.op === "put" ? step[side] : {
        ...now as FileState,
        kind: "file",
        size: step.offset + step[side].size,
        hash: step.offset === 0 ? step[side].hash : UNKNOWN,
      };
    const [before, after] = [sideOf("before"), sideOf("after")];
    if (!matches(before, now) && !matches(now, before) && !matches(after, now)) {
      early.set(step.path, { path: step.path, before: early.get(step.path)?.before ?? now, after: before });
    }
    expected.set(step.path, after);
  }

  /** An edit's bytes are in the journal, and the command's record must not depend on that. */
  async function isStored(state: State): Promise<boolean> {
    if (state.kind !== "file" || await contents.has(state)) return true;
    const content = state.size <= MAX_INLINE_FILE ? await findInJournal(files, state, journal) : undefined;
    if (content) contents.pack.add(await bytesOf(content));
    return content !== undefined;
  }

  const result: Attribution = { ...found, differences: [], mixed: [], isShared };
  for (const path of new Set([...known.keys(), ...expected.keys()])) {
    const [before, after] = [original(path), known.get(path)?.after ?? listings.stateAt(second, path)];
    if (!before || !after) continue;
    const left = expected.get(path);
    const late = left && !matches(left, after) ? { path, before: left, after } : undefined;
    const pieces = left ? [early.get(path), late].filter((each) => each !== undefined) : [known.get(path)!];
    if (pieces.length === 0) continue;
    const [piece] = pieces;
    const isWhole = !left ||
      (pieces.length === 1 && await isStored(piece.before) && (late || await isStored(piece.after)));
    if (isWhole) result.differences.push(piece);
    else if (!sameState(before, after)) {
      result.differences.push({ path, before, after });
      result.mixed.push(path);
    }
  }
  contents.flush();
  result.differences.sort(byPlace);
  const own = new Set(result.differences.map(({ path }) => path));
  result.onlyCopies = found.onlyCopies.filter((path) => own.has(path));
  // An undo that ran meanwhile accounts for what changed in git.
  result.repositories = found.repositories.filter(({ path }) =>
    !steps.some((step) => isWithin(step.path, path))
  );
  return result;
}
