// The cross-check by text that references, rename, move and rewrite share. A language server or a parser answers
// only for the files that it understands, so every other file that holds the name is named in the reply.
import { counted } from "#base/text/strings.ts";
import type { Context, View } from "../../tool.ts";
import { Selection, type SelectionSpec } from "./selection.ts";

/** Folders of installed packages. Their files are neither scanned nor rewritten. */
export const LIBRARY_FOLDERS = ["node_modules", "site-packages", ".venv", "venv"];
const MAX_NAMED_OVER_MCP = 8;
const PROSE = /\.(md|rst|txt|adoc|log|lock|map|svg|csv|po)$|-lock\.\w+$|[\\/][A-Z]+$/;

/** The part of a result that names what an answer may lack. */
export interface NotReached {
  not_reached_count: number;
  /** Absolute paths, code before prose. A bounded reply holds only the first few. */
  not_reached: string[];
}

/**
 * Matches a name as a whole word, in JavaScript and in PCRE2. Only ASCII continues a word here,
 * because Chinese comments put no spaces around a name.
 */
export function wordPattern(name: string): string {
  return `(?<![A-Za-z0-9_])${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![A-Za-z0-9_])`;
}

/** The text files of any type below `path` that match a PCRE2 pattern. Ignored files and libraries are left out. */
export async function filesHolding(
  pattern: string,
  { path, exclude_globs = [], respect_common_ignores = true }:
    & Pick<SelectionSpec, "path">
    & Partial<SelectionSpec>,
  ctx: Context,
): Promise<string[]> {
  const selection = new Selection({
    path,
    pattern: "*",
    recursive: true,
    exclude_globs: [...LIBRARY_FOLDERS, ...exclude_globs],
    respect_common_ignores,
  }, ctx);
  const files = await selection.files(["--files-with-matches", "--pcre2", `--regexp=${pattern}`]);
  return files.map((file) => selection.absolute(file));
}

/** `paths` hold the name, and were not covered. */
export function notReached(paths: string[], ctx: Context): NotReached {
  const sorted = paths.toSorted((a, b) => Number(PROSE.test(a)) - Number(PROSE.test(b)));
  const page = ctx.page(0.1);
  return {
    not_reached_count: paths.length,
    not_reached: page.isBounded ? page.take(sorted.slice(0, MAX_NAMED_OVER_MCP)) : sorted,
  };
}

/** One line, or none if every file was covered. */
export function renderNotReached(
  { not_reached, not_reached_count }: NotReached,
  name: string,
  view: View,
): string[] {
  if (not_reached_count === 0) return [];
  const more = not_reached_count - not_reached.length;
  const names = [...not_reached.map((path) => view.path(path)), ...more > 0 ? [`and ${more} more`] : []];
  return [
    `Not reached, so check by hand: "${name}" stands in ${counted(not_reached_count, "file")}: ${
      names.join(", ")
    }`,
  ];
}
