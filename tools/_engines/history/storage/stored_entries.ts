// Lists all that a store's snapshots and records refer to, each with the path that it has today.
import { join } from "node:path";
import { readJson } from "#base/files/entries.ts";
import { replaceText } from "#base/files/flush.ts";
import type { Project } from "../../transaction/internals.ts";
import { type Relocate, relocation } from "../change.ts";
import { snapshotsInUse } from "../snapshots/open_commands.ts";
import type { Difference, SnapshotBody } from "../snapshots/records.ts";
import type { Store } from "../snapshots/store.ts";
import { childPath, type Listing, type TreeEntry } from "../snapshots/tree.ts";

/** A file, a folder's listing or a held git object. `value` is its name in the store. */
export interface StoredEntry extends Pick<TreeEntry, "kind" | "value" | "size"> {
  path: string;
  /** It is what a command left. Undo can do without it, and the store need not have it. */
  isResult?: boolean;
}

export interface ReadRecord {
  id: string;
  /** Absent if the record is damaged. */
  body?: SnapshotBody;
  relocate: Relocate;
}

export function* recordsIn({ records }: Store, project: Project): Generator<ReadRecord> {
  for (const id of records.ids()) {
    const relocate = relocation(records.summary(id), project);
    yield { id, body: orUndefined(() => records.body(id)), relocate };
  }
}

export function differencesOf(body: SnapshotBody): Difference[] {
  return [...body.differences, ...body.writtenLater ?? []];
}

/** `latest` is the newest snapshot. A listing that is damaged is given, but nothing below it. */
export function* storedEntries(store: Store, project: Project, latest?: string): Generator<StoredEntry> {
  const walked = new Set<string>();
  const listingOf = (hash: string): Listing => orUndefined(() => store.listings.read(hash)) ?? [];

  function* below(path: string, { kind, value, size }: Omit<StoredEntry, "path">): Generator<StoredEntry> {
    if (kind === "file" || kind === "object") yield { path, kind, value, size };
    if (kind !== "directory" || walked.has(`${value} ${path}`)) return;
    walked.add(`${value} ${path}`);
    yield { path, kind, value, size: 0 };
    for (const entry of listingOf(value)) yield* below(childPath(path, entry.name), entry);
  }

  function* snapshot(hash: string, relocate: Relocate): Generator<StoredEntry> {
    yield { path: project.folder, kind: "directory", value: hash, size: 0 };
    for (const root of listingOf(hash)) yield* below(relocate(root.name), root);
  }

  for (const hash of [latest ?? [], snapshotsInUse(store.folder)].flat()) {
    // These have no record to say where the project was then, so its folder is known by its inode.
    const then = listingOf(hash).find(({ ino }) => ino === project.ino)?.name;
    yield* snapshot(hash, (path) => path === then ? project.folder : path);
  }
  for (const { body, relocate } of recordsIn(store, project)) {
    if (!body) continue;
    if (body.tree) yield* snapshot(body.tree, relocate);
    const repositories = [...body.repositories ?? [], ...body.repositoriesWrittenLater ?? []];
    for (const { path, whole, objects } of repositories) {
      for (const entry of [whole?.before, whole?.after]) if (entry) yield* below(relocate(path), entry);
      if (objects) {
        yield* below(relocate(objects.path), { kind: "directory", value: objects.listing, size: 0 });
      }
    }
    for (const each of [...differencesOf(body), ...repositories.flatMap(({ files }) => files)]) {
      for (const state of [each.before, each.after]) {
        if (state.kind !== "file") continue;
        const { kind, hash: value, size } = state;
        yield { path: relocate(each.path), kind, value, size, isResult: state === each.after };
      }
    }
  }
}

/** As stored in `forgotten.json`: what was purged on purpose, so that a check does not take it for damage. */
interface ForgottenNames {
  format: 1;
  names: string[];
}

export function forgottenIn({ folder }: Store): Set<string> {
  return new Set(readJson<ForgottenNames>(join(folder, "forgotten.json"))?.names);
}

export function noteForgotten(store: Store, names: Set<string>): void {
  const stored: ForgottenNames = { format: 1, names: [...forgottenIn(store).union(names)] };
  replaceText(join(store.folder, "forgotten.json"), JSON.stringify(stored));
}

function orUndefined<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
