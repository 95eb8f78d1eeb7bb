// Parses source code with ast-grep: its symbols, the matches of a pattern, and its syntax errors.
export { checkAstGrep } from "./ast_grep.ts";
export { type Edit, newSyntaxErrors } from "./check/new_errors.ts";
export { symbolsAround } from "./find_symbol.ts";
