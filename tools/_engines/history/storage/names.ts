// Follows a file or folder through the recorded moves, to the names that it had earlier and later.
import { basename } from "node:path";
import { isWithin } from "#base/files/location.ts";
import type { Difference } from "../snapshots/records.ts";

export interface Move {
  /** Of the change, which gives the order. */
  id: string;
  from: string;
  to: string;
}

/** A snapshot sees no rename. A file counts as moved if it vanished and the same content turned up elsewhere. */
export function movesAmong(id: string, differences: Difference[]): Move[] {
  const gone = Map.groupBy(
    differences,
    ({ before, after }) =>
      before.kind === "file" && before.size > 0 && after.kind === "absent" && before.hash,
  );
  return differences.flatMap(({ path: to, after }) => {
    const sources = after.kind === "file" && gone.get(after.hash) || [];
    const from = sources.length === 1
      ? sources[0]
      : sources.find(({ path }) => basename(path) === basename(to));
    return from ? { id, from: from.path, to } : [];
  });
}

function follow(paths: string[], moves: Omit<Move, "id">[]): Set<string> {
  const names = new Set(paths);
  for (const { from, to } of moves) {
    for (const name of [...names]) {
      const next = isWithin(name, from) ? to + name.slice(from.length) : isWithin(from, name) && to;
      if (next && !names.values().some((known) => isWithin(next, known))) names.add(next);
    }
  }
  return names;
}

/** The paths themselves, what they were moved to, and what was moved to them. */
export function namesOf(paths: string[], moves: Move[]): string[] {
  const inOrder = moves.toSorted((a, b) => a.id < b.id ? -1 : Number(a.id > b.id));
  const backwards = inOrder.map(({ from, to }) => ({ from: to, to: from })).reverse();
  return [...follow(paths, inOrder).union(follow(paths, backwards))];
}
