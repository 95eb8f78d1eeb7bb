// One history out of two places: the journal has the tools' changes, and the snapshot store has commands and
// checkpoints. Every undo is in the journal, whatever it took back.
import { join } from "node:path";
import { changedPaths } from "../transaction/commit.ts";
import { type FiledRecord, Journal } from "../transaction/journal.ts";
import { readChange } from "../transaction/record.ts";
import { SnapshotRecords, type SnapshotSummary, storeFolder, storesFolder } from "./snapshots/records.ts";
import { namesIn } from "../transaction/under_way.ts";

type Recorded =
  | { kind: "edit" } & FiledRecord
  | { kind: SnapshotSummary["kind"]; summary: SnapshotSummary; records: SnapshotRecords };

export type HistoryEntry = Recorded & {
  /** The undo that has taken it back, unless that was undone in turn. */
  undoneBy?: string;
  /** The `part` of each partial undo that is in effect. */
  partsUndone: string[][];
};

/** Newest first. */
export function historyOf(stateDir: string, workspace: string): Generator<HistoryEntry> {
  const records = new SnapshotRecords(storeFolder(stateDir, workspace));
  return withUndos(merged(new Journal(stateDir).history(workspace), records));
}

/** An entry of any workspace. */
export function findEntry(stateDir: string, id: string): HistoryEntry | undefined {
  const hasId = ({ summary }: HistoryEntry): boolean => summary.id === id;
  const journal = new Journal(stateDir);
  const edits = journal.historyWith(id);
  if (edits) return withUndos(merged(edits)).find(hasId);
  const records = namesIn(storesFolder(stateDir)).values()
    .map((name) => new SnapshotRecords(join(storesFolder(stateDir), name)))
    .find((each) => each.ids().includes(id));
  return records && withUndos(merged(journal.history(records.summary(id).workspace), records)).find(hasId);
}

/** All the paths that an entry changed, or for a damaged one those that its summary names. */
export function pathsOf(entry: HistoryEntry): string[] {
  const { id, paths, path_count } = entry.summary;
  if (path_count === paths.length) return paths;
  try {
    return entry.kind === "edit"
      ? changedPaths(readChange(entry.file)!.steps)
      : entry.records.body(id).differences.map(({ path }) => path);
  } catch {
    return paths;
  }
}

function* merged(edits: Iterable<FiledRecord>, records?: SnapshotRecords): Generator<Recorded> {
  const ids = records?.ids().reverse() ?? [];
  function* newerThan(id: string): Generator<Recorded> {
    while (ids.length > 0 && ids.at(-1)! > id) {
      const summary = records!.summary(ids.pop()!);
      yield { kind: summary.kind, summary, records: records! };
    }
  }
  for (const edit of edits) {
    yield* newerThan(edit.summary.id);
    yield { kind: "edit", ...edit };
  }
  yield* newerThan("");
}

function* withUndos(newestFirst: Iterable<Recorded>): Generator<HistoryEntry> {
  const undoneBy = new Map<string, string>();
  const parts = new Map<string, string[][]>();
  for (const recorded of newestFirst) {
    const { id, undoes, part } = recorded.summary;
    if (undoes && !undoneBy.has(id)) {
      if (part) parts.set(undoes, [...parts.get(undoes) ?? [], part]);
      else if (!undoneBy.has(undoes)) undoneBy.set(undoes, id);
    }
    yield { ...recorded, undoneBy: undoneBy.get(id), partsUndone: parts.get(id) ?? [] };
  }
}
