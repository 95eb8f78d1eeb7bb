import { once } from "#base/async/once.ts";
import { counted, shorten } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import type { Grammar } from "../languages.ts";
import { withoutMisleadingCode } from "../misleading.ts";
import { all, any, kinds } from "../rules.ts";
import { type Match, type Rule, scan } from "../scan.ts";
import { decodeSource, type Source } from "../source.ts";
import { indentationProblem } from "./python_indentation.ts";

/** Each of these needs a closer look, in two more runs of the parser. */
const MAX_FILES_EXAMINED = 40;
const MAX_WARNINGS = 5;

const loadJson = once(() => import("./json.ts"));

export interface Edit {
  path: string;
  /** Undefined for JSON. */
  grammar: Grammar | undefined;
  /** Undefined for a new file. */
  before: Uint8Array | undefined;
  after: Uint8Array;
}

export interface Problem {
  offset: number;
  /** Where the text that does not parse ends, if that is known. */
  end?: number;
  cause?: string;
  /** Whether the fault is known to be just there. */
  isExact?: boolean;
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
};

/** The kinds of node that are rightly empty, as in an empty raw string. */
const MAY_BE_EMPTY: Partial<Record<Grammar, string>> = {
  go: "raw_string_literal_content",
  rust: "string_content doc_comment",
  cpp: "raw_string_content",
};

/**
 * The parser marks what it cannot place as ERROR, but it often repairs a text by inventing an empty token.
 * A rule cannot match such a token, only a node around it, and then tells of the first alone.
 */
function errorRules(grammar: Grammar, inEveryBlock: boolean): Rule[] {
  const [root, blocks] = CONTAINERS[grammar];
  const exception = MAY_BE_EMPTY[grammar];
  const invented = all({ regex: "^$" }, ...exception ? [{ not: kinds(exception) }] : [], { pattern: "$$AT" });
  const container = kinds(inEveryBlock ? `${root} ${blocks}` : root);
  return [any({ kind: "ERROR" }, { ...container, has: { ...invented, stopBy: "end" } })];
}

function problemsOf(source: Source, matches: Match[]): Problem[] {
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

/** Warns of each file to which its edit added a syntax error. */
export async function warnOfNewErrors(edits: Edit[], ctx: Context): Promise<void> {
  const { signal } = ctx;
  const decoded: { edit: Edit; after: Source }[] = [];
  for (const edit of edits) {
    const after = await decode(edit, edit.after);
    if (after && (edit.grammar || !isJson(after.text))) decoded.push({ edit, after });
  }
  const code = decoded.filter(({ edit }) => edit.grammar).map(({ after }) => after);
  const found = await scan(code, (grammar) => errorRules(grammar, false), signal);
  const clean = new Set(code.filter((source, index) => problemsOf(source, found[index]).length === 0));
  const suspects = decoded.filter(({ after }) => !clean.has(after));

  const warnings: string[] = [];
  for (const { edit, after } of suspects.slice(0, MAX_FILES_EXAMINED)) {
    const before = await decode(edit, edit.before ?? new Uint8Array());
    const problem = before && await newProblem(edit, before, after, signal);
    if (problem) warnings.push(describe(problem, after, ctx.view.path(edit.path)));
  }
  warnings.slice(0, MAX_WARNINGS).forEach(ctx.warn);
  const more = warnings.length - MAX_WARNINGS;
  if (more > 0) ctx.warn(`New syntax errors are in ${counted(more, "more file")}.`);
  const unexamined = suspects.length - MAX_FILES_EXAMINED;
  if (unexamined > 0) {
    ctx.warn(`Syntax errors that may be old or new are in ${counted(unexamined, "more file")}.`);
  }
}

/** Undefined for what is not text. A JSON file's grammar is never used. */
function decode({ path, grammar = "javascript" }: Edit, bytes: Uint8Array): Promise<Source | undefined> {
  return decodeSource(path, path, bytes, { grammar }).catch(() => undefined);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

async function newProblem(
  edit: Edit,
  before: Source,
  after: Source,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  const problemsIn = async (source: Source): Promise<Problem[]> =>
    problemsOf(
      source,
      (await scan([withoutMisleadingCode(source)], (grammar) => errorRules(grammar, true), signal))[0],
    );
  const [old, fresh] = edit.grammar
    ? await Promise.all([before, after].map(problemsIn))
    : (await loadJson()).jsonProblems(edit.path, before.text, after.text);
  // Macros make much valid C fail to parse, so only a file that parsed before is judged.
  if (/\.[ch]$/.test(edit.path) && (old.length > 0 || !edit.before)) return undefined;
  // An old error may move when the text near it changes, so only a greater number counts.
  if (fresh.length <= old.length) return undefined;
  const oldLines = Map.groupBy(old, ({ offset }) => lineOf(before, offset));
  const added = fresh.filter(({ offset }) => !oldLines.get(lineOf(after, offset))?.pop());
  return withinEdit(added[0], before, after);
}

/** A parser may give up on text that begins long before the fault, or notice it long after. The edit holds it. */
function withinEdit(problem: Problem, { text: old }: Source, after: Source): Problem {
  const { text } = after;
  let [start, shared] = [0, 0];
  while (start < text.length && old[start] === text[start]) start++;
  while (start + shared < Math.min(old.length, text.length) && old.at(-1 - shared) === text.at(-1 - shared)) {
    shared++;
  }
  const end = Math.max(start, text.length - shared - 1);
  if (problem.offset < start && start <= (problem.end ?? 0)) return { offset: start };
  const noticed = after.lineAt(Math.min(problem.offset, text.trimEnd().length));
  return !problem.isExact && noticed > after.lineAt(end)
    ? { offset: end, cause: `noticed in line ${noticed}` }
    : problem;
}

function lineOf(source: Source, offset: number): string {
  return source.text.slice(source.startOfLine(offset), source.endOfLine(offset)).trim();
}

function describe({ offset, cause }: Problem, source: Source, shown: string): string {
  // What is missing at the very end belongs to the last line that has text.
  const at = Math.min(offset, source.text.trimEnd().length);
  const quoted = shorten(lineOf(source, at), 100);
  return `New syntax error in ${shown}, line ${source.lineAt(at)}${cause ? ` (${cause})` : ""}${
    quoted && `: ${quoted}`
  }`;
}
