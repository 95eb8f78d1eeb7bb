import { isStamp, MAX_INLINE_FILE, type Project } from "../../transaction/internals.ts";
import type { Store } from "../snapshots/store.ts";
import { forgottenIn, recordsIn, storedEntries, type StoredEntry } from "./stored_entries.ts";
import { existingStore, recordedProjects } from "./usage.ts";

export interface StoreDamage {
  /** The project's folder. */
  folder: string;
  /** How many stored copies and records are damaged or gone. */
  count: number;
  /** The files and folders that those were copies of, as far as that can be told. */
  paths: string[];
}

async function isIntact({ contents }: Store, { kind, value: hash, size }: StoredEntry): Promise<boolean> {
  if (kind === "object") return contents.readObject(hash) !== undefined;
  // A file that is kept by a link changes with its original, which is no damage to the store.
  if (isStamp({ hash, size })) return true;
  return size > MAX_INLINE_FILE ? await contents.read({ hash, size }) !== undefined : contents.pack.has(hash);
}

function checkStore(store: Store, project: Project): Promise<StoreDamage> {
  const { pack } = store.contents;
  // Taking the lock may itself find damage, and the pack then forgets its newest snapshot. `has` reads the index.
  pack.has("");
  const earlier = pack.latest;
  return store.use(undefined, async () => {
    const latest = pack.latest ?? earlier;
    const found = await pack.verify();
    const judged = forgottenIn(store);
    const lost: string[] = [];
    for (const entry of storedEntries(store, project, latest)) {
      if (entry.isResult || judged.has(entry.value)) continue;
      judged.add(entry.value);
      if (!await isIntact(store, entry)) lost.push(entry.path);
    }
    const records = recordsIn(store, project).filter(({ body }) => !body).toArray().length;
    return {
      folder: project.folder,
      count: Math.max(found, lost.length) + records,
      paths: [...new Set(lost)],
    };
  });
}

/**
 * Reads every project's snapshots through, and returns those that have damage. A damaged copy is forgotten, so
 * the next snapshot stores its file again; if the file is unchanged, that mends the earlier snapshots too.
 */
export async function checkStores(stateDir: string): Promise<StoreDamage[]> {
  const results: StoreDamage[] = [];
  for (const project of recordedProjects(stateDir)) {
    const store = existingStore(stateDir, project);
    if (store) results.push(await checkStore(store, project));
  }
  return results.filter(({ count }) => count > 0);
}
