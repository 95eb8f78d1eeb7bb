import { type GitFolder, textIn } from "./git_folder.ts";
import { readReftables } from "./reftable.ts";

export const STASH = "refs/stash";
/** Git rewrites these as hints at almost every command. */
const HINTS = /^(ORIG_HEAD|AUTO_MERGE|refs\/prefetch\/.*)$/;

export interface StashEntry {
  id: string;
  /** In seconds. */
  time: number;
  message: string;
}

export interface Refs {
  /** By name: an object's id, or "ref: " and the name of another ref. The stash is not among them. */
  values: Map<string, string>;
  /** Oldest first. */
  stash: StashEntry[];
}

/** A side is absent where there was no such ref. */
export interface RefMove {
  name: string;
  before?: string;
  after?: string;
}

export interface RefChanges {
  refs: RefMove[];
  stash?: { before: StashEntry[]; after: StashEntry[] };
}

export async function readRefs(folder: GitFolder): Promise<Refs> {
  const refs = folder.names("reftable").includes("tables.list")
    ? await readReftables(folder, STASH)
    : await readFiles(folder);
  // A stash that was fetched or copied has no log.
  const newest = refs.values.get(STASH);
  if (!newest) refs.stash = [];
  else if (refs.stash.length === 0) refs.stash = [{ id: newest, time: 0, message: "" }];
  for (const name of refs.values.keys()) if (name === STASH || HINTS.test(name)) refs.values.delete(name);
  return refs;
}

async function readFiles(folder: GitFolder): Promise<Refs> {
  const packed = (await textIn(folder, "packed-refs")).matchAll(/^([0-9a-f]+) (\S+)/gm);
  const values = new Map(packed.map(([, id, name]) => [name, id]));
  for (const waiting = ["HEAD", "refs"]; waiting.length > 0;) {
    const name = waiting.pop()!;
    const value = name.endsWith(".lock") ? "" : (await textIn(folder, name)).trim();
    if (/^(ref: \S+|[0-9a-f]{40,64})$/.test(value)) values.set(name, value);
    else for (const inner of folder.names(name)) waiting.push(`${name}/${inner}`);
  }
  const log = (await textIn(folder, `logs/${STASH}`)).matchAll(/^\w+ (\w+) .*?> (\d+) \S+\t?(.*)/gm);
  return { values, stash: Array.from(log, ([, id, time, message]) => ({ id, time: Number(time), message })) };
}

/** The commit that HEAD leads to. A second worktree's branch is among the `shared` refs. */
export function commitOf({ values }: Refs, shared: Refs): string | undefined {
  const head = values.get("HEAD");
  return head?.startsWith("ref: ") ? shared.values.get(head.slice("ref: ".length)) : head;
}

export function refChangesBetween(before: Refs, after: Refs): RefChanges {
  const names = [...new Set([...before.values.keys(), ...after.values.keys()])].sort();
  const refs = names.map((name) => ({ name, before: before.values.get(name), after: after.values.get(name) }))
    .filter((move) => move.before !== move.after);
  const idsOf = ({ stash }: Refs): string => stash.map(({ id }) => id).join();
  return {
    refs,
    stash: idsOf(before) === idsOf(after) ? undefined : { before: before.stash, after: after.stash },
  };
}

/** The stash as it is now, less a change: what the change added goes, and what it dropped comes back. */
export function stashWithout(
  { before, after }: NonNullable<RefChanges["stash"]>,
  now: StashEntry[],
): StashEntry[] {
  const isIn = (stash: StashEntry[]) => ({ id }: StashEntry): boolean => stash.some((each) => each.id === id);
  return [
    ...before.filter((entry) => isIn(now)(entry) || !isIn(after)(entry)),
    ...now.filter((entry) => !isIn(before)(entry) && !isIn(after)(entry)),
  ];
}
