// The name that code_references and code_rename are asked about.
import { advice } from "#base/advice.ts";
import * as z from "zod";
import type { Range } from "vscode-languageserver-protocol";
import { ToolError } from "#base/errors.ts";
import { stat } from "#base/files/entries.ts";
import { takeChars } from "#base/text/strings.ts";
import { type LanguageServer, SourceText, type Spot } from "../../_engines/lsp/mod.ts";
import { findSymbol } from "../../_engines/syntax/mod.ts";
import { pathField } from "../../fields.ts";
import type { Context } from "../../tool.ts";
import { locateSymbol } from "./locate_symbol.ts";
import { sourceFields, SourceFiles } from "./source_files.ts";

export const targetFields = {
  path: pathField("read"),
  symbol: z.string().min(1).optional().describe("Class.method, or any name on line"),
  line: z.number().int().min(1).optional(),
  column: z.number().int().min(1).optional(),
};

type TargetArguments = Partial<z.output<z.ZodObject<typeof targetFields>>>;

/** One occurrence of a name. */
export interface NameTarget extends Spot {
  name: string;
  /** Where the file has further definitions of the same qualified name. */
  overloads?: number[];
}

const NAME = /[\p{ID_Continue}$]+/gu;
const MAX_COLUMNS_NAMED = 10;
const MAX_DEFINITIONS_NAMED = 5;

function namesOnLine(source: SourceText, line: number, { view }: Context): NameTarget[] {
  const row = source.line(line);
  if (!row) throw new ToolError("not_found", `Line ${line} of ${view.path(source.path)} does not exist.`);
  return [...row.text.matchAll(NAME)].map(({ 0: name, index }) => ({
    source,
    offset: row.start + index,
    name,
  }));
}

async function definedName(
  source: SourceText,
  symbol: string,
  line: number | undefined,
  ctx: Context,
): Promise<NameTarget> {
  const positions = await findSymbol(source.path, { symbol, line }, ctx).catch((error) => {
    if (!["not_found", "unsupported"].includes(error.code)) throw error;
    const bare = "For any other name, such as a variable, pass it unqualified with its line.";
    throw new ToolError(
      error.code,
      error.message,
      error.code === "not_found" ? advice`${error.next}\n${bare}` : bare,
    );
  });
  const [target, ...overloads] = positions.map(({ line, character }) => {
    const at = source.line(line)!.start + character;
    const found = namesOnLine(source, line, ctx).find(({ offset, name }) => offset + name.length > at);
    return found ?? { source, offset: at, name: symbol };
  });
  return { ...target, overloads: overloads.map(({ offset }) => offset) };
}

async function targetIn(
  source: SourceText,
  { symbol, line, column }: TargetArguments,
  ctx: Context,
): Promise<NameTarget> {
  const parts = symbol?.match(NAME) ?? [];
  // Nothing but its definition shows which class a name belongs to.
  if (line === undefined || (parts.length > 1 && column === undefined)) {
    return await definedName(source, symbol!, line, ctx);
  }
  const names = namesOnLine(source, line, ctx);
  const row = source.line(line)!;
  const wanted = parts.at(-1) ?? symbol;
  const at = column === undefined ? undefined : row.start + takeChars(row.text, column - 1).length;
  const found = names.filter(({ offset, name }) =>
    name === (wanted ?? name) && (at === undefined || (offset <= at && at <= offset + name.length))
  );
  if (found.length === 1) return found[0];
  const shown = `Line ${line} of ${ctx.view.path(source.path)}`;
  const reads = `It reads: ${source.placeOf(row.start).text}`;
  if (found.length === 0) {
    const what = `${wanted ? `"${wanted}"` : "name"}${column === undefined ? "" : ` at column ${column}`}`;
    throw new ToolError("not_found", `${shown} has no ${what}.`, reads);
  }
  const columns = found.slice(0, MAX_COLUMNS_NAMED).map(({ offset }) => source.placeOf(offset).column);
  const cause = `${shown} has "${wanted}" ${found.length} times, at columns ${columns.join(", ")}.`;
  throw new ToolError(
    "conflict",
    cause,
    advice`Add one, as in ${{ args: { column: columns[0] } }}. ${reads}`,
  );
}

function requireNamed({ symbol, line, column }: TargetArguments): void {
  if (column === undefined ? symbol !== undefined : line !== undefined) return;
  throw new ToolError("invalid_arguments", "Pass symbol, or line and column.");
}

/** The name in the file at `path`. */
export async function findTarget(
  args: TargetArguments & { path: string },
  ctx: Context,
): Promise<NameTarget> {
  requireNamed(args);
  return await targetIn(await SourceText.read(ctx.paths.check(args.path, "read"), ctx), args, ctx);
}

/** As `findTarget`, but with a folder or no path it is the likeliest definition there. */
export async function searchTarget(args: TargetArguments, ctx: Context): Promise<NameTarget> {
  const { path = ctx.paths.base, symbol } = args;
  if (!stat(path)?.isDirectory) return await findTarget({ ...args, path }, ctx);
  requireNamed(args);
  if (args.line !== undefined) throw new ToolError("invalid_arguments", "line needs the path of a file.");
  const files = new SourceFiles({ path, ...z.object(sourceFields).parse({}) }, ctx);
  const found = (await locateSymbol(files, { symbol: symbol! }, ctx))
    .map(({ source, symbol }) => ({
      path: source.path,
      symbol: symbol.name,
      line: source.lineAt(symbol.nameSpan.start),
    }));
  files.warn();
  const [first] = found;
  const others = found.filter(({ path, symbol }) => path !== first.path || symbol !== first.symbol);
  if (others.length > 0) {
    const named = [first, ...others.slice(0, MAX_DEFINITIONS_NAMED)]
      .map(({ path, symbol, line }) => `${symbol} (${ctx.view.path(path)}:${line})`);
    const more = others.length > MAX_DEFINITIONS_NAMED
      ? ` and ${others.length - MAX_DEFINITIONS_NAMED} more`
      : "";
    ctx.warn(`This is ${named[0]}. The name also fits ${named.slice(1).join(", ")}${more}; choose by path.`);
  }
  return await findTarget({ path: first.path, symbol: first.symbol }, ctx);
}

/** Overloads are one symbol in TypeScript, but several in Java and C++. `answered` are ranges in the target's file. */
export function requireOneSymbol(
  { source, offset, name, overloads = [] }: NameTarget,
  answered: Range[],
  { view }: Context,
): void {
  const isAnswered = (at: number): boolean =>
    answered.some(({ start, end }) => source.offsetOf(start) <= at && at <= source.offsetOf(end));
  if (overloads.every(isAnswered)) return;
  const places = [offset, ...overloads].map((at) => source.placeOf(at));
  const listed = places.map(({ line, text }) => `\n  ${line}: ${text}`).join("");
  const cause = `${name} has overloads in ${view.path(source.path)} that are separate symbols:${listed}`;
  throw new ToolError(
    "conflict",
    cause,
    advice`Choose one, as in ${{ args: { path: view.path(source.path), line: places[0].line } }}.`,
  );
}

/** The error for a server that knows nothing at the target. */
export function unknownTarget(
  { source, offset, name }: NameTarget,
  { profile }: LanguageServer,
  { view }: Context,
): ToolError {
  const { line, column } = source.placeOf(offset);
  return new ToolError(
    "no_match",
    `${profile.name} knows no symbol "${name}" at ${view.path(source.path)}:${line}:${column}.`,
    advice`It may be a keyword, in a comment or a string, or of an unknown type. ${{
      tool: "fs_search_text",
    }} finds it as text.`,
  );
}
