// The name that code_references and code_rename are asked about.
import { advice } from "#base/advice.ts";
import * as z from "zod";
import type {
  Location,
  LocationLink,
  Range,
  TextDocumentPositionParams,
} from "vscode-languageserver-protocol";
import { ToolError } from "#base/errors.ts";
import { takeChars } from "#base/text/strings.ts";
import type { LanguageServer } from "../../_engines/lsp/server.ts";
import { type SourceText, uriOf } from "../../_engines/lsp/source_text.ts";
import { findSymbol } from "../../_engines/syntax/find_symbol.ts";
import { pathField } from "../../fields.ts";
import type { Context } from "../../tool.ts";

export const targetFields = {
  path: pathField("read"),
  symbol: z.string().min(1).optional().describe("Class.method, or any name on line"),
  line: z.number().int().min(1).optional(),
  column: z.number().int().min(1).optional(),
};

type TargetArguments = z.output<z.ZodObject<typeof targetFields>>;

export const namesATarget = z.refine<TargetArguments>(
  ({ symbol, line, column }) => column === undefined ? symbol !== undefined : line !== undefined,
  "Pass symbol, or line and column.",
);

/** One occurrence of a name. */
export interface NameTarget {
  source: SourceText;
  offset: number;
  name: string;
  /** Where the file has further definitions of the same qualified name. */
  overloads?: number[];
}

const NAME = /[\p{ID_Continue}$]+/gu;
const MAX_COLUMNS_NAMED = 10;

export function paramsOf({ source, offset }: Omit<NameTarget, "name">): TextDocumentPositionParams {
  return { textDocument: { uri: uriOf(source.path) }, position: source.positionOf(offset) };
}

/** Where the server says that the name at this place is defined. */
export async function definitionsOf(
  target: Omit<NameTarget, "name">,
  { connection }: LanguageServer,
  signal: AbortSignal,
): Promise<Location[]> {
  type Found = Location | LocationLink;
  const found = await connection.request<Found | Found[] | null>(
    "textDocument/definition",
    paramsOf(target),
    signal,
  );
  return [found ?? []].flat().map((each) =>
    "targetUri" in each ? { uri: each.targetUri, range: each.targetSelectionRange } : each
  );
}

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

export async function findTarget(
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
  throw new ToolError("conflict", cause, `Add one, as in ${ctx.view.args({ column: columns[0] })}. ${reads}`);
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
  throw new ToolError("conflict", cause, `Choose one, as in ${view.args({ line: places[0].line })}.`);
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
    `It may be a keyword, in a comment or a string, or of an unknown type. ${
      view.tool("fs_search_text")
    } finds it as text.`,
  );
}
