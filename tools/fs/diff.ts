import * as z from "zod";
import { counted } from "#base/text/strings.ts";
import { pathField, rare, withRole } from "../fields.ts";
import { defineTool, type View } from "../tool.ts";
import { type ChangedFile, countLines, hunksOf } from "../_engines/history/mod.ts";
import { paintDiff } from "../_engines/text/mod.ts";
import { openDiff } from "./_lib/history/open_diff.ts";
import { type Cursor, patchPage } from "./_lib/history/patch_page.ts";
import { renderCounts } from "./_lib/history/log.ts";

/** The share of a bounded reply that the list of files may take beside the patch. */
const SUMMARY_SHARE = 0.2;

interface FileRow {
  path: string;
  status: ChangedFile["status"];
  from?: string;
  /** With `stat`, for a text file. */
  added?: number;
  removed?: number;
}

interface Overview {
  title: string;
  file_count: number;
  /** The first few, and only on the first page. */
  files: FileRow[];
  git_changes?: string[];
}

function summaryOf({ title, file_count, files, git_changes }: Overview, view: View): string {
  const listed = files.map((file) =>
    `  ${file.status} ${file.from ? `${view.path(file.from)} -> ` : ""}${view.path(file.path)} ${
      renderCounts(file, view)
    }`.trimEnd()
  );
  return [
    `${counted(file_count, "path")} changed ${title}`,
    ...listed,
    ...files.length > 0 && files.length < file_count ? [`  and ${file_count - files.length} more`] : [],
    ...git_changes ? [`  git: ${git_changes.join(", ")}`] : [],
  ].join("\n");
}

export default defineTool({
  name: "fs_diff",
  level: "L1",
  description:
    "Show a change as a diff (default: the latest), a turn, or all since a checkpoint, whoever did it.",
  details: "Redirected or piped, the CLI prints a patch that git apply takes, binary files included. " +
    "The summary goes to stderr. An ignored file is only named, unless `path` names it.",
  input: z.object({
    change_id: withRole("id", z.string()).optional(),
    turn: z.boolean().optional().describe("The latest turn"),
    since: z.string().min(1).optional().describe("A checkpoint, an id or an age: 1h"),
    until: rare(z.string().min(1).optional().describe("Where the range ends; takes the same as since")),
    path: pathField("read", "Only at or below this").optional(),
    stat: z.boolean().optional().describe("Only count lines"),
    cursor: z.string().regex(/^\d+:\d+$/).optional().describe("Where the last page ended"),
  }),
  examples: [{}, { turn: true, stat: true }, { since: "1h" }, { since: "before-upgrade", path: "src" }],
  async run({ cursor, stat, ...asked }, callContext) {
    const diff = await openDiff(asked, cursor !== undefined, callContext);
    const { files, ctx } = diff;
    const start = (cursor ?? "0:0").split(":").map(Number) as Cursor;
    const listing = ctx.page(stat ? 1 : SUMMARY_SHARE);
    const rows: FileRow[] = [];
    for (const file of cursor && !stat ? [] : files.slice(start[0])) {
      const hunks = stat && (file.before ?? file.after) ? await hunksOf(file, ctx) : undefined;
      const { path, status, before } = file;
      const row = {
        path,
        status,
        from: status === "renamed" ? before!.path : undefined,
        ...hunks && countLines(hunks),
      };
      if (!listing.add(row)) break;
      rows.push(row);
    }
    const { patch, next } = stat
      ? { patch: "", next: start[0] + rows.length < files.length ? [start[0] + rows.length, 0] : undefined }
      : await patchPage(diff, start, ctx.page().reserve(rows));
    return {
      ...diff.names,
      path: asked.path,
      file_count: files.length,
      files: rows,
      git_changes: diff.git.length > 0 && !cursor ? diff.git.slice(0, 20) : undefined,
      stat,
      diff: patch,
      next_cursor: next?.join(":") ?? null,
    };
  },
  cli: { positionals: ["change_id"] },
  // On the CLI, stdout holds the patch alone, so that a script can test it for being empty.
  render: (result, view) =>
    [view.entrance === "mcp" || result.stat ? summaryOf(result, view) : "", paintDiff(result.diff, view)]
      .filter(Boolean).join("\n\n"),
  notes(result, view) {
    const { change_id, since, until, path, stat, next_cursor } = result;
    const same = Object.entries({ change_id, since, until, path, stat, cursor: next_cursor }).filter((
      [, value],
    ) => value);
    return [
      ...view.entrance === "cli" && !stat ? [summaryOf(result, view)] : [],
      ...next_cursor ? [`The diff goes on: ${view.args(Object.fromEntries(same))}.`] : [],
    ];
  },
});
