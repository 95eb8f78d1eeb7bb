import * as z from "zod";
import { ToolError, toToolError } from "#base/errors.ts";
import { rare, withRole } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { reachPerson } from "../_engines/ask/mod.ts";
import { printable } from "../_engines/ask/printable.ts";
import {
  catchUp,
  type Change,
  isUndo,
  isWork,
  listChanges,
  type RangeArguments,
  rangeOf,
} from "../_engines/history/mod.ts";
import { HistorySource } from "./_lib/review/history_source.ts";
import { reviewInWindow } from "./_lib/review/in_window.ts";
import { reviewOnTerminal } from "./_lib/review/on_terminal.ts";
import { renderComment, renderPart, reportComments, reportPart } from "./_lib/review/report.ts";

const RECENT_STEPS = 200;

/** Newest first. An undo is no step of its own: what it took back is shown as undone. */
async function changesToReview(range: RangeArguments, ctx: Context): Promise<Change[]> {
  if (Object.values(range).some(Boolean)) {
    return (await rangeOf(ctx, range)).changes.filter((change) => !isUndo(change));
  }
  await catchUp(ctx);
  const recent = listChanges(ctx.settings).filter((change) => isWork(change) && !isUndo(change)).take(
    RECENT_STEPS + 1,
  ).toArray();
  if (recent.length > RECENT_STEPS) {
    ctx.warn(
      `Only the newest ${RECENT_STEPS} steps were shown. ${ctx.view.args({ since: "30d" })} shows more.`,
    );
  }
  return recent.slice(0, RECENT_STEPS);
}

export default defineTool({
  name: "ui_review",
  level: "L4",
  description: "Show the recent changes to the user in a window, and wait. What they reject is undone. " +
    "Returns that, and their comments on lines.",
  details:
    "Nothing changes until they apply, which is one change that can be undone. Without a display, the CLI " +
    "asks hunk by hunk on the terminal. It exits with 1 if they leave without applying, or nothing could be taken back.",
  input: z.object({
    change_id: rare(withRole("id", z.string()).optional().describe("Only this change or turn")),
    turn: z.boolean().default(false).describe("Only the latest turn"),
    since: z.string().min(1).optional().describe("A checkpoint, an id or a time such as 1h"),
    until: rare(z.string().min(1).optional().describe("As since")),
    message: z.string().default("").describe("Shown above the changes"),
  }),
  examples: [{}, { turn: true, message: "Is the rounding right?" }, { since: "1h" }],
  hints: { openWorld: false },
  async run({ message, ...range }, ctx) {
    const changes = await changesToReview(range, ctx);
    if (changes.length === 0) {
      throw new ToolError(
        "not_found",
        `There are no recorded changes to review in ${ctx.settings.workspace}.`,
      );
    }
    const source = await HistorySource.of(changes, ctx);
    const isCli = ctx.settings.entrance === "cli";
    ctx.progress(0, undefined, "Waiting for a person to review the changes");
    const verdict = await reachPerson(ctx, {
      inWindow: () => reviewInWindow(source, printable(message), ctx),
      throughEntrance: isCli ? (ask) => reviewOnTerminal(source, ask, ctx) : undefined,
      otherwise: isCli ? undefined : "Ask the user to run `codextools review` in a terminal.",
    });
    const { rejected = [], comments = [] } = verdict ?? {};
    const result = {
      closed: verdict === undefined,
      rejected: await Promise.all(rejected.map((part) => reportPart(part, source))),
      comments: await reportComments(comments, source, ctx),
      change_id: null as string | null,
      undo_error: null as string | null,
    };
    // What the person chose and wrote must reach the caller even if the files have changed under it.
    try {
      if (rejected.length > 0) result.change_id = (await source.takeBack(rejected)).change_id;
    } catch (error) {
      ctx.signal.throwIfAborted();
      result.undo_error = toToolError(error).message;
    }
    return result;
  },
  cli: { positionals: ["change_id"], exitCode: ({ closed, undo_error }) => closed || undo_error ? 1 : 0 },
  render({ closed, rejected, comments, change_id, undo_error }, view) {
    if (closed) return "The review was closed without an answer. Nothing was changed.";
    const who = view.entrance === "cli" ? "You" : "The user";
    const heading = rejected.length === 0
      ? `${who} rejected nothing.`
      : undo_error
      ? `${who} rejected these, but they could not be taken back, and nothing was changed:`
      : `${who} rejected these, and they have been taken back${
        change_id ? ` (change_id ${change_id})` : ""
      }:`;
    return [
      heading,
      ...rejected.flatMap((part) => renderPart(part, view)),
      ...undo_error ? [undo_error] : [],
      ...comments.length > 0 ? ["Comments, at the line numbers of the change that they name:"] : [],
      ...comments.flatMap((comment) => renderComment(comment, view)),
    ].join("\n");
  },
});
