import { isRedrawn, lastState } from "#base/text/redraws.ts";
import { byteLength, counted, formatBytes, replySize, takeBytes } from "#base/text/strings.ts";
import type { Context, View } from "../../../tool.ts";
import { renderCommandChanges } from "../../../_engines/history/command_changes.ts";
import type { Background, ProcessState } from "../background.ts";
import { failureHints } from "../failure_hints.ts";
import type { ScreenView } from "../terminal/screen.ts";
import { describeLog, type Log, LOG_BYTES, type SavedLog } from "./log.ts";
import { encodingAdvice, everyState, isForModel } from "./plain_text.ts";
import { describeShortened, digestLog, type Shortened } from "./shortening.ts";

const TAIL_HINT_BYTES = 4000;

export interface LogPage extends SavedLog, Partial<ScreenView> {
  output: string;
  offset: number;
  next_offset: number;
  /** All that the process has printed. */
  total_bytes: number;
  /** Asked for, but no longer in memory. */
  dropped_bytes: number;
  /** There is more after `next_offset`. */
  truncated: boolean;
  /** Earlier states of lines that `output` leaves out. */
  redraws?: number;
  shortened?: Shortened;
  hints?: string[];
}

/** Where a read starts: after what was shown, at an offset, or that far from the end if it is negative. */
export function startOfRead({ log, shown }: Background, offset: number = shown): number {
  return offset < 0 ? Math.max(log.start, log.end + offset) : offset;
}

/**
 * As much of the log from `from` as a reply holds, which then counts as shown. A terminal's screen comes with it
 * if `withScreen` says so, and by default if the program has drawn, as its log then makes little sense.
 */
export async function takePage(
  process: Background,
  from: number,
  ctx: Context,
  withScreen?: boolean,
): Promise<LogPage> {
  const { log, screen, exit } = process;
  const { format } = ctx.settings;
  for (const warning of process.warnings?.splice(0) ?? []) ctx.warn(warning);
  await screen?.caughtUp();
  const seen = (withScreen ?? screen?.isDrawn) ? screen?.look() : undefined;
  const room = ctx.page().room - (seen ? replySize(JSON.stringify(seen)) : 0);
  const offset = log.align(from);
  const whole = screen || isForModel(ctx.settings) ? undefined : restWithin(log, offset, room, format);
  const { output, next, redraws } = whole ?? linesWithin(log, offset, Math.max(0, room), format);
  process.shown = seen ? log.end : Math.max(process.shown, next);
  const dropped_bytes = Math.max(0, log.start - from);
  const truncated = next < log.end;
  const hints = exit?.code && !exit.signal ? failureHints(process, ctx) : [];
  return {
    output,
    offset,
    next_offset: next,
    total_bytes: log.end,
    dropped_bytes,
    truncated,
    ...seen,
    ...redraws > 0 && { redraws },
    ...(truncated || dropped_bytes > 0 || (redraws > 0 && !screen)) && log.save(),
    ...hints.length > 0 && { hints },
  };
}

/** As `takePage` for the unread output. Once a build or a test run has ended, a model gets what went wrong in it. */
export async function takeUnread(process: Background, ctx: Context, withScreen?: boolean): Promise<LogPage> {
  const { log, exit, screen, shown: from } = process;
  const digest = exit && !screen && isForModel(ctx.settings) &&
    await digestLog(process, from, exit.code !== 0 && !exit.signal, ctx.page().room);
  if (!digest) return await takePage(process, from, ctx, withScreen);
  const { text: output, shortened } = digest;
  return { ...await takePage(process, log.end, ctx), output, offset: from, shortened, ...log.save() };
}

interface Lines {
  output: string;
  next: number;
  redraws: number;
}

/** All from an offset on, with every state of its lines, if that fits. */
function restWithin(log: Log, offset: number, room: number, format: "text" | "json"): Lines | undefined {
  if (log.end - offset > room) return undefined;
  const output = everyState(log.text(offset));
  return replySize(output, format) <= room ? { output, next: log.end, redraws: 0 } : undefined;
}

/** The lines from an offset that fit, each in its last state. A line is torn only if it would fill half the room. */
function linesWithin(
  log: Log,
  offset: number,
  room: number,
  format: "text" | "json",
): Lines {
  const page = { output: "", next: offset, redraws: 0 };
  // Redraws take no room, so with them there is no telling how far a page reaches.
  const near = log.text(offset, offset + room + 1);
  let left = room;
  for (const [line] of (isRedrawn(near) ? log.text(offset) : near).matchAll(/[^\n]*\n|[^\n]+/g)) {
    const ending = line.endsWith("\n") ? "\n" : "";
    const body = line.slice(0, line.length - ending.length);
    const { text, at, redraws } = lastState(body);
    const size = replySize(text + ending, format);
    if (size > left && left < room / 2) break;
    const shown = size > left ? takeBytes(body.slice(at), left, format) : text + ending;
    page.output += shown;
    page.next += byteLength(size > left ? line.slice(0, at + shown.length) : line);
    page.redraws += redraws;
    left -= size;
    if (left < 0) break;
  }
  return page;
}

export function pageNotes(page: LogPage & ProcessState, view: View): string[] {
  const read = (offset: number): string =>
    `${view.tool("proc_read")} ${view.args({ process_id: page.process_id, offset })}`;
  const logNotes = page.screen !== undefined
    ? [page.scrolled && `Lines have left the screen: ${read(page.offset)}.`]
    : [
      page.dropped_bytes > 0 &&
      `${page.dropped_bytes} earlier bytes were passed over: a read reaches the last ${
        formatBytes(LOG_BYTES)
      }.`,
      page.truncated &&
      `${page.total_bytes - page.next_offset} more bytes: ${read(page.next_offset)}, ` +
        `or offset -${TAIL_HINT_BYTES} for the end.`,
      page.redraws && page.log_path && `${counted(page.redraws, "redraw")} left out.`,
      page.shortened && describeShortened(page.shortened),
      describeLog(page, view),
    ];
  return [
    ...logNotes,
    page.left_children === true &&
    "Processes that it left running were ended with it. Run a server in the foreground to keep it.",
    ...page.hints ?? [],
    encodingAdvice(page.output, view),
    ...renderCommandChanges(page, view),
  ].filter((note): note is string => Boolean(note));
}

/** The status line, then the screen or the output. */
export function withOutput(status: string, page: LogPage): string {
  if (page.screen !== undefined) return `${status} ${describeScreen(page)}:\n${page.screen}`;
  if (page.output === "") return `${status} No ${page.total_bytes > 0 ? "new " : ""}output.`;
  return `${status}\n${page.output.replace(/\n$/, "")}`;
}

export function describeScreen({ cursor, highlighted }: Partial<ScreenView>): string {
  const facts = [
    cursor && `cursor at row ${cursor.row}, column ${cursor.column}`,
    highlighted && `highlighted: ${highlighted.map((text) => JSON.stringify(text)).join(", ")}`,
  ].filter(Boolean);
  return `Screen${facts.length > 0 ? ` (${facts.join("; ")})` : ""}`;
}
