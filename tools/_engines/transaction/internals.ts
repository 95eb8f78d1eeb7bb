// What the history needs of this engine beyond mod.ts: the journal's records, and the states of files.
export { awaitEnd, claim, Overlap, takeId, withdraw } from "./claim.ts";
export { changedPaths } from "./commit.ts";
export {
  type Content,
  type Digest,
  digestOf,
  type FileRange,
  hashBytes,
  hashText,
  headHash,
  isStamp,
  sameDigest,
  stampOf,
} from "./content.ts";
export { heldContent, holdCopy, ownBytesBelow, tryToLink } from "./held_files.ts";
export { damagedSummary, type FiledRecord, Journal } from "./journal.ts";
export { MAX_EDITED_FILE, MAX_INLINE_FILE } from "./limits.ts";
export { latestTurn, noteTurn, type Origin, originOf, type Turn } from "./origin.ts";
export { recoverIfOrphan } from "./orphans.ts";
export * from "./project.ts";
export {
  damagedRecord,
  PATHS_IN_SUMMARY,
  readChange,
  readHead,
  readSummary,
  type StoredChange,
  type Summary,
  type TakenBack,
} from "./record.ts";
export { oldContentOf } from "./recovery.ts";
export { isExpired, recordsToDrop } from "./retention.ts";
export * from "./steps.ts";
export { isHeldForWriting } from "./windows_files.ts";
