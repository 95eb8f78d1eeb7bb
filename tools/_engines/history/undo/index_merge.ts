// Takes a change out of git's index, by what the index stages. Every `git status` rewrites its bytes.
import { dirname, join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { gitFoldersOf } from "../../git/mod.ts";
import {
  type GitFolder,
  gitFolderOnDisk,
  hashBytesOf,
  isIndex,
  readIndex,
  sameEntries,
  textIn,
} from "../../git/state/mod.ts";
import { bytesOf, indexWith, missingObjects, type Plan } from "../../transaction/mod.ts";
import type { State } from "../../transaction/internals.ts";
import type { EntryStep } from "../change.ts";

/** A git folder as it would be after the plan's steps so far. */
export function plannedGitFolder(plan: Plan, folder: string): GitFolder {
  return {
    async read(name) {
      const path = join(folder, name);
      return (await plan.state(path)).kind === "file" ? await bytesOf(await plan.contentOf(path)) : undefined;
    },
    names: (name) => plan.namesIn(join(folder, name)),
  };
}

/** The bytes that the index is to get. Undefined if the file is no index. */
export async function mergeIndex(
  plan: Plan,
  step: EntryStep,
  now: State,
): Promise<Uint8Array | "as before" | "conflict" | undefined> {
  const path = dirname(step.path);
  const folder = plannedGitFolder(plan, path);
  const [old, fresh] = await Promise.all([step.oldContent(), step.newContent()].map(async (found) => {
    const content = await found;
    return content && await bytesOf(content);
  }));
  const current = now.kind === "file" ? await folder.read("index") : undefined;
  if (![old, fresh, current].some((bytes) => bytes && isIndex(bytes))) return undefined;
  if (step.after.kind === "file" && !fresh) return "conflict";
  const hashBytes = hashBytesOf(
    await textIn(plannedGitFolder(plan, gitFoldersOf(path).commonFolder), "config"),
  );
  const read = (bytes: Uint8Array | undefined) => readIndex(bytes, hashBytes, folder).catch(() => undefined);
  const [before, after, staged] = await Promise.all([old, fresh, current].map(read));
  if (!before || !after || !staged) return "conflict";
  if (sameEntries(staged, after)) return "as before";

  const changed = [...new Set([...before.keys(), ...after.keys()])].filter((each) =>
    before.get(each) !== after.get(each) && before.get(each) !== staged.get(each)
  );
  // Git is given entries as text, which has no room for flags, sparse folders or names that are not UTF-8.
  const isPlain = (each: string): boolean => !/\ufffd|\+\d+(,|$)|^40000 /.test(`${before.get(each)},${each}`);
  if (changed.some((each) => staged.get(each) !== after.get(each) || !isPlain(each))) return "conflict";
  if (changed.length === 0) return current ?? "as before";
  // The folder may itself be part of the plan, and not on disk yet.
  return await indexWith(path, current, new Map(changed.map((each) => [each, before.get(each)])), hashBytes)
    .catch(() => "conflict" as const);
}

/** Refuses a plan whose index would stage content that `git gc` has dropped, as the repository would be corrupt. */
export async function requireStagedObjects(plan: Plan, path: string): Promise<void> {
  const hashBytes = hashBytesOf(await textIn(gitFolderOnDisk(gitFoldersOf(path).commonFolder), "config"));
  const [now, wanted] = await Promise.all(
    [gitFolderOnDisk(path), plannedGitFolder(plan, path)].map(async (folder) =>
      readIndex(await folder.read("index"), hashBytes, folder).catch(() => new Map<string, string>())
    ),
  );
  const names = new Map<string, string>();
  for (const [name, entry] of wanted) {
    if (entry === now.get(name)) continue;
    // A submodule's commit, and a file outside a sparse checkout, need not be there.
    for (const [, id] of entry.matchAll(/\b1[02]0\d{3} (\w+) \d(?!\+)/g)) names.set(id, name);
  }
  const [missing] = names.size > 0 ? await missingObjects(path, [...names.keys()]) : [];
  if (!missing) return;
  const cause = `Git has since dropped the staged content of ${
    names.get(missing)
  }, so the index cannot be put back.`;
  throw new ToolError(
    "conflict",
    cause,
    "Nothing was changed. Name the files in paths to restore only those.",
  );
}
