// Two snapshots show all that changed while a command ran. This takes out what other records account for.
import { dirname, join } from "node:path";
import { sameDigest } from "../../transaction/content.ts";
import type { Journal } from "../../transaction/journal.ts";
import { readHead } from "../../transaction/record.ts";
import {
  ABSENT,
  type Rename,
  sameContent,
  sameState,
  type State,
  type Step,
} from "../../transaction/steps.ts";
import { namesIn } from "../../transaction/under_way.ts";
import type { Difference } from "./difference.ts";
import type { RunningCommand } from "./running.ts";
import type { Store } from "./store.ts";

/** A folder's time may be rounded down by this much. */
const TIME_STEP_MS = 2000;

export interface Attribution {
  own: Difference[];
  /** Paths on which the command's work cannot be told from that of another change. */
  mixed: string[];
  /** Another command was recorded meanwhile. */
  overlapped: boolean;
}

/** What others have recorded since the command began, oldest first. */
function recordedMeanwhile(
  { startedAt, startId, underWay }: RunningCommand,
  store: Store,
  journal: Journal,
): { steps: Step[]; byCommand: boolean }[] {
  const isMeanwhile = (id: string): boolean => id > startId || underWay.includes(id);
  const found = new Map<string, { steps: Step[]; byCommand: boolean }>();
  const read = (id: string, file: string): void => {
    const steps = readHead(file)?.body.steps;
    if (steps) found.set(id, { steps, byCommand: false });
  };
  // Records move from the first place to the second, so in this order none is missed.
  for (const id of namesIn(journal.underWay)) read(id, join(journal.underWay, id));
  for (const [id, file] of journal.filedSince(startedAt - TIME_STEP_MS, isMeanwhile)) read(id, file);
  for (const id of store.records.ids().filter(isMeanwhile)) {
    const { tree, differences } = store.records.body(id);
    if (!tree) found.set(id, { steps: differences.map((each) => ({ op: "put", ...each })), byCommand: true });
  }
  return [...found.keys()].sort().map((id) => found.get(id)!);
}

/** Whether the path was in this state before or after the step. An append knows only sizes. */
function wasIn(state: State, step: Exclude<Step, Rename>, side: "before" | "after"): boolean {
  if (step.op === "put") return sameContent(state, step[side]);
  if (state.kind !== "file") return false;
  return step.offset === 0 ? sameDigest(state, step[side]) : state.size === step.offset + step[side].size;
}

/** The differences as they would be if these renames had been made before the first snapshot. */
function afterRenames(differences: Difference[], renames: Rename[]): Difference[] {
  const byPath = new Map(differences.map((each) => [each.path, { ...each }]));
  const targets = Map.groupBy(renames.entries(), ([, { from }]) => from);
  const renamed = (path: string, earliest: number): string => {
    for (let at = path; at !== dirname(at); at = dirname(at)) {
      const [index, rename] = targets.get(at)?.find(([index]) => index >= earliest) ?? [];
      if (rename) return renamed(rename.path + path.slice(at.length), index! + 1);
    }
    return path;
  };
  for (const { path, before, after } of differences) {
    const target = byPath.get(renamed(path, 0));
    if (!target || target.path === path || before.kind === "absent" || after.kind !== "absent") continue;
    target.before = before;
    byPath.get(path)!.before = ABSENT;
  }
  return byPath.values().filter(({ before, after }) => !sameState(before, after)).toArray();
}

export function attribute(
  differences: Difference[],
  command: RunningCommand,
  store: Store,
  journal: Journal,
): Attribution {
  const others = differences.length === 0 ? [] : recordedMeanwhile(command, store, journal);
  const result: Attribution = { own: [], mixed: [], overlapped: others.some(({ byCommand }) => byCommand) };
  const all = others.flatMap(({ steps }) => steps);
  const renames = all.filter((step) => step.op === "rename");
  const edits = Map.groupBy(all.filter((step) => step.op !== "rename"), ({ path }) => path);
  for (const difference of renames.length > 0 ? afterRenames(differences, renames) : differences) {
    const { path, before, after } = difference;
    const onPath = edits.get(path) ?? [];
    // An edit whose result the first snapshot already has makes no difference between the two.
    const steps = onPath.slice(onPath.findLastIndex((step) => wasIn(before, step, "after")) + 1);
    const [first, last] = [steps[0], steps.at(-1)];
    if (!last) {
      result.own.push(difference);
    } else if (wasIn(after, last, "after") && wasIn(before, first, "before")) {
      continue;
    } else if (wasIn(after, last, "after") && first.op === "put") {
      // The command came first, so its work ends at what the edit found.
      result.own.push({ path, before, after: first.before });
    } else if (wasIn(before, first, "before") && last.op === "put" && isRestorable(last.after, store)) {
      result.own.push({ path, before: last.after, after });
    } else {
      result.own.push(difference);
      result.mixed.push(path);
    }
  }
  return result;
}

function isRestorable(state: State, { pack }: Store): boolean {
  return state.kind !== "file" || pack.has(state.hash);
}
