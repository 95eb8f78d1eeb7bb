// Carries out a server's edits on a plan, so that they are one change that passes the policy and can be undone.
import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import { ToolError } from "#base/errors.ts";
import { below } from "#base/files/location.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { Context } from "../../tool.ts";
import {
  copyTree,
  openTextFile,
  type Plan,
  removeTree,
  saveSplices,
  type TextFile,
} from "../transaction/mod.ts";
import { LIBRARY_FOLDERS } from "../search/mod.ts";
import { encodingFor, fitSplices, type Splice, withLf } from "../text/mod.ts";
import { pathAfter, type PathMove } from "./path_moves.ts";
import { changedMeanwhile, type LanguageServer } from "./server.ts";
import { pathOfUri, SourceText } from "./source_text.ts";

/** A server's edit in one form. Text edits are listed under the paths that the files have before any move. */
export interface ProjectEdit {
  texts: Map<string, TextEdit[]>;
  moves: PathMove[];
}

/** One file's edits, worked out but not yet planned. */
export interface RewrittenFile {
  file: TextFile;
  /** Offsets in `withLf(file.raw)`. */
  splices: Splice[];
}

function requirePath(uri: string): string {
  const path = pathOfUri(uri);
  if (path) return path;
  throw new ToolError("unsupported", "The change would reach into a library, so nothing was changed.");
}

/** Servers send either `changes` or `documentChanges`. */
export function projectEditOf(edit: WorkspaceEdit | null): ProjectEdit {
  const result: ProjectEdit = { texts: new Map(), moves: [] };
  const add = (uri: string, edits: TextEdit[]): void => {
    const path = pathAfter(
      requirePath(uri),
      result.moves.map(({ from, to }) => ({ from: to, to: from })).reverse(),
    );
    if (edits.length > 0) result.texts.set(path, [...result.texts.get(path) ?? [], ...edits]);
  };
  if (!edit?.documentChanges) {
    for (const [uri, edits] of Object.entries(edit?.changes ?? {})) add(uri, edits);
  }
  for (const change of edit?.documentChanges ?? []) {
    if ("textDocument" in change) add(change.textDocument.uri, change.edits as TextEdit[]);
    else if (change.kind === "rename") {
      result.moves.push({ from: requirePath(change.oldUri), to: requirePath(change.newUri) });
    } else {throw new ToolError(
        "unsupported",
        `The language server wants to ${change.kind} a file, so nothing was changed.`,
      );}
  }
  return result;
}

/** A file's edits as sorted offsets in its text. */
export function splicesOf(source: SourceText, edits: TextEdit[], { view }: Context): Splice[] {
  const all = edits.map(({ range, newText }) => ({
    start: source.offsetOf(range.start),
    end: source.offsetOf(range.end),
    text: newText,
  }));
  // A file that belongs to two projects gets each edit twice.
  const splices = [...new Map(all.map((splice) => [JSON.stringify(splice), splice])).values()]
    .sort((a, b) => a.start - b.start || a.end - b.end);
  if (splices.some(({ start, end }, at) => end < start || start < (splices[at - 1]?.end ?? 0))) {
    const cause = `The language server's edits to ${view.path(source.path)} overlap, so nothing was changed.`;
    throw new ToolError("failed", cause);
  }
  return splices;
}

/** False for an installed package's file, and for one outside the repository. */
export function isOwnFile(path: string, { project }: LanguageServer): boolean {
  return below(path, project.top)?.split("/").every((part) => !LIBRARY_FOLDERS.includes(part)) ?? false;
}

export function requireOwnFile(path: string, server: LanguageServer, { paths, view }: Context): void {
  if (paths.isDenied(path)) {
    const cause =
      "The change is blocked by policy: it would have to edit a denied file. Nothing was changed.";
    throw new ToolError("refused", cause, "Only the user's settings can change that.");
  }
  if (!isOwnFile(path, server)) {
    const cause = `The change would edit ${view.path(path)}, which is not one of the project's own files.`;
    throw new ToolError("unsupported", cause, "Nothing was changed.");
  }
}

/** Reads the files and works out their new text. Fails if one is no longer what the server saw. */
export async function rewrittenFiles(
  plan: Plan,
  texts: ProjectEdit["texts"],
  server: LanguageServer,
  ctx: Context,
): Promise<RewrittenFile[]> {
  const rewritten: RewrittenFile[] = [];
  const pacer = new Pacer(ctx.signal);
  for (const path of [...texts.keys()].sort()) {
    if (pacer.isOver) await pacer.pass();
    requireOwnFile(path, server, ctx);
    plan.paths.check(path, "write");
    const file = await openTextFile(plan, path, encodingFor(path, ctx));
    if (await server.stamps.isOutdated(path)) throw changedMeanwhile(file.shown);
    const source = new SourceText(path, withLf(file.raw));
    const splices = splicesOf(source, texts.get(path)!, ctx)
      .filter(({ start, end, text }) => source.text.slice(start, end) !== text);
    if (splices.length > 0) rewritten.push({ file, splices });
  }
  return rewritten;
}

/** Plans the new texts, each at the place to which the planned `moves` have taken its file. */
export async function saveRewritten(plan: Plan, files: RewrittenFile[], moves: PathMove[]): Promise<void> {
  for (const { file, splices } of files) {
    const moved = { ...file, real: pathAfter(file.real, moves) };
    await saveSplices(plan, moved, fitSplices(file.raw, splices)).catch((error) => {
      if (error.code !== "encoding") throw error;
      throw new ToolError(
        "encoding",
        error.message,
        "Nothing was changed. Convert that file to UTF-8, or name its encoding in the encodings setting.",
      );
    });
  }
}

/** Plans all of an edit. Its moves are copies, so that undo knows the content of a file that is also rewritten. */
export async function planProjectEdit(
  plan: Plan,
  { texts, moves }: ProjectEdit,
  server: LanguageServer,
  ctx: Context,
): Promise<RewrittenFile[]> {
  const rewritten = await rewrittenFiles(plan, texts, server, ctx);
  for (const { from, to } of moves) {
    for (const path of [from, to]) requireOwnFile(plan.locate(path, "entry"), server, ctx);
    if (plan.exists(to)) {
      const cause = `The change would move ${ctx.view.path(from)} to ${ctx.view.path(to)}, which exists.`;
      throw new ToolError("conflict", cause, "Nothing was changed.");
    }
    await copyTree(plan, from, to, ctx.signal);
    await removeTree(plan, from, ctx.signal);
  }
  await saveRewritten(plan, rewritten, moves);
  return rewritten;
}
