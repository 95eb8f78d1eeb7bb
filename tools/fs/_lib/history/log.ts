// The history as a list for people and models: changes under the prompts of their turns.
import { counted } from "#base/text/strings.ts";
import type { Context, View } from "../../../tool.ts";
import {
  type Change,
  countLines,
  filesOf,
  hunksOf,
  isUndo,
  withRenames,
} from "../../../_engines/history/mod.ts";
import { listPaths } from "../../../_engines/text/mod.ts";

/** Counting lines means reading both versions of each file, so a larger change is listed without counts. */
const MAX_COUNTED = { files: 200, bytes: 4 * 1024 * 1024 };

/** The keys of a change in the result. */
export interface LogRow {
  change_id: string;
  /** ISO 8601, in UTC. */
  time: string;
  kind: Change["kind"];
  tool: string;
  label?: string;
  interrupted?: boolean;
  /** "cli", or the client's name. Releases before 2.0 did not record it. */
  by?: string;
  reason?: string;
  turn_id?: string;
  prompt?: string;
  paths: string[];
  path_count: number;
  added?: number;
  removed?: number;
  git_changes?: string[];
  shared?: boolean;
  undoes: string | null;
  /** Set if an undo took back several changes. */
  undoes_count?: number;
  returns_to?: string;
  undone: boolean;
  undone_by: string | null;
  partly_undone?: boolean;
}

async function countsOf(
  change: Change,
  ctx: Context,
): Promise<{ added: number; removed: number } | undefined> {
  if (change.kind === "checkpoint" || change.path_count > MAX_COUNTED.files) return undefined;
  const files = filesOf([change.read()]).filter(({ path }) => !ctx.paths.isDenied(path));
  if (
    files.reduce((sum, { before, after }) => sum + (before?.size ?? 0) + (after?.size ?? 0), 0) >
      MAX_COUNTED.bytes
  ) return undefined;
  const hunks = [];
  for (const file of await withRenames(files)) hunks.push(await hunksOf(file, ctx) ?? []);
  return hunks.some(({ length }) => length > 0) ? countLines(hunks.flat()) : undefined;
}

export async function logRowOf(change: Change, ctx: Context): Promise<LogRow> {
  const { id, time, kind, tool, label, interrupted, actor, reason, turn, takesBack = [], undoneBy } = change;
  const undone = isUndo(change) ? new Set(takesBack.map((each) => each.id)) : new Set<string>();
  return {
    change_id: id,
    time,
    kind,
    tool,
    label: kind === "edit" ? undefined : label,
    interrupted,
    by: actor?.client,
    reason,
    turn_id: turn?.id,
    prompt: turn?.prompt,
    paths: change.paths.filter((each) => !ctx.paths.isDenied(each)),
    path_count: change.path_count,
    // A damaged record is still listed.
    ...await countsOf(change, ctx).catch(() => undefined),
    git_changes: change.git,
    shared: change.shared,
    undoes: [...undone][0] ?? null,
    undoes_count: undone.size > 1 ? undone.size : undefined,
    returns_to: change.returnsTo,
    undone: undoneBy !== undefined,
    undone_by: undoneBy ?? null,
    partly_undone: (!undoneBy && change.undos.length > 0) || undefined,
  };
}

/** "+3 -1", or nothing where the lines were not counted. */
export function renderCounts({ added, removed }: { added?: number; removed?: number }, view: View): string {
  return added === undefined
    ? ""
    : `${view.paint("added", `+${added}`)} ${view.paint("removed", `-${removed}`)}`;
}

/** "14:05" today, and "2026-03-01 14:05" on other days, in the reader's time zone. */
function localTime(time: string): string {
  const local = (date: Date): string =>
    new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  const [then, now] = [local(new Date(time)), local(new Date())];
  return then.slice(then.startsWith(now.slice(0, 10)) ? 11 : 0, 16).replace("T", " ");
}

/** An agent wrote these texts, and they must not steer the terminal. */
const quoted = (text: string): string =>
  JSON.stringify(text).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, "\ufffd");

function renderRow(row: LogRow, view: View): string {
  const { change_id, kind, tool, label, undoes, undoes_count, returns_to, undone_by, git_changes } = row;
  const others = undoes_count ? ` and ${undoes_count - 1} more` : "";
  const object = undoes
    ? ` of ${undoes}${others}`
    : returns_to
    ? ` to ${returns_to}`
    : label
    ? ` ${quoted(label)}`
    : "";
  const what = [listPaths(row.paths, row.path_count, view), git_changes && `git: ${git_changes.join(", ")}`]
    .filter(Boolean);
  const states = [
    row.interrupted && "interrupted",
    row.shared && "shared with another command",
    undone_by && `undone by ${undone_by}`,
    row.partly_undone && "partly undone",
  ].filter(Boolean).join(", ");
  return [
    view.paint("number", change_id),
    view.paint("faint", localTime(row.time)),
    !row.turn_id && row.by && view.paint("faint", row.by),
    tool + object + (kind !== "checkpoint" && what.length > 0 ? `: ${what.join("; ")}` : ""),
    renderCounts(row, view),
    row.reason &&
    view.paint("faint", `${kind === "checkpoint" ? "checkpoint" : "why:"} ${quoted(row.reason)}`),
    states && view.paint("faint", `(${states})`),
  ].filter(Boolean).join(" ");
}

/** Newest first. A turn stands at its newest change, and its checkpoint is not a row of its own. */
export function renderLog(rows: LogRow[], view: View): string {
  return [...Map.groupBy(rows, (row) => row.turn_id ?? row.change_id).values()].flatMap((group) => {
    const { turn_id, prompt = "", by, time } = group.at(-1)!;
    if (!turn_id) return renderRow(group[0], view);
    const changes = group.filter(({ change_id }) => change_id !== turn_id);
    const live = changes.filter(({ added, undone, undoes }) => added !== undefined && !undone && !undoes);
    const sum = (key: "added" | "removed"): number => live.reduce((total, row) => total + row[key]!, 0);
    const title = [
      view.paint("strong", `Turn ${turn_id}`),
      view.paint("faint", `${localTime(time)} ${by}`),
      view.paint("strong", quoted(prompt)),
      view.paint("faint", counted(changes.filter(({ kind }) => kind !== "checkpoint").length, "change")),
      live.length > 0 && renderCounts({ added: sum("added"), removed: sum("removed") }, view),
    ].filter(Boolean).join(" ");
    return [title, ...changes.map((row) => `  ${renderRow(row, view)}`)];
  }).join("\n");
}
