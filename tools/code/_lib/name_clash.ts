// Refuses a rename after which a name would mean something else. Few servers check that, and a captured name
// gives no compiler error. So the server is shown the renamed texts, and asked what the names mean there.
import type { Location } from "vscode-languageserver-protocol";
import { ToolError } from "#base/errors.ts";
import {
  canOpen,
  definitionsOf,
  diagnose,
  type Finding,
  type LanguageServer,
  locationOf,
  noneIfDeclined,
  referencesOf,
  SourceText,
  type Spot,
  startsOf,
} from "../../_engines/lsp/mod.ts";
import { filesHolding, wordPattern } from "../../_engines/search/mod.ts";
import { listPaths } from "../../_engines/text/mod.ts";
import type { Context } from "../../tool.ts";
import type { NameTarget } from "./name_target.ts";
import { relativesOf } from "./overrides.ts";
import type { RenamePreview } from "./rename_preview.ts";

export interface Renaming {
  target: NameTarget;
  newName: string;
  preview: RenamePreview;
  /** The symbol's references before the rename. */
  references: Location[];
}

function occurrences(name: string, source: SourceText): Spot[] {
  return [...source.text.matchAll(new RegExp(wordPattern(name), "g"))].map(({ index }) => ({
    source,
    offset: index,
  }));
}

/** Where the new name will stand in place of the old. `{ rate }` may become `{ rate: tax }`. */
function renamedSpots({ preview, newName }: Renaming, server: LanguageServer): Spot[] {
  return [...preview.files.values()].filter(({ before }) => canOpen(before.path, server))
    .flatMap(({ before, splices }) =>
      splices.flatMap(({ start, text }) => {
        const { source, offset } = preview.spotAfter({ source: before, offset: start });
        return occurrences(newName, new SourceText("", text)).map((each) => ({
          source,
          offset: offset + each.offset,
        }));
      })
    );
}

/** The first place whose meaning would change, and how. `taken` are the places that hold the new name today. */
async function findClash(
  renaming: Renaming,
  taken: Spot[],
  earlier: Finding[],
  server: LanguageServer,
  ctx: Context,
): Promise<[Spot, string] | undefined> {
  const { target, newName, preview, references } = renaming;
  const renamed = renamedSpots(renaming, server);
  const start = preview.spotAfter(target);
  const asked = renamed.find(({ source, offset }) => source === start.source && offset >= start.offset - 1) ??
    renamed[0];
  await server.open([...new Set(taken.map(({ source }) => source.path))], ctx);
  await server.untilReady(ctx.signal);
  const [wasUse, isUse] = [references, await referencesOf(asked, server, ctx.signal)].map(startsOf);
  const captured = taken.find((spot) =>
    !wasUse(locationOf(spot)) && isUse(locationOf(preview.spotAfter(spot)))
  );
  if (captured) {
    return [preview.spotAfter(captured), `the other ${newName} here would become the renamed one`];
  }

  const isOther = startsOf(
    taken.filter((spot) => !wasUse(locationOf(spot))).map((spot) => locationOf(preview.spotAfter(spot))),
  );
  const isRenamed = startsOf(renamed.map(locationOf));
  for (const spot of renamed.filter((each) => !isUse(locationOf(each)))) {
    const definitions = await definitionsOf(spot, server, ctx.signal).catch(noneIfDeclined);
    if (definitions.some(isOther) && !definitions.some(isRenamed)) {
      return [spot, `it would mean another ${newName} here`];
    }
  }

  const keyOf = ({ problem: { path, line, code } }: Finding): string => `${line} ${code} ${path}`;
  const known = new Set(earlier.map(keyOf));
  for (const finding of await diagnose(editedAmong(taken, preview), server, ctx)) {
    const { source, diagnostic, problem } = finding;
    const offset = source.offsetOf(diagnostic.range.start);
    if (
      problem.severity === "error" && !known.has(keyOf(finding)) && source.text.startsWith(newName, offset)
    ) {
      return [{ source, offset }, problem.message.replace(/\.$/, "")];
    }
  }
}

function editedAmong(spots: Spot[], { files }: RenamePreview): string[] {
  return [...new Set(spots.map(({ source }) => source.path))].filter((path) => files.has(path));
}

export async function requireNoClash(
  renaming: Renaming,
  server: LanguageServer,
  ctx: Context,
): Promise<void> {
  const { target, newName, preview } = renaming;
  const holders = await filesHolding(wordPattern(newName), { path: server.project.root }, ctx);
  const isEdited = (path: string): boolean => preview.files.has(path);
  // The server cannot be shown a file that moves, nor one that it reads only from disk.
  const canBeShown = (path: string): boolean => preview.edit.moves.length === 0 && canOpen(path, server);
  const unchecked = holders.filter((path) => isEdited(path) && !canBeShown(path));
  if (unchecked.length > 0) {
    const names = listPaths(unchecked, unchecked.length, ctx.view);
    ctx.warn(`"${newName}" already stood in ${names}. Check that it does not clash.`);
  }
  const others = holders.filter((path) => !isEdited(path) && canBeShown(path)).slice(0, server.maxOpened);
  const shown = [...holders.filter((path) => isEdited(path) && canBeShown(path)), ...others];
  if (shown.length === 0) return;
  const sources = await Promise.all(
    shown.map((path) => preview.files.get(path)?.before ?? SourceText.read(path, ctx)),
  );
  const taken = sources.flatMap((source) => occurrences(newName, source));
  const earlier = await diagnose(editedAmong(taken, preview), server, ctx);
  const texts = [...preview.files.values()].map(({ after }) => after).filter(({ path }) =>
    canOpen(path, server)
  );
  const [relative] = (await relativesOf(target, newName, server, ctx)).all;
  const clash: [Spot, string] | undefined = relative
    ? [relative, "one of the two would override the other"]
    : await server.withTexts(texts, ctx, () => findClash(renaming, taken, earlier, server, ctx));
  await server.connection.ping(ctx.signal);
  if (!clash) return;
  const [{ source, offset }, reason] = clash;
  const { path, line, text } = source.placeOf(offset);
  const cause = `${target.name} cannot be renamed to ${newName}: ${reason}.\n${
    ctx.view.path(path)
  }:${line}: ${text}`;
  throw new ToolError(
    "conflict",
    cause,
    `Nothing was changed. Choose another name, or rename the other ${newName} first.`,
  );
}
