import * as z from "zod";
import type { Location } from "vscode-languageserver-protocol";
import { counted } from "#base/text/strings.ts";
import { withServer } from "../_engines/lsp/pool.ts";
import { ProjectFinder } from "../_engines/lsp/project.ts";
import type { LanguageServer } from "../_engines/lsp/server.ts";
import { pathOfUri, type SourcePlace, SourceText } from "../_engines/lsp/source_text.ts";
import { serverTimeoutField } from "../_engines/lsp/timeout_field.ts";
import { wholeAnswer } from "../_engines/lsp/whole_answer.ts";
import { sortByPath } from "../_engines/search/selection.ts";
import { type Context, defineTool } from "../tool.ts";
import {
  findTarget,
  namesATarget,
  paramsOf,
  requireOneSymbol,
  targetFields,
  unknownTarget,
} from "./_lib/name_target.ts";
import { continuationNotes, pageOf, placeOffsetField, renderPlaces } from "./_lib/place_list.ts";

async function placesOf(locations: Location[], server: LanguageServer, ctx: Context): Promise<SourcePlace[]> {
  const places: SourcePlace[][] = [];
  const byUri = Map.groupBy(locations, ({ uri }) => uri);
  // Through links, several URIs may name one file.
  for (const [path, groups] of Map.groupBy(byUri, ([uri]) => pathOfUri(uri))) {
    if (path === undefined) ctx.warn("References in compiled libraries are left out.");
    else if (ctx.paths.isDenied(path)) ctx.warn("References in denied files are left out.");
    else {
      const source = server.sourceOf(path) ?? await SourceText.read(path, ctx);
      const offsets = groups.flatMap(([, inFile]) => inFile.map(({ range }) => source.offsetOf(range.start)));
      places.push([...new Set(offsets)].sort((a, b) => a - b).map((offset) => source.placeOf(offset)));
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
  description: "A symbol's definition and uses, without namesakes, from the language server.",
  details:
    "Lines and columns count from 1. The first call starts the server and waits until it knows the project.",
  input: z.object({ ...targetFields, offset: placeOffsetField, timeout_sec: serverTimeoutField })
    .check(namesATarget),
  examples: [{ path: "src/cart.ts", symbol: "Cart.add" }, { path: "app.py", line: 12, column: 5 }],
  async run(args, ctx) {
    const path = ctx.paths.check(args.path, "read");
    const target = await findTarget(await SourceText.read(path, ctx), args, ctx);
    const instead = `Without a server, ${ctx.view.tool("code_search")} and ${
      ctx.view.tool("fs_search_text")
    } find uses by name.`;
    const project = new ProjectFinder(ctx, instead).require(path);
    return await withServer(project, args.timeout_sec, ctx, async (server, ctx) => {
      const params = { ...paramsOf(target), context: { includeDeclaration: true } };
      const locations = await wholeAnswer(server, {
        about: [target.source],
        word: target.name,
        ask: async () =>
          await server.connection.request<Location[] | null>("textDocument/references", params, ctx.signal) ??
            [],
        filesIn: (found) => [...new Set(found.map(({ uri }) => uri))].flatMap((uri) => pathOfUri(uri) ?? []),
      }, ctx);
      if (locations.length === 0) throw unknownTarget(target, server, ctx);
      const inOwnFile = locations.filter(({ uri }) => target.overloads?.length && pathOfUri(uri) === path);
      requireOneSymbol(target, inOwnFile.map(({ range }) => range), ctx);
      const places = await placesOf(locations, server, ctx);
      const [references, continuation] = pageOf(places, args.offset, ctx);
      return {
        name: target.name,
        server: server.profile.name,
        count: places.length,
        file_count: new Set(places.map(({ path }) => path)).size,
        ...continuation,
        references,
      };
    });
  },
  cli: { positionals: ["path", "symbol"] },
  render: ({ name, count, file_count, references }, view) =>
    [
      `${counted(count, "reference")} to ${name} in ${counted(file_count, "file")}, definitions included`,
      ...renderPlaces(references, view),
    ].join("\n"),
  notes: (result, view) => continuationNotes(result, view),
});
