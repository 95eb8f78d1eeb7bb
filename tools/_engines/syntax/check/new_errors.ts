import { once } from "#base/async/once.ts";
import { Pacer } from "#base/async/waiting.ts";
import { counted, shorten } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { encodingFor, formOf, isBinary } from "../../text/mod.ts";
import { errorRule, type Problem, problemsOf } from "../faults.ts";
import { grammarOf } from "../languages.ts";
import { withoutMisleadingCode } from "../misleading.ts";
import { scan } from "../scan.ts";
import { decodeSource, Source } from "../source.ts";
import { dataFormatOf } from "./formats.ts";

/** Each of these needs a closer look, in two more runs of the parser. */
const MAX_FILES_EXAMINED = 40;
const MAX_WARNINGS = 5;

const loadDataFiles = once(() => import("./data_files.ts"));

export interface Edit {
  path: string;
  /** Undefined for a new file. */
  before: Uint8Array | undefined;
  after: Uint8Array;
}

/** A sentence for each file to which its edit added a syntax error. Files of other types are passed over. */
export async function newSyntaxErrors(edits: Edit[], ctx: Context): Promise<string[]> {
  const { signal } = ctx;
  const decoded: { edit: Edit; after: Source }[] = [];
  for (const edit of edits) {
    const after = await decode(edit.path, edit.after, ctx);
    if (after && !(dataFormatOf(edit.path) === "json" && isJson(after.text))) decoded.push({ edit, after });
  }
  const code = decoded.filter(({ edit }) => grammarOf(edit.path)).map(({ after }) => after);
  const found = await scan(code, (grammar) => [errorRule(grammar)], signal);
  const clean = new Set(code.filter((source, index) => problemsOf(source, found[index]).length === 0));
  const unexamined = new Set(code.filter((source) => !clean.has(source)).slice(MAX_FILES_EXAMINED));

  const errors: string[] = [];
  const pacer = new Pacer(signal);
  for (const { edit, after } of decoded.filter(({ after }) => !clean.has(after) && !unexamined.has(after))) {
    if (pacer.isOver) await pacer.pass();
    const before = await decode(edit.path, edit.before ?? new Uint8Array(), ctx);
    const problem = before && await newProblem(edit, before, after, signal);
    if (problem) errors.push(describe(problem, after, ctx.view.path(edit.path)));
  }
  const more = errors.length - MAX_WARNINGS;
  return [
    ...errors.slice(0, MAX_WARNINGS),
    ...more > 0 ? [`New syntax errors are in ${counted(more, "more file")}.`] : [],
    ...unexamined.size > 0
      ? [`Syntax errors that may be old or new are in ${counted(unexamined.size, "more file")}.`]
      : [],
  ];
}

/** Undefined for what is not text, or is of no known type. */
async function decode(path: string, bytes: Uint8Array, ctx: Context): Promise<Source | undefined> {
  const [grammar, encoding] = [grammarOf(path), encodingFor(path, ctx)];
  if (grammar) return await decodeSource(path, path, bytes, { grammar, encoding }).catch(() => undefined);
  const form = await formOf(bytes, encoding);
  if (!dataFormatOf(path) || isBinary(bytes, form)) return undefined;
  // A data file is a source only for its lines. The grammar is never used.
  return new Source(path, "markdown", form.encoding.decode(bytes.subarray(form.bom.length)));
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
      (await scan([withoutMisleadingCode(source)], (grammar) => [errorRule(grammar, true)], signal))[0],
    );
  const format = dataFormatOf(edit.path);
  const [old, fresh] = format
    ? await (await loadDataFiles()).dataProblems(format, before, after)
    : await Promise.all([before, after].map(problemsIn));
  // Macros make much valid C fail to parse, so only a file that parsed before is judged.
  if (/\.[ch]$/i.test(edit.path) && (old.length > 0 || !edit.before)) return undefined;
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
