// Git's own state, by what it means and not by the files that hold it: `git gc` and `git status` rewrite those
// files and change nothing. Reading starts no process, and works on a stored copy as well as on the disk.
// Refs are written by git itself, as a step of a transaction.
export { type GitFolder, gitFolderOnDisk, isGitFolder, isObjectName, roleOf, textIn } from "./git_folder.ts";
export { hashBytesOf, type IndexEntries, isIndex, readIndex, sameEntries } from "./index_entries.ts";
export {
  commitOf,
  readRefs,
  type RefChanges,
  refChangesBetween,
  type RefMove,
  type Refs,
  STASH,
  type StashEntry,
  stashWithout,
} from "./refs.ts";
