import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { counted, leadingWithin, replySize } from "#base/text/strings.ts";
import { pathField, withRole } from "../fields.ts";
import { type Context, defineTool, type View } from "../tool.ts";
import type { HistoryEntry } from "../_engines/history/entries.ts";
import { Journal } from "../_engines/transaction/journal.ts";
import { warnOfUnrecorded, withStore } from "../_engines/history/snapshots/recording.ts";
import type { Store } from "../_engines/history/snapshots/store.ts";
import { paintDiff } from "../_engines/text/diff.ts";
import {
  type ChangedFile,
  type ContentSource,
  filesOfDifferences,
  filesOfEdit,
  fromDisk,
} from "./_lib/history/changed_files.ts";
import { changeById, checkpointBy, latestChange } from "./_lib/history/choose.ts";
import { type Cursor, patchPage } from "./_lib/history/patch_page.ts";
import { Selection } from "./_lib/history/selection.ts";
import { inWorkspace, openHistory } from "./_lib/history/workspace.ts";

/** The share of a bounded reply that the list of files may take. */
const SUMMARY_SHARE = 0.2;

async function filesOf(entry: HistoryEntry, store: Store, ctx: Context): Promise<ChangedFile[]> {
  const fromPack: ContentSource = async (wanted, path) =>
    store.pack.has(wanted.hash)
      ? await store.pack.read(wanted.hash, ctx.view.path(path))
      : await fromDisk(wanted, path);
  if (entry.kind === "edit") return filesOfEdit(entry, new Journal(ctx.settings.stateDir), fromPack);
  const body = store.records.body(entry.summary.id);
  const comparison = body.tree ? await store.changesSince(body.tree, ctx, ctx.signal) : body;
  warnOfUnrecorded(comparison, ctx);
  return filesOfDifferences(comparison.differences, fromPack);
}

interface Overview {
  change_id: string | null;
  since: string | null;
  file_count: number;
  /** The first few, and only on the first page. */
  files: { path: string; status: ChangedFile["status"]; from?: string }[];
}

function summaryOf({ change_id, since, file_count, files }: Overview, view: View): string {
  const title = `${counted(file_count, "path")} changed ${
    since ? `since checkpoint ${since}` : `in ${change_id}`
  }`;
  const listed = files.map(({ path, status, from }) =>
    `  ${status} ${from ? `${view.path(from)} -> ` : ""}${view.path(path)}`
  );
  const more = files.length > 0 && files.length < file_count
    ? [`  and ${file_count - files.length} more`]
    : [];
  return [title, ...listed, ...more].join("\n");
}

export default defineTool({
  name: "fs_diff",
  level: "L1",
  description: "Show one change as a diff (default: the latest), or all since a checkpoint, whoever did it.",
  details:
    "Redirected or piped, the CLI prints a patch that git apply takes, binary files included. The summary goes to stderr.",
  input: z.object({
    change_id: withRole("id", z.string()).optional(),
    since: z.string().min(1).optional().describe("A checkpoint's id or name"),
    path: pathField("read", "Only at or below this").optional(),
    cursor: z.string().regex(/^\d+:\d+$/).optional().describe(
      "Where the last page ended",
    ),
  }),
  examples: [{}, { change_id: "0mvjyx1k2" }, { since: "before-upgrade", path: "src" }],
  async run({ change_id: id, since, path, cursor }, callContext) {
    if (id !== undefined && since !== undefined) {
      throw new ToolError("invalid_arguments", "Give change_id or since, not both.");
    }
    const here = await openHistory(callContext, "L1");
    const places = path === undefined ? undefined : Selection.of([path]);
    const entry = since !== undefined
      ? checkpointBy(since, here)
      : id !== undefined
      ? changeById(id, "since", here)
      : latestChange(places, here);
    const ctx = inWorkspace(here, entry.summary.workspace, "L1");
    return await withStore(ctx, async (store) => {
      const all = (await filesOf(entry, store, ctx)).filter((file) => {
        const paths = [file.path, file.before?.path ?? file.path];
        return !paths.some((each) => ctx.paths.isDenied(each)) &&
          (!places || paths.some((each) => places.holds(each)));
      });
      const summary = cursor ? [] : all.map(({ path, status, before }) => ({
        path,
        status,
        from: status === "renamed" ? before!.path : undefined,
      }));
      const files = leadingWithin(
        summary,
        ctx.budget * SUMMARY_SHARE,
        (file) => replySize(JSON.stringify(file)),
      );
      const start = (cursor ?? "0:0").split(":").map(Number) as Cursor;
      const { diff, next } = await patchPage(all, start, ctx.budget - replySize(JSON.stringify(files)), ctx);
      return {
        change_id: since === undefined ? entry.summary.id : null,
        since: since === undefined ? null : entry.summary.id,
        path,
        file_count: all.length,
        files,
        diff,
        next_cursor: next?.join(":") ?? null,
      };
    });
  },
  cli: { positionals: ["change_id"] },
  // On the CLI, stdout holds the patch alone, so that a script can test it for being empty.
  render: (result, view) =>
    [...view.entrance === "cli" ? [] : [summaryOf(result, view)], paintDiff(result.diff, view)].filter(
      Boolean,
    ).join("\n\n"),
  notes(result, view) {
    const { change_id, since, path, next_cursor } = result;
    const same = { ...since ? { since } : { change_id }, ...path && { path } };
    return [
      ...view.entrance === "cli" ? [summaryOf(result, view)] : [],
      ...next_cursor ? [`The diff goes on: ${view.args({ ...same, cursor: next_cursor })}.`] : [],
    ];
  },
});
