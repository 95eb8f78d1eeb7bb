import { join as joinWords } from "shlex";
import { counted, shorten } from "#base/text/strings.ts";
import type { View } from "../../tool.ts";
import { describeLog } from "./output/log.ts";
import { encodingAdvice } from "./output/plain_text.ts";
import { describeShortened } from "./output/shortening.ts";
import type { RunResult } from "./runner.ts";

/** A command on one short line. */
export function showCommand(command: string[]): string {
  return shorten(joinWords(command).replace(/\s+/g, " "), 100);
}

/** "840 ms", "12.5 s". */
export function showDuration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 1))} s`;
}

export function outcomeOf(result: RunResult): string {
  const { returncode, timed_out, cancelled, signal, duration_ms, process_id } = result;
  const time = showDuration(duration_ms);
  if (process_id) return `still running after ${time}, as ${process_id}`;
  if (timed_out) return `timed out after ${time}`;
  if (cancelled) return `cancelled after ${time}`;
  if (returncode === -1 && duration_ms === 0) return "could not start";
  return `exit ${returncode}${signal ? ` (${signal})` : ""} in ${time}`;
}

/** The streams that hold anything. Where they were merged, all is in stdout. */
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
  const forTerminal = [result.stderr.trimEnd(), abnormal ? `The command: ${outcomeOf(result)}.` : ""];
  return [
    ...view.entrance === "cli" ? forTerminal.filter(Boolean) : [],
    ...lossOf(result, view),
    ...adviceFor([result], view),
  ];
}

/** What to do about runs that failed, that were cut short or whose output was. */
export function adviceFor(results: RunResult[], view: View): string[] {
  const start = view.tool("proc_start");
  const limit = view.entrance === "cli" ? "--timeout-sec" : "timeout_sec";
  const { process_id } = results.at(-1)!;
  return [
    results.some((run) => run.timed_out && !run.process_id) &&
    `Its process tree was ended. Raise ${limit} (600 at most), or use ${start} for what keeps running.`,
    process_id &&
    `What it changes from now on gets a change_id when it ends. Wait for it: ${view.tool("proc_read")} ${
      view.args({ process_id, wait_for_exit: true })
    }`,
    results.some((run) => run.left_children) &&
    `Processes that the command left running were ended. Use ${start} to keep one.`,
    ...new Set(results.flatMap((run) => run.hints ?? [])),
    encodingAdvice(results.map((run) => run.stdout + run.stderr).join(""), view),
  ].filter((note): note is string => Boolean(note));
}

/** What the reply leaves out of a run's output, and where that is. */
function lossOf(result: RunResult, view: View): string[] {
  const dropped = (result.stdout_dropped_bytes ?? 0) + (result.stderr_dropped_bytes ?? 0);
  const lost = [dropped > 0 && counted(dropped, "byte"), result.redraws && counted(result.redraws, "redraw")];
  const losses = [
    result.shortened && describeShortened(result.shortened),
    lost.some(Boolean) && `${lost.filter(Boolean).join(" and ")} left out.`,
  ].filter(Boolean);
  return losses.length > 0 ? [[...losses, describeLog(result, view)].join(" ").trim()] : [];
}

/** The child's own code; otherwise what timeout(1) and shells use. */
export function exitCodeOf({ returncode, timed_out }: RunResult): number {
  if (returncode === null) return timed_out ? 124 : 130;
  return returncode === -1 ? 127 : returncode;
}
