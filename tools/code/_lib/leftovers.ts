// Finds what will still hold the old name after a rename, and tells it from namesakes, which are rightly left.
import type { Location } from "vscode-languageserver-protocol";
import { Pacer } from "#base/async/waiting.ts";
import { DeclinedRequest } from "../../_engines/lsp/connection.ts";
import { projectFiles } from "../../_engines/lsp/file_stamps.ts";
import { languageIdOf } from "../../_engines/lsp/languages.ts";
import { pathAfter } from "../../_engines/lsp/path_moves.ts";
import type { LanguageServer } from "../../_engines/lsp/server.ts";
import { pathOfUri, type SourcePlace, SourceText } from "../../_engines/lsp/source_text.ts";
import { wordPattern } from "../../_engines/lsp/whole_answer.ts";
import { type ProjectEdit, splicesOf } from "../../_engines/lsp/workspace_edit.ts";
import { applySplices, type Splice, withLf } from "../../_engines/text/splice.ts";
import type { Context } from "../../tool.ts";
import { definitionsOf } from "./name_target.ts";

/** After this long, namesakes are listed with the rest, so that sorting them out cannot time a rename out. */
const MAX_ASKING_MS = 30_000;
const MAX_OCCURRENCES = 50_000;

export interface Leftovers {
  /** As they will lie after the rename, those that look like a use first. */
  places: SourcePlace[];
  /** Occurrences that the server knows as other symbols. */
  namesakes: number;
}

/** Lower for what is more likely a missed use: outside comments and prose, and in quotes, after a dot or called. */
function rankOf(source: SourceText, start: number, name: string, isCode: boolean): number {
  const { text } = source;
  const looksLikeUse = /["'`.#]/.test(text[start - 1] ?? "") || text[start + name.length] === "(";
  const isComment = /^\s*\*|(^|\s)(\/[/*]|# )/.test(
    text.slice(Math.max(0, start - 200), start).split("\n").at(-1)!,
  );
  return (isCode && !isComment ? 0 : 2) + (looksLikeUse ? 0 : 1);
}

function offsetAfter(offset: number, splices: Splice[]): number {
  return splices.filter(({ end }) => end <= offset)
    .reduce((at, { start, end, text }) => at + withLf(text).length - (end - start), offset);
}

export async function findLeftovers(
  name: string,
  { texts, moves }: ProjectEdit,
  server: LanguageServer,
  ctx: Context,
): Promise<Leftovers> {
  const askUntil = performance.now() + MAX_ASKING_MS;
  const isRenamed = ({ uri, range: { start } }: Location): boolean =>
    texts.get(pathOfUri(uri) ?? "")?.some(({ range }) =>
      range.start.line === start.line && range.start.character === start.character
    ) ?? false;
  const isNamesake = async (source: SourceText, offset: number): Promise<boolean> => {
    if (!server.sourceOf(source.path)) return false;
    if (performance.now() > askUntil) {
      ctx.warn("Not all of the remaining places were looked up, so some may be other symbols.");
      return false;
    }
    const definitions = await definitionsOf({ source, offset }, server, ctx.signal).catch((error) =>
      error instanceof DeclinedRequest ? [] : Promise.reject(error)
    );
    return definitions.length > 0 && !definitions.some(isRenamed);
  };

  const found: { place: SourcePlace; rank: number }[] = [];
  let namesakes = 0;
  const pacer = new Pacer(ctx.signal);
  for (const path of await projectFiles(server.project.top, { holding: wordPattern(name) }, ctx)) {
    if (pacer.isOver) await pacer.pass();
    if (found.length >= MAX_OCCURRENCES) {
      ctx.warn(`The search for the old name stopped after ${found.length} places.`);
      break;
    }
    const source = new SourceText(path, withLf((await SourceText.read(path, ctx)).text));
    const splices = splicesOf(source, texts.get(path) ?? [], ctx);
    const after = new SourceText(pathAfter(path, moves), applySplices(source.text, splices));
    const isSource = languageIdOf(path, server.project.language) !== undefined;
    const offsets = source.text.matchAll(new RegExp(wordPattern(name), "g")).map(({ index }) => index)
      .filter((at) => !splices.some(({ start, end }) => start <= at + name.length && at <= end))
      .take(MAX_OCCURRENCES).toArray();
    if (isSource && offsets.length > 0 && texts.has(path)) await server.open([path], ctx);
    for (const offset of offsets) {
      if (await isNamesake(source, offset)) namesakes++;
      else {
        const rank = rankOf(source, offset, name, isSource);
        found.push({ place: after.placeOf(offsetAfter(offset, splices)), rank });
      }
    }
  }
  return { places: found.sort((a, b) => a.rank - b.rank).map(({ place }) => place), namesakes };
}
