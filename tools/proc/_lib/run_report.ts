import { join as joinWords } from "shlex";
import { shorten } from "../../../policy/_base/text.ts";
import type { View } from "../../tool.ts";
import { encodingAdvice } from "./capture.ts";
import type { RunResult } from "./runner.ts";

/** A command on one short line. */
export function showCommand(command: string[]): string {
  return shorten(joinWords(command).replace(/\s+/g, " "), 100);
}

/** "840 ms", "12.5 s". */
export function showDuration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 1))} s`;
}

export function outcomeOf({ returncode, timed_out, cancelled, signal, duration_ms }: RunResult): string {
  const time = showDuration(duration_ms);
  if (timed_out) return `timed out after ${time}`;
  if (cancelled) return `cancelled after ${time}`;
  if (returncode === -1 && duration_ms === 0) return "could not start";
  return `exit ${returncode}${signal ? ` (${signal})` : ""} in ${time}`;
}

/** The streams that hold anything. Only stderr needs a label. */
export function outputOf({ stdout, stderr }: RunResult, view: View): string[] {
  return [stdout, stderr && `${view.paint("faint", "[stderr]")}\n${stderr}`]
    .filter(Boolean)
    .map((text) => text.replace(/\n$/, ""));
}

/** On the CLI, stdout holds the child's stdout alone, and the rest goes to stderr as notes. */
export function renderRun(result: RunResult, view: View): string {
  return view.entrance === "cli" ? result.stdout : [outcomeOf(result), ...outputOf(result, view)].join("\n");
}

export function notesForRun(result: RunResult, view: View): string[] {
  const abnormal = result.returncode === null || result.signal !== undefined;
  const forTerminal = [result.stderr.trimEnd(), abnormal ? `The command ended: ${outcomeOf(result)}.` : ""];
  return [...view.entrance === "cli" ? forTerminal.filter(Boolean) : [], ...adviceFor([result], view)];
}

/** What to do about runs that were cut short or whose output was. */
export function adviceFor(results: RunResult[], view: View): string[] {
  const start = view.tool("proc_start");
  const dropped = results.reduce(
    (sum, run) => sum + (run.stdout_dropped_bytes ?? 0) + (run.stderr_dropped_bytes ?? 0),
    0,
  );
  const limit = view.entrance === "cli" ? "--timeout-sec" : "timeout_sec";
  return [
    results.some((run) => run.timed_out) &&
    `Its process tree was ended. Raise ${limit} (600 at most), or use ${start} for what keeps running.`,
    results.some((run) => run.left_children) &&
    `Processes that the command left running were ended. Use ${start} to keep one.`,
    dropped > 0 &&
    `${dropped} bytes of output were dropped. To page through it, use ${start} and ${
      view.tool("proc_read")
    }.`,
    encodingAdvice(results.map((run) => run.stdout + run.stderr).join(""), view),
  ].filter((note) => note !== false);
}

/** The child's own code; otherwise what timeout(1) and shells use. */
export function exitCodeOf({ returncode, timed_out }: RunResult): number {
  if (returncode === null) return timed_out ? 124 : 130;
  return returncode === -1 ? 127 : returncode;
}
