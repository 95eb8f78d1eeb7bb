import { parse } from "node:path";
import { ToolError } from "#base/errors.ts";
import { below, slashed } from "#base/files/location.ts";
import { replySize, takeBytes } from "#base/text/strings.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { Context } from "../../../tool.ts";
import { listPaths } from "../../../_engines/text/change_text.ts";
import { paintDiff } from "../../../_engines/text/diff.ts";
import { gitPatchOf, type PatchSide } from "../../../_engines/text/git_patch.ts";
import type { ChangedFile, Version } from "./changed_files.ts";

const LINES_PER_WRITE = 2000;

/** Where a page starts: the number of the file, and of the line in its patch. */
export type Cursor = [file: number, line: number];

/** Undefined if the bytes of a version cannot be had. */
async function patchOf({ before, after }: ChangedFile, ctx: Context): Promise<string[] | undefined> {
  const sideOf = async (version: Version): Promise<PatchSide | null> => {
    const { path, mode } = version;
    const name = below(path, ctx.settings.workspace) ?? slashed(path.slice(parse(path).root.length));
    const bytes = await version.read();
    return bytes ? { name, mode, bytes } : null;
  };
  const [old, fresh] = [before && await sideOf(before), after && await sideOf(after)];
  // Binary data is of use only to `git apply`, and would fill a terminal or a bounded reply.
  return old === null || fresh === null
    ? undefined
    : gitPatchOf(old, fresh, ctx.budget === Infinity && !ctx.colour);
}

/** As much of the patch as fits into `room`. Only the files on this page are read, and a long patch is streamed. */
export async function patchPage(
  files: ChangedFile[],
  [firstFile, firstLine]: Cursor,
  room: number,
  ctx: Context,
): Promise<{ diff: string; next?: Cursor }> {
  if (firstFile > 0 && firstFile >= files.length) {
    throw new ToolError(
      "invalid_arguments",
      "The cursor lies past the end of this diff.",
      "Start again without it.",
    );
  }
  const { format } = ctx.settings;
  const pacer = new Pacer(ctx.signal);
  const shown: string[] = [];
  const missing: string[] = [];
  let next: Cursor | undefined;
  for (let index = firstFile; index < files.length && !next; index++) {
    if (pacer.isOver) await pacer.pass();
    const lines = await patchOf(files[index], ctx);
    if (!lines) missing.push(files[index].path);
    for (let at = index === firstFile ? firstLine : 0; lines && at < lines.length && !next; at++) {
      const line = `${lines[at]}\n`;
      const left = room === Infinity ? room : room - replySize(line, format);
      if (left >= 0) shown.push(line);
      else if (shown.length > 0) next = [index, at];
      else {
        shown.push(`${takeBytes(line, room, format)}...\n`);
        ctx.warn("A line that is longer than a whole reply is cut short.");
      }
      room = left;
    }
    if (ctx.stream && shown.length > LINES_PER_WRITE) {
      await ctx.stream("stdout", paintDiff(shown.splice(0).join(""), ctx.view));
    }
  }
  if (missing.length > 0) {
    const paths = listPaths(missing, missing.length, ctx.view);
    ctx.warn(`The diff leaves out ${paths}: too large to show, or changed since with no copy kept.`);
  }
  return { diff: shown.join(""), next };
}
