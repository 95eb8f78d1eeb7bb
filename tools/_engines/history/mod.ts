// The history: what was changed, by whom and why, and how to take it back. docs/architecture.md has the design.
// The tools that run commands import command_changes.ts in place of this, which loads the rest only when needed.
export type { Turn } from "../transaction/internals.ts";
export { contentAtStart, type EarlierFile } from "./baseline.ts";
export { type Change, isUndo, pathsOf } from "./change.ts";
export { addCheckpoint } from "./checkpoint.ts";
export {
  beforeRunningProcess,
  checkpointBy,
  isWork,
  latestToUndo,
  latestTurnWithChanges,
  promptsToReturnTo,
  targetBy,
  type TurnChanges,
  undoneSince,
} from "./choose.ts";
export {
  beginTurn,
  catchUp,
  type ClientCall,
  closeRecord,
  endTurn,
  openRecord,
  type RecordedCall,
} from "./client_calls.ts";
export { type ChangedFile, filesOf, type Version } from "./diff/files.ts";
export { bytesOfFile, countLines, type Hunk, hunksOf, rawTextsOf, textsOf } from "./diff/hunks.ts";
export { contentsOf, type Range, type RangeArguments, type RangeContents, rangeOf } from "./diff/range.ts";
export { withRenames } from "./diff/renames.ts";
export { isPrivate } from "./ignored.ts";
export { listChanges } from "./list.ts";
export { Selection } from "./selection.ts";
export { type Coverage, coverageOf } from "./snapshots/coverage.ts";
export { PROMPT_CHECKPOINT } from "./snapshots/prune.ts";
export { returnTo, undo, type UndoPart } from "./undo.ts";
export type { UndoOptions, UndoResult } from "./undo/run.ts";
export { nameOf, namePaths, warnOfUnrecorded } from "./wording.ts";
