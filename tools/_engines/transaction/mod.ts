// Changing files: a plan is worked out first, and then committed all or nothing. docs/architecture.md has the design.
export { UMASK } from "./apply.ts";
export { bytesOf, digestOf, hashBytes, hashText } from "./content.ts";
export { MAX_EDITED_FILE } from "./limits.ts";
export { announceEdit, type EditedFile, type EditListener, hasEditListeners, onEdit } from "./listeners.ts";
export { recoverAll, recoverInterrupted } from "./orphans.ts";
export type { Plan } from "./plan.ts";
export {
  MAX_LINES_QUOTED,
  refuseElision,
  refuseStaleLines,
  refuseUnseenOverwrite,
  unlessForced,
} from "./refusals.ts";
export { indexWith, missingObjects, remotesWithLostCommits } from "./run_git.ts";
export { ALL_LINES, noteSeen, sightOf } from "./seen_files.ts";
export { ABSENT, modeOf, onlyChangesCase } from "./steps.ts";
export {
  decodeForEditing,
  decodeTextFile,
  encodeFile,
  hasUnknownEncoding,
  invalidBytesError,
  invalidBytesWarning,
  openTextFile,
  saveSplices,
  splicedBytes,
  type TextFile,
  writtenAs,
} from "./text_file.ts";
export { transact, type Transacted } from "./transact.ts";
export { copyTree, moveTree, removeTree } from "./trees.ts";
