import type { Location } from "vscode-languageserver-protocol";
import type { LanguageServer } from "../../_engines/lsp/server.ts";
import { pathOfUri, SourceText } from "../../_engines/lsp/source_text.ts";
import { isOwnFile, type ProjectEdit } from "../../_engines/lsp/workspace_edit.ts";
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
