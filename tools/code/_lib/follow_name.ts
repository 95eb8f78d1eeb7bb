// Follows a name from a file that uses it to its definition, which is usually in a library.
import { type Advice, advice } from "#base/advice.ts";
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import {
  DEFAULT_SERVER_TIMEOUT_SECONDS,
  definitionsOf,
  documentationOf,
  isRunning,
  type LanguageServer,
  noneIfDeclined,
  pathOfUri,
  ProjectFinder,
  servedLanguageOf,
  type SourcePlace,
  SourceText,
  withServer,
} from "../../_engines/lsp/mod.ts";
import { filesHolding, wordPattern } from "../../_engines/search/mod.ts";
import { lastPart, readSource, symbolsOf, type Wanted } from "../../_engines/syntax/mod.ts";
import type { Context } from "../../tool.ts";
import type { Located } from "./locate_symbol.ts";

const MAX_FILES_TRIED = 5;
const MAX_USES_TRIED = 20;

export interface Followed {
  use: SourcePlace;
  /** The signature and documentation, as the server gives them. */
  documentation: string;
  /** Empty where there is no source to read, as for a class in a jar. */
  definitions: Located[];
}

/** The uses of the name in a file. Those that are spelled as the caller spelled it, as `json.loads`, come first. */
function usesIn(source: SourceText, { symbol, line }: Wanted): number[] {
  const name = lastPart(symbol);
  const all = [...source.text.matchAll(new RegExp(wordPattern(name), "g"))].map(({ index }) => index)
    .filter((offset) => line === undefined || source.placeOf(offset).line === line);
  const whole = all.filter((offset) => source.text.endsWith(symbol, offset + name.length));
  return [...new Set([...whole, ...all])].slice(0, MAX_USES_TRIED);
}

async function definedAt(path: string, line: number, name: string, ctx: Context): Promise<Located[]> {
  try {
    const source = await readSource(ctx.paths.check(path, "read"), path);
    const [symbols] = await symbolsOf([source], { signal: ctx.signal, withComments: true });
    const there = symbols.filter(({ nameSpan }) => source.lineAt(nameSpan.start) === line);
    const symbol = there.find((each) => lastPart(each.name) === name) ?? there[0];
    return symbol ? [{ source, symbol }] : [];
  } catch (error) {
    // The server's own summary stands in for a file that may not, or cannot, be parsed.
    if (error instanceof ToolError && !ctx.signal.aborted) return [];
    throw error;
  }
}

async function follow(
  paths: string[],
  wanted: Wanted,
  server: LanguageServer,
  ctx: Context,
): Promise<Followed | undefined> {
  const name = lastPart(wanted.symbol);
  const qualifier = wanted.symbol.slice(0, -name.length).match(/[\p{ID_Continue}$]+/gu)?.at(-1);
  for (const path of paths) {
    const source = await SourceText.read(path, ctx);
    await server.openAsRead([source], ctx);
    for (const offset of usesIn(source, wanted)) {
      const locations = await definitionsOf({ source, offset }, server, ctx.signal).catch(noneIfDeclined);
      const targets = locations.map(({ uri, range }) => ({
        path: pathOfUri(uri),
        line: range.start.line + 1,
      }));
      // An import that leads nowhere is its own definition.
      if (targets.every((each) => each.path === path)) continue;
      if (targets.some((each) => each.path && ctx.paths.isDenied(each.path))) {
        throw new ToolError(
          "refused",
          `${name} is defined in a denied file.`,
          "Only the user's settings can change that.",
        );
      }
      const documentation = await documentationOf({ source, offset }, server, ctx.signal);
      const definitions: Located[] = [];
      for (const each of targets.slice(0, MAX_FILES_TRIED)) {
        if (each.path) definitions.push(...await definedAt(each.path, each.line, name, ctx));
      }
      // Asked for Map.get, the get of another class is no answer.
      const isMeant = !qualifier || source.text.endsWith(wanted.symbol, offset + name.length) ||
        [documentation, ...definitions.map(({ symbol }) => symbol.name), ...locations.map(({ uri }) => uri)]
          .some((text) => new RegExp(wordPattern(qualifier)).test(text));
      if (isMeant && (documentation || definitions.length > 0)) {
        return { use: source.placeOf(offset), documentation, definitions };
      }
    }
  }
}

/** `notFound` is what the parser said of the file or folder at `path`. It is thrown if the server knows no more. */
export async function followName(
  { path, follow: mayStart, ...wanted }: Wanted & { path: string; follow: boolean },
  notFound: ToolError,
  ctx: Context,
): Promise<Followed> {
  const finder = new ProjectFinder(ctx);
  const holders = stat(path)?.isDirectory
    ? await filesHolding(wordPattern(lastPart(wanted.symbol)), { path }, ctx)
    : [path];
  const users: string[] = [];
  for (const file of holders.map((each) => ctx.paths.check(each, "read"))) {
    if (users.length === MAX_FILES_TRIED || !servedLanguageOf(file, finder.languages)) continue;
    if (!mayStart && finder.find(file) instanceof ToolError) continue;
    if (usesIn(await SourceText.read(file, ctx), wanted).length > 0) users.push(file);
  }
  if (users.length === 0 || ctx.settings.maxLevel < "L3") throw notFound;
  const project = finder.require(users[0]);
  // Clients run a read-only tool without asking, and a server may be the project's own program.
  if (!isRunning(project, ctx) && !(mayStart && ctx.view.entrance === "cli")) {
    const start: Advice = ctx.view.entrance === "cli"
      ? advice`pass ${{ args: { follow: true } }}`
      : advice`start the language server with ${{
        tool: "code_diagnostics",
        args: { paths: [ctx.view.path(users[0])] },
      }} and call again`;
    throw new ToolError(
      notFound.code,
      notFound.message,
      advice`If it is a library's, ${start}. ${notFound.next}`,
    );
  }
  const own = users.filter((file) => finder.find(file) === project);
  const found = await withServer(
    project,
    DEFAULT_SERVER_TIMEOUT_SECONDS,
    ctx,
    (server, timed) => follow(own, wanted, server, timed),
  );
  if (!found) throw notFound;
  return found;
}
