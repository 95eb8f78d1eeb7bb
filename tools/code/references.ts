import { basename } from "node:path";
import * as z from "zod";
import type { Location } from "vscode-languageserver-protocol";
import { advice } from "#base/advice.ts";
import { stat } from "#base/files/entries.ts";
import { counted } from "#base/text/strings.ts";
import {
  definitionsOf,
  filesOf,
  implementationsOf,
  isTooLargeToOpen,
  type LanguageServer,
  locationOf,
  namePattern,
  noneIfDeclined,
  pathOfUri,
  ProjectFinder,
  referencesOf,
  serverTimeoutField,
  SourceText,
  startsOf,
  wholeAnswer,
  withServer,
} from "../_engines/lsp/mod.ts";
import { notReached, renderNotReached, sortByPath } from "../_engines/search/mod.ts";
import { symbolsAround } from "../_engines/syntax/mod.ts";
import { type Context, defineTool } from "../tool.ts";
import { findLeftovers } from "./_lib/leftovers.ts";
import {
  type NameTarget,
  requireOneSymbol,
  searchTarget,
  targetFields,
  unknownTarget,
} from "./_lib/name_target.ts";
import { relativesOf } from "./_lib/overrides.ts";
import {
  continuationNotes,
  pageOf,
  placeOffsetField,
  type Reference,
  renderPlaces,
} from "./_lib/place_list.ts";

/** More places than this never fit on a page, so the functions around the others are not looked up. */
const LEAST_BYTES_PER_PLACE = 60;
const MAX_UNRESOLVED = 10;

async function askForUses(target: NameTarget, server: LanguageServer, { signal }: Context) {
  const references = await referencesOf(target, server, signal);
  const all = references.length > 0 ? await implementationsOf(target, server, signal) : [];
  const isItself = startsOf(
    all.length > 0 ? await definitionsOf(target, server, signal).catch(noneIfDeclined) : [],
  );
  return { references, implementations: all.filter((each) => !isItself(each)) };
}

async function placesOf(
  references: Location[],
  implementations: Location[],
  server: LanguageServer,
  ctx: Context,
): Promise<Reference[]> {
  const places: Reference[][] = [];
  const implementing = new Set(implementations);
  const byUri = Map.groupBy([...references, ...implementations], ({ uri }) => uri);
  // Through links, several URIs may name one file.
  for (const [path, groups] of Map.groupBy(byUri, ([uri]) => pathOfUri(uri))) {
    if (path === undefined) ctx.warn("References in compiled libraries are left out.");
    else if (ctx.paths.isDenied(path)) ctx.warn("References in denied files are left out.");
    else if (isTooLargeToOpen(path)) {
      ctx.warn(`References in ${ctx.view.path(path)} are left out, as it is too large.`);
    } else {
      const source = server.sourceOf(path) ?? await SourceText.read(path, ctx);
      const byOffset = Map.groupBy(
        groups.flatMap(([, inFile]) => inFile),
        ({ range }) => source.offsetOf(range.start),
      );
      places.push(
        [...byOffset].sort(([a], [b]) => a - b).map(([offset, locations]) => ({
          ...source.placeOf(offset),
          ...locations.some((each) => implementing.has(each)) && { is_implementation: true },
        })),
      );
    }
  }
  return sortByPath(places, ([{ path }]) => path).flat();
}

export default defineTool({
  name: "code_references",
  level: "L3",
  stateful: true,
  // Not read-only: the server may be the project's own program, and may run its build scripts.
  hints: { destructive: false },
  description:
    "A symbol's definition, uses and implementations, without namesakes, from the language server.",
  details:
    "Without the path of a file, the symbol's definition is searched for. Lines and columns count from 1. " +
    "The first call starts the server and waits until it knows the project.",
  input: z.object({
    ...targetFields,
    path: targetFields.path.optional(),
    offset: placeOffsetField,
    timeout_sec: serverTimeoutField,
  }),
  examples: [{ symbol: "Cart.add" }, { path: "src/cart.ts", symbol: "add" }, {
    path: "app.py",
    line: 12,
    column: 5,
  }],
  async run({ offset, timeout_sec, ...args }, ctx) {
    // On the command line the path comes first, so a lone symbol arrives as one.
    const isSymbol = ctx.view.entrance === "cli" && args.path && !args.symbol && !args.line &&
      !stat(args.path);
    const target = await searchTarget(isSymbol ? { symbol: basename(args.path!) } : args, ctx);
    const { name, source: { path } } = target;
    const instead = advice`Without a server, ${{ tool: "code_search" }} and ${{
      tool: "fs_search_text",
    }} find uses by name.`;
    const project = new ProjectFinder(ctx, instead).require(path);
    return await withServer(project, timeout_sec, ctx, async (server, ctx) => {
      const { overriding } = await relativesOf(target, name, server, ctx);
      const { answer: { references, implementations }, holders } = await wholeAnswer(server, {
        about: [target.source],
        pattern: namePattern(name),
        ask: () => askForUses(target, server, ctx),
        filesIn: ({ references }) => filesOf(references),
      }, ctx);
      if (references.length === 0) throw unknownTarget(target, server, ctx);
      const inOwnFile = references.filter(({ uri }) => target.overloads?.length && pathOfUri(uri) === path);
      requireOneSymbol(target, inOwnFile.map(({ range }) => range), ctx);
      const places = await placesOf(
        references,
        [...implementations, ...overriding.map(locationOf)],
        server,
        ctx,
      );
      const leftovers = await findLeftovers(
        { name, path, locations: references, references, holders },
        server,
        ctx,
      );
      const unresolved = leftovers.unresolved.slice(0, MAX_UNRESOLVED).map(({ source, offset }) =>
        source.placeOf(offset)
      );
      const missed = {
        ...notReached(leftovers.notReached, ctx),
        possible_uses: ctx.page(0.15).take(unresolved),
      };
      const page = ctx.page().reserve(missed);
      const candidates = places.slice(offset, offset + 1 + page.room / LEAST_BYTES_PER_PLACE);
      (await symbolsAround(candidates, ctx)).forEach((within, index) => candidates[index].within = within);
      const [shown, continuation] = pageOf(places, offset, page);
      return {
        name,
        server: server.profile.name,
        count: places.length,
        file_count: new Set(places.map(({ path }) => path)).size,
        ...missed,
        ...continuation,
        references: shown,
      };
    });
  },
  cli: { positionals: ["path", "symbol"] },
  render: (result, view) =>
    [
      `${counted(result.count, "reference")} to ${result.name} in ${
        counted(result.file_count, "file")
      }, definitions included`,
      ...renderPlaces(result.references, view),
      ...renderNotReached(result, result.name, view),
      ...result.possible_uses.length > 0 ? ["Possible uses there include:"] : [],
      ...renderPlaces(result.possible_uses, view),
    ].join("\n"),
  notes: (result, view) => continuationNotes(result, view),
});
