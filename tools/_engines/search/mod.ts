// Choosing the files that a call is about, and searching them with ripgrep.
export { candidateFiles } from "./candidates.ts";
export { encodingArgs, otherEncodingAdvice, SEARCH_ONLY_ENCODING } from "./encoding_args.ts";
export {
  filesHolding,
  LIBRARY_FOLDERS,
  type NotReached,
  notReached,
  renderNotReached,
  wordPattern,
} from "./not_reached.ts";
export { Query, type Span } from "./query.ts";
export { commandLinesOf, ripgrep } from "./ripgrep.ts";
export {
  relativeOf,
  requireFileOrFolder,
  Selection,
  selectionFields,
  type SelectionSpec,
  sortByPath,
} from "./selection.ts";
export { entriesOf, type Found, walkTree } from "./tree_walk.ts";
