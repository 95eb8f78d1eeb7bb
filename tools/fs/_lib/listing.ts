import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { capField, pathField, rare } from "../../fields.ts";
import { counted } from "#base/text/strings.ts";
import type { Context, View } from "../../tool.ts";
import { Pacer } from "#base/async/waiting.ts";
import { type EntryKind, kindOf } from "./entry_facts.ts";
import { entriesOf, type Found, Selection, selectionFields, walkTree } from "../../_engines/search/mod.ts";

export const listInput = z.object({
  path: pathField("read").default("."),
  recursive: z.boolean().default(false),
  depth: z.number().int().min(1).optional().describe("Recurse this many levels"),
  ...selectionFields,
  exclude_globs: rare(selectionFields.exclude_globs),
  max_entries: rare(capField(1000, 1)),
  offset: rare(z.number().int().min(0).default(0).describe("Entries to pass over, to continue a cut reply")),
});

export interface ListedEntry {
  path: string;
  relative: string;
  kind: EntryKind;
  /** Null if the file cannot be looked at. */
  size_bytes?: number | null;
  link_target?: string;
}

export interface Listing {
  path: string;
  count: number;
  truncated: boolean;
  next?: { offset: number };
  note: string;
  entries: ListedEntry[];
}

/** A folder's entries in order. With `filesOnly` they are files and links to files, with their sizes. */
export async function list(
  args: z.output<typeof listInput>,
  filesOnly: boolean,
  ctx: Context,
): Promise<Listing> {
  const { path, offset, max_entries = Infinity } = args;
  // A glob that names deeper levels would otherwise never match.
  const recursive = args.recursive || args.depth !== undefined || /\/.|\*\*/.test(args.pattern);
  const selection = new Selection({ ...args, recursive }, ctx);
  if (selection.onlyFile) {
    throw new ToolError(
      "unsupported",
      `${ctx.view.path(path)} is a file, not a folder.`,
      advice`Use ${{ tool: "fs_stat" }} or ${{ tool: "fs_read_text" }}.`,
    );
  }
  const entries: ListedEntry[] = [];
  const pacer = new Pacer(ctx.signal);
  const page = ctx.page();
  let [seen, count, truncated] = [0, 0, false];
  for await (const batch of recursive ? walkTree(selection) : [entriesOf(selection)]) {
    for (const [relative, kind] of batch) {
      if (pacer.isOver) await pacer.pass();
      if (!selection.matches(relative)) continue;
      const entry = describe(selection.absolute(relative), relative, kind, filesOnly);
      if ((filesOnly && entry.kind !== "file") || seen++ < offset) continue;
      truncated = count === max_entries ||
        (page.isBounded && !page.add(ctx.settings.format === "json" ? entry : renderEntry(entry, ctx.view)));
      if (truncated) break;
      entries.push(entry);
      count++;
    }
    if (ctx.stream && entries.length > 0) {
      await ctx.stream(
        "stdout",
        `${entries.splice(0).map((entry) => renderEntry(entry, ctx.view)).join("\n")}\n`,
      );
    }
    if (truncated) break;
  }
  const next = truncated ? { offset: offset + count } : undefined;
  const note = [
    (seen === 0 && selection.globAdvice) || `${counted(count, "entry", "entries")}.`,
    seen === 0 && args.pattern !== "*" && selection.depth < Infinity &&
    (recursive
      ? `Nothing below depth ${selection.depth} was listed.`
      : `Only the top was listed; pass ${ctx.view.args({ recursive: true })} to look below.`),
    seen === 0 && recursive && selection.linkAdvice,
    next && `There are more: continue with ${ctx.view.args(next)}.`,
    selection.problems.length > 0 && `Unreadable: ${selection.problems[0]}.`,
    recursive && selection.heedsIgnores &&
    `Ignored files and .git were left out; name an ignored folder or pass ${
      ctx.view.args({ respect_common_ignores: false })
    }.`,
  ].filter(Boolean).join(" ");
  return { path, count, truncated, next, note, entries };
}

function describe(path: string, relative: string, found: Found[1], withSize: boolean): ListedEntry {
  let info: Deno.FileInfo | undefined;
  let target: string | undefined;
  try {
    if (found.isSymlink) target = Deno.readLinkSync(path);
    if (found.isSymlink || (withSize && found.isFile)) info = Deno.statSync(path);
  } catch {
    // A link that leads nowhere, or a name that is not UTF-8, is still listed.
  }
  return {
    path,
    relative,
    kind: kindOf(info ?? found),
    ...(withSize && { size_bytes: info?.size ?? null }),
    ...(found.isSymlink && { link_target: target ?? "\ufffd" }),
  };
}

function renderEntry({ path, kind, size_bytes, link_target }: ListedEntry, view: View): string {
  const name = kind === "directory" ? view.paint("path", `${view.path(path)}/`) : view.path(path);
  return name + (link_target ? ` -> ${link_target}` : "") +
    (size_bytes === undefined ? "" : `\t${size_bytes ?? "?"}`);
}

export function renderListing({ entries }: Listing, view: View): string {
  return entries.map((entry) => renderEntry(entry, view)).join("\n");
}
