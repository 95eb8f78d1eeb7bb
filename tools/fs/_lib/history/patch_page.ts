import { parse } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { ToolError } from "#base/errors.ts";
import { below, slashed } from "#base/files/location.ts";
import { utf8 } from "#base/text/strings.ts";
import type { Page } from "../../../page.ts";
import {
  bytesOfFile,
  type ChangedFile,
  namePaths,
  rawTextsOf,
  textsOf,
} from "../../../_engines/history/mod.ts";
import { type Encoding, gitPatchOf, paintDiff, UTF8, withBytesSpelled } from "../../../_engines/text/mod.ts";
import type { OpenDiff } from "./open_diff.ts";

const LINES_PER_WRITE = 2000;

/** Where a page starts: the number of the file, and of the line in its patch. */
export type Cursor = [file: number, line: number];

/** `encoding` is set if the hunks must be written in it. Undefined if the bytes of a version cannot be had. */
async function patchOf(
  file: ChangedFile,
  { top, ctx }: OpenDiff,
  isForGit: boolean,
): Promise<{ lines: string[]; encoding?: Encoding } | undefined> {
  const bytes = await bytesOfFile(file);
  if (!bytes) return undefined;
  const texts = await textsOf(file, bytes, ctx) ?? (isForGit ? undefined : await rawTextsOf(bytes));
  const isPiped = isForGit && ctx.stream !== undefined;
  // Git takes lines in any encoding that keeps ASCII as it is, and UTF-16 only as binary data.
  const decoded = texts && texts.encoding !== UTF8 && !(isForGit && texts.encoding.unit > 1)
    ? texts
    : undefined;
  const shown = decoded ? [decoded.before, decoded.after].map((text) => utf8(withBytesSpelled(text))) : bytes;
  const [old, fresh] = [file.before, file.after].map((version, at) =>
    version &&
    {
      name: below(version.path, top) ?? slashed(version.path.slice(parse(version.path).root.length)),
      mode: version.mode,
      bytes: shown[at],
    }
  );
  return { lines: gitPatchOf(old, fresh, isForGit), encoding: isPiped ? decoded?.encoding : undefined };
}

/** As much of the patch as fits on the page. Only the files on it are read, and a long patch is streamed. */
export async function patchPage(
  diff: OpenDiff,
  [firstFile, firstLine]: Cursor,
  page: Page,
): Promise<{ patch: string; next?: Cursor }> {
  const { files, hidden, ctx } = diff;
  if (firstFile > 0 && firstFile >= files.length) {
    throw new ToolError(
      "invalid_arguments",
      "The cursor lies past the end of this diff.",
      "Start again without it.",
    );
  }
  // Binary data is of use only to `git apply`, and would fill a terminal or a bounded reply.
  const isForGit = !page.isBounded && !ctx.colour;
  const pacer = new Pacer(ctx.signal);
  const shown: string[] = [];
  const missing: string[] = [];
  let next: Cursor | undefined;
  for (let index = firstFile; index < files.length && !next; index++) {
    if (pacer.isOver) await pacer.pass();
    if (hidden.has(files[index])) continue;
    const patch = diff.current?.index === index
      ? { lines: diff.current.lines, encoding: undefined }
      : await patchOf(files[index], diff, isForGit);
    if (!patch) missing.push(files[index].path);
    const { lines = [], encoding } = patch ?? {};
    const hunksAt = encoding
      ? Math.max(0, lines.findIndex((line) => line.startsWith("@@"))) || lines.length
      : lines.length;
    for (let at = index === firstFile ? firstLine : 0; at < hunksAt && !next; at++) {
      const line = `${lines[at]}\n`;
      if (shown.length === 0 && page.isBounded && page.costOf(line) > page.room) {
        shown.push(`${page.takeText(line)}...\n`);
        ctx.warn("A line that is longer than a whole reply is cut short.");
      } else if (page.add(line)) shown.push(line);
      else [next, diff.current] = [[index, at], { index, lines }];
    }
    if (ctx.stream && (encoding || shown.length > LINES_PER_WRITE)) {
      await ctx.stream("stdout", paintDiff(shown.splice(0).join(""), ctx.view));
      if (encoding) {
        await ctx.stream(
          "stdout",
          encoding.encode(lines.slice(hunksAt).map((line) => `${line}\n`).join("")),
        );
      }
    }
  }
  const paths = namePaths(missing, ctx);
  if (paths) ctx.warn(`The diff leaves out ${paths}: too large to show, or no copy was kept.`);
  return { patch: shown.join(""), next };
}
