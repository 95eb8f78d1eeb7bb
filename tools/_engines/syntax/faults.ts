// Whether a source parses. ast-grep never fails on broken code: it returns the parts that it could make sense of.
import { indentationProblem } from "./check/python_indentation.ts";
import type { Grammar } from "./languages.ts";
import { withoutMisleadingCode } from "./misleading.ts";
import { all, any, kinds } from "./rules.ts";
import { type Match, type Rule, scan } from "./scan.ts";
import type { Source, Span } from "./source.ts";

/** A syntax error. */
export interface Problem {
  offset: number;
  /** Where the text that does not parse ends, if that is known. */
  end?: number;
  cause?: string;
  /** Whether the error is known to be just there. */
  isExact?: boolean;
}

/** Why a source's symbols and matches may be incomplete. */
export interface Fault {
  /** In the order of the text; at least one. */
  problems: Problem[];
  /** Brackets, indentation or a merge are unfinished, so it is not known where any definition ends. */
  breaksStructure: boolean;
}

const JAVASCRIPT = ["program", "statement_block class_body"];
const C = ["translation_unit", "compound_statement field_declaration_list"];

/** The kind of each grammar's root, and those of its blocks. */
const CONTAINERS: Record<Grammar, string[]> = {
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  javascript: JAVASCRIPT,
  python: ["module", "block"],
  java: ["program", "block class_body"],
  kotlin: ["source_file", "function_body class_body"],
  go: ["source_file", "block"],
  rust: ["source_file", "block declaration_list"],
  c: C,
  cpp: C,
  csharp: ["compilation_unit", "block declaration_list"],
  markdown: ["document", "section"],
};

/** The kinds of node that are rightly empty, as in an empty raw string. */
const MAY_BE_EMPTY: Partial<Record<Grammar, string>> = {
  go: "raw_string_literal_content",
  rust: "string_content doc_comment",
  cpp: "raw_string_content",
};

/** These reject much valid code, such as macros, so only an error that breaks the structure is believed. */
const OFTEN_WRONG: Grammar[] = ["c", "cpp", "csharp", "kotlin"];

const CONFLICT = /^<{7} .*\n[^]*?^={7}\n[^]*?^>{7} /m;

const SCRIPT_TEXT = "comment string template_string regex";
const C_TEXT = "comment string_literal char_literal preproc_arg";

/** The kinds of node in which a bracket is only text. */
const TEXT_KINDS: Record<Grammar, string> = {
  typescript: SCRIPT_TEXT,
  tsx: `${SCRIPT_TEXT} jsx_text`,
  javascript: `${SCRIPT_TEXT} jsx_text`,
  python: "comment string",
  java: "line_comment block_comment string_literal character_literal",
  kotlin: "line_comment multiline_comment string_literal character_literal",
  go: "comment interpreted_string_literal raw_string_literal rune_literal",
  rust: "line_comment block_comment string_literal raw_string_literal char_literal",
  c: C_TEXT,
  cpp: `${C_TEXT} raw_string_literal`,
  csharp:
    "comment string_literal verbatim_string_literal raw_string_literal interpolated_string_expression " +
    "character_literal preproc_arg",
  markdown: "document",
};

/**
 * The parser marks what it cannot place as ERROR, but it often repairs a text by inventing an empty token.
 * A rule cannot match such a token, only a node around it, and then tells of the first alone.
 */
export function errorRule(grammar: Grammar, inEveryBlock = false): Rule {
  const [root, blocks] = CONTAINERS[grammar];
  const exception = MAY_BE_EMPTY[grammar];
  const invented = all({ regex: "^$" }, ...exception ? [{ not: kinds(exception) }] : [], { pattern: "$$AT" });
  const container = kinds(inEveryBlock ? `${root} ${blocks}` : root);
  return any({ kind: "ERROR" }, { ...container, has: { ...invented, stopBy: "end" } });
}

