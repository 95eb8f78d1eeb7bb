// The person's verdict as the caller gets it.
import { maskSecrets } from "#base/secrets.ts";
import { shorten } from "#base/text/strings.ts";
import { IgnoreRules } from "../../../_engines/git/mod.ts";
import { isPrivate } from "../../../_engines/history/mod.ts";
import type { Context, View } from "../../../tool.ts";
import type { HistorySource } from "./history_source.ts";
import type { LineComment, Part } from "./model.ts";

const MAX_QUOTED = 200;

export interface RejectedPart {
  change_id: string;
  /** What the change was, when all of it is rejected. */
  title?: string;
  path?: string;
  /** The lines are those of the file as the change left it. */
  hunks?: { number: number; start_line: number; end_line: number }[];
}

export interface ReportedComment {
  change_id: string;
  path: string;
  line: number;
  /** "old" is a line that the change removed, with the number that it had. */
  side: "old" | "new";
  /** The line's text. Null for an ignored file, which may hold passwords. */
  code: string | null;
  text: string;
}

export async function reportPart({ step, path, hunks }: Part, source: HistorySource): Promise<RejectedPart> {
  if (!path) {
    return {
      change_id: step,
      title: source.turns.flatMap(({ steps }) => steps).find(({ id }) => id === step)!.title,
    };
  }
  const chosen = hunks &&
    (await source.diffOf(step, path)).hunks.filter(({ number }) => hunks.includes(number));
  return {
    change_id: step,
    path,
    hunks: chosen?.map(({ number, lines }) => {
      const numbers = lines.flatMap(({ newNumber }) => newNumber ?? []);
      return { number, start_line: numbers[0] ?? 1, end_line: numbers.at(-1) ?? 1 };
    }),
  };
}

export async function reportComments(
  comments: LineComment[],
  source: HistorySource,
  ctx: Context,
): Promise<ReportedComment[]> {
  const rules = new IgnoreRules(ctx.env, { from: ctx.settings.workspace });
  return await Promise.all(comments.map(async ({ step, path, line, isRemoved, code, text }) => ({
    change_id: step,
    path,
    line,
    side: isRemoved ? "old" : "new",
    code: isPrivate((await source.fileOf(step, path))!, rules)
      ? null
      : shorten(maskSecrets(code.trim(), ctx.env), MAX_QUOTED),
    text,
  })));
}

export function renderPart({ change_id, title, path, hunks }: RejectedPart, view: View): string[] {
  if (!path) return [`  all of ${change_id} (${shorten(title!, 100)})`];
  return hunks?.map(({ number, start_line, end_line }) =>
    `  ${view.path(path)}, lines ${start_line}-${end_line} (hunk ${number} of ${change_id})`
  ) ?? [`  ${view.path(path)} (in ${change_id})`];
}

export function renderComment(
  { change_id, path, line, side, code, text }: ReportedComment,
  view: View,
): string[] {
  const place = `${view.path(path)}:${line} (${side === "old" ? "a line removed by " : ""}${change_id})`;
  return [`  ${place}: ${text.replaceAll("\n", "\n    ")}`, ...code ? [`    > ${code}`] : []];
}
