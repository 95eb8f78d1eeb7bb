// Parses source code with ast-grep: its symbols, the matches of a pattern, and its syntax errors.
export { checkAstGrep } from "./ast_grep.ts";
export { type Edit, newSyntaxErrors } from "./check/new_errors.ts";
export { type PlannedWrite, prepareSyntaxCheck } from "./check/prepare.ts";
export { KEYWORDS } from "./check/renames.ts";
export { markupOf } from "./components.ts";
export type { SymbolKind } from "./definitions/model.ts";
export { describeFault, findFaults, looksBroken } from "./faults.ts";
export {
  ambiguous,
  candidatesFor,
  findSymbol,
  symbolsAround,
  symbolsEndingIn,
  symbolsNamed,
  type Wanted,
  wantedName,
} from "./find_symbol.ts";
export {
  CODE_ENDINGS,
  endingOf,
  type Grammar,
  grammarOf,
  isComponent,
  isScript,
  type Language,
  LANGUAGE_LIST,
  LANGUAGES,
  MARKDOWN_ENDINGS,
} from "./languages.ts";
export { lastPart } from "./names.ts";
export { LOOSE_KINDS } from "./operators.ts";
export { METAVARIABLE, type ParsedPattern, parsePattern } from "./patterns.ts";
export { cutsConditional, hasPreprocessor } from "./preprocessor.ts";
export { childOf, kinds } from "./rules.ts";
export { type Match, scan } from "./scan.ts";
export { signatureOf } from "./signature.ts";
export { readSource, requireSourceFile, Source, sourceOf, type Span } from "./source.ts";
export { multilineStrings } from "./strings.ts";
export { type CodeSymbol, isTitled, symbolsOf } from "./symbols.ts";
