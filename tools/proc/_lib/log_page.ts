import { byteLength, formatBytes, takeBytes } from "../../../policy/_base/text.ts";
import type { Context, View } from "../../tool.ts";
import type { Background, ProcessState } from "./background.ts";
import { encodingAdvice } from "./capture.ts";
import { LOG_BYTES } from "./log.ts";

const TAIL_HINT_BYTES = 4000;

export interface LogPage {
  output: string;
  offset: number;
  next_offset: number;
  /** All that the process has printed. */
  total_bytes: number;
  /** Asked for, but no longer kept. */
  dropped_bytes: number;
  /** There is more after `next_offset`. */
  truncated: boolean;
}

/** Where a read starts: after what was shown, at an offset, or that far from the end if it is negative. */
export function startOfRead({ log, shown }: Background, offset: number = shown): number {
  return offset < 0 ? Math.max(log.start, log.end + offset) : offset;
}

/** As much of the log from `from` as a reply holds, which then counts as shown. */
export function takePage(process: Background, from: number, { budget, settings }: Context): LogPage {
  const { log } = process;
  const offset = log.align(from);
  let output = takeBytes(log.text(offset, offset + budget), budget, settings.format);
  if (offset + byteLength(output) < log.end && output.lastIndexOf("\n") > output.length / 2) {
    output = output.slice(0, output.lastIndexOf("\n") + 1);
  }
  const next = offset + byteLength(output);
  process.shown = Math.max(process.shown, next);
  return {
    output,
    offset,
    next_offset: next,
    total_bytes: log.end,
    dropped_bytes: Math.max(0, log.start - from),
    truncated: next < log.end,
  };
}

export function pageNotes(page: LogPage & ProcessState, view: View): string[] {
  const read = (offset: number): string =>
    `${view.tool("proc_read")} ${view.args({ process_id: page.process_id, offset })}`;
  return [
    page.dropped_bytes > 0 &&
    `${page.dropped_bytes} earlier bytes are gone: a log keeps its last ${formatBytes(LOG_BYTES)}.`,
    page.truncated &&
    `${page.total_bytes - page.next_offset} more bytes: ${read(page.next_offset)}, ` +
      `or offset -${TAIL_HINT_BYTES} for the end.`,
    page.left_children === true &&
    "Processes that it left running were ended with it. Run a server in the foreground to keep it.",
    encodingAdvice(page.output, view),
  ].filter((note) => note !== false);
}

/** The status line, then the output. */
export function withOutput(status: string, { output, total_bytes }: LogPage): string {
  if (output === "") return `${status} No ${total_bytes > 0 ? "new " : ""}output.`;
  return `${status}\n${output.replace(/\n$/, "")}`;
}
