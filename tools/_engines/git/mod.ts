// What git would say of a folder, read from the repository's files. No git process is started: git may not be
// installed, and running it could write to the repository or start the programs that its settings name.
export { IgnoreRules } from "./ignore.ts";
export {
  gitFoldersOf,
  type Repository,
  REPOSITORY_NAMES,
  repositoryOf,
  textOrNothing,
} from "./repository.ts";
export { isAnchored, patternsIn } from "./patterns.ts";