/** A source's syntax errors in order, from the matches of `errorRule`. */
export function problemsOf(source: Source, matches: Match[]): Problem[] {
  const found = matches.map(({ start, end, captures: { AT } }): Problem =>
    AT ? { offset: AT.start, cause: "something is missing" } : { offset: start, end }
  );
  // An error inside another says better where the fault is.
  const innermost = found.filter(({ offset, end }, index) =>
    !(end && found[index + 1]?.offset < end && found[index + 1].offset >= offset)
  );
  const problems = [...new Map(innermost.map((problem) => [problem.offset, problem])).values()];
  // To the parser, a block that is not indented is one missing token.
  const mayBeIndentation = source.grammar === "python" && problems.length <= 1 && !problems[0]?.end;
  const indentation = mayBeIndentation && indentationProblem(source.text);
  return indentation ? [{ ...indentation, isExact: true }] : problems.sort((a, b) => a.offset - b.offset);
}

function faultOf(source: Source, problems: Problem[], lacksBracket: boolean): Fault | undefined {
  // Markers in a string are no conflict, and there the parser finds no error.
  if (problems.length === 0) return undefined;
  const structural = (offset: number, cause?: string): Fault => ({
    problems: [{ offset, cause }],
    breaksStructure: true,
  });
  const [conflict, [{ offset, cause, isExact }]] = [source.text.search(CONFLICT), problems];
  if (conflict >= 0) return structural(conflict, "conflict markers");
  if (lacksBracket) return structural(offset, "a bracket is missing");
  if (isExact) return structural(offset, cause);
  return OFTEN_WRONG.includes(source.grammar) ? undefined : { problems, breaksStructure: false };
}

/** Sets the `fault` of each source that does not parse, given the matches of `errorRule` in each. */
export async function setFaults(sources: Source[], errors: Match[][], signal: AbortSignal): Promise<void> {
  const problems = sources.map((source, index) => problemsOf(source, errors[index]));
  const suspects = sources.filter(({ forParser }, index) =>
    problems[index].length > 0 && !isBalanced(forParser.text)
  );
  const parsed = suspects.map(withoutMisleadingCode);
  const texts = await scan(parsed, (grammar) => [kinds(TEXT_KINDS[grammar])], signal);
  const lackBrackets = suspects.filter((_, index) =>
    !isBalanced(without(texts[index], parsed[index].forParser.text))
  );
  sources.forEach((source, index) =>
    source.fault = faultOf(source, problems[index], lackBrackets.includes(source))
  );
}

/** Parses the sources only to set the `fault` of those that have one. */
export async function findFaults(sources: Source[], signal: AbortSignal): Promise<void> {
  const errors = await scan(sources.map(withoutMisleadingCode), (grammar) => [errorRule(grammar)], signal);
  await setFaults(sources, errors, signal);
}

/** A test that needs no parser. It is true for nearly all sources with a broken structure, and for a few others. */
export function looksBroken({ text }: Source): boolean {
  return !isBalanced(text) || text.includes("\n<<<<<<< ") || text.startsWith("<<<<<<< ");
}

/** "a.ts does not parse at line 3 (a bracket is missing)", for a source that has a fault. */
export function describeFault(source: Source, shown: string): string {
  const [{ offset, cause }] = source.fault!.problems;
  const line = source.lineAt(Math.min(offset, source.text.trimEnd().length));
  return `${shown} does not parse at line ${line}${cause ? ` (${cause})` : ""}`;
}

/** The text without some sorted spans, which may lie in each other. */
function without(spans: Span[], text: string): string {
  let [result, copied] = ["", 0];
  for (const { start, end } of spans) {
    result += text.slice(copied, start);
    copied = Math.max(copied, end);
  }
  return result + text.slice(copied);
}

function isBalanced(code: string): boolean {
  const countOf = (bracket: string): number => {
    let count = 0;
    for (let at = code.indexOf(bracket); at >= 0; at = code.indexOf(bracket, at + 1)) count++;
    return count;
  };
  return ["()", "[]", "{}"].every(([open, close]) => countOf(open) === countOf(close));
}
