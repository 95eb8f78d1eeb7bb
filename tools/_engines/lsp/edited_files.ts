// The part of a reply that lists the files which a server's edit changed.
import { counted } from "#base/text/strings.ts";
import type { Page } from "../../page.ts";
import type { View } from "../../tool.ts";
import { diffOfSplices, fitSplices, paintDiff, SHORT_DIFF_LINES } from "../text/mod.ts";
import { pathAfter, type PathMove } from "./path_moves.ts";
import type { RewrittenFile } from "./workspace_edit.ts";

export interface EditedFiles {
  edit_count: number;
  file_count: number;
  /** Not all of the files are listed. */
  truncated: boolean;
  files: { path: string; edits: number; diff?: string }[];
}

export function editedFiles(
  rewritten: RewrittenFile[],
  moves: PathMove[],
  withDiffs: boolean,
  page: Page,
): EditedFiles {
  const all = rewritten.map(({ file, splices }) => ({
    path: pathAfter(file.real, moves),
    edits: splices.length,
    diff: withDiffs
      ? diffOfSplices(
        file.raw,
        fitSplices(file.raw, splices),
        page.isBounded ? SHORT_DIFF_LINES : Infinity,
      )
      : undefined,
  }));
  const files = page.take(all);
  return {
    edit_count: all.reduce((sum, { edits }) => sum + edits, 0),
    file_count: all.length,
    truncated: files.length < all.length,
    files,
  };
}

export function renderEditedFiles({ files, file_count, truncated }: EditedFiles, view: View): string[] {
  return [
    ...files.flatMap(({ path, edits, diff }) => [
      `${view.paint("path", view.path(path))}: ${edits}`,
      ...diff ? [paintDiff(diff, view)] : [],
    ]),
    ...truncated ? [`(${counted(file_count - files.length, "more file")})`] : [],
  ];
}
