import type { Location } from "vscode-languageserver-protocol";
import {
  isOwnFile,
  type LanguageServer,
  pathOfUri,
  type ProjectEdit,
  SourceText,
} from "../../_engines/lsp/mod.ts";
import type { Context } from "../../tool.ts";

/** Extends a rename to the references in the project's files that the server's own edit passes over. */
export async function addUnlistedUses(
  { texts }: ProjectEdit,
  references: Location[],
  [oldName, newText]: [string, string],
  server: LanguageServer,
  ctx: Context,
): Promise<void> {
  for (const [path, inFile] of Map.groupBy(references, ({ uri }) => pathOfUri(uri))) {
    if (path === undefined || texts.has(path) || !isOwnFile(path, server)) continue;
    // A denied file is not read. Its edit stays, so that the whole rename is refused.
    const source = ctx.paths.isDenied(path)
      ? undefined
      : server.sourceOf(path) ?? await SourceText.read(path, ctx);
    // A reference may be spelled as an alias.
    const named = inFile.filter(({ range: { start, end } }) =>
      !source || source.text.slice(source.offsetOf(start), source.offsetOf(end)) === oldName
    );
    if (named.length > 0) texts.set(path, named.map(({ range }) => ({ range, newText })));
  }
}
