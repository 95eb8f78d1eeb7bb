import { ToolError } from "../../../policy/_base/errors.ts";
import { byteLength } from "../../../policy/_base/text.ts";
import type { Context } from "../../tool.ts";
import { Capture, Output } from "./capture.ts";
import { type Channel, Child } from "../../_engines/process/child.ts";
import { type LaunchArguments, launchFor } from "./command_fields.ts";
import { showCommand } from "./run_report.ts";

/** Kept of each end of a stream when no reply limit asks for less. */
const MAX_END_BYTES = 4 * 1024 * 1024;
/** What a reply adds to each run: its index and outcome, labels or dropped counts. */
const FRAME_BYTES = 80;
const CHANNELS: Channel[] = ["stdout", "stderr"];

export interface RunRequest extends LaunchArguments {
  reason: string;
  timeout_sec: number;
  max_stdout_chars?: number;
  max_stderr_chars?: number;
}

export interface RunResult {
  command: string[];
  shell: false;
  reason: string;
  cwd: string;
  timed_out: boolean;
  duration_ms: number;
  /** Null after a timeout or a cancel, and -1 when the program could not start. */
  returncode: number | null;
  stdout: string;
  stderr: string;
  signal?: string;
  cancelled?: true;
  left_children?: true;
  stdout_dropped_bytes?: number;
  stderr_dropped_bytes?: number;
}

/** A run whose output is not yet cut to its share of the reply. `fitRuns` completes `result`. */
export interface Run {
  result: RunResult;
  outputs: { channel: Channel; output: Output; maxChars: number }[];
}

export interface RunOptions {
  /** Pass the output on as it comes, where the entrance can and no limit on it was asked for. */
  stream?: boolean;
  /** Report a program that cannot start as returncode -1 instead of throwing. */
  tolerant?: boolean;
}

/** Runs a vetted command to its end, its time limit or the call's cancel. Its stdin is empty. */
export async function runCommand(request: RunRequest, ctx: Context, options: RunOptions = {}): Promise<Run> {
  const launch = await launchFor(request, ctx);
  const limits = {
    stdout: request.max_stdout_chars || Infinity,
    stderr: request.max_stderr_chars || Infinity,
  };
  const stream = options.stream && Math.min(limits.stdout, limits.stderr) === Infinity
    ? ctx.stream
    : undefined;
  // Twice what could be shown, as colour codes are still in it.
  const capture = (channel: Channel): Capture =>
    new Capture(Math.min(MAX_END_BYTES, ctx.budget * 2, limits[channel] * 8 + 1024));
  const captures = { stdout: capture("stdout"), stderr: capture("stderr") };
  const result: RunResult = {
    command: launch.command,
    shell: false,
    reason: request.reason,
    cwd: launch.cwd,
    timed_out: false,
    duration_ms: 0,
    returncode: -1,
    stdout: "",
    stderr: "",
  };
  let child: Child;
  try {
    child = await Child.start(launch, "null", stream ?? ((channel, chunk) => captures[channel].add(chunk)));
  } catch (error) {
    if (!options.tolerant || !(error instanceof ToolError)) throw error;
    const output = new Output(`${[error.message, error.next].filter(Boolean).join(" ")}\n`);
    return { result, outputs: [{ channel: "stderr", output, maxChars: Infinity }] };
  }
  Object.assign(result, await supervise(child, request.timeout_sec, ctx.signal));
  const outputs = CHANNELS.map((channel) => ({
    channel,
    output: captures[channel].finish(),
    maxChars: limits[channel],
  }));
  return { result, outputs };
}

async function supervise(child: Child, seconds: number, cancel: AbortSignal): Promise<Partial<RunResult>> {
  let cutShort: Partial<RunResult> | undefined;
  const endBecause = (why: Partial<RunResult>) => (): void => {
    if (child.hasExited || cutShort) return;
    cutShort = { ...why, returncode: null };
    child.end();
  };
  const onCancel = endBecause({ cancelled: true });
  const timer = setTimeout(endBecause({ timed_out: true }), seconds * 1000);
  cancel.addEventListener("abort", onCancel);
  if (cancel.aborted) onCancel();
  const { code, signal, durationMs, leftChildren } = await child.done;
  clearTimeout(timer);
  cancel.removeEventListener("abort", onCancel);
  return {
    duration_ms: Math.round(durationMs),
    ...cutShort ?? { returncode: code, ...signal && { signal }, ...leftChildren && { left_children: true } },
  };
}

/** Shares the reply among the runs' streams. A short stream stays whole and leaves its room to the long. */
export function fitRuns(runs: Run[], { budget, settings: { format } }: Context): RunResult[] {
  // A very long command is echoed in JSON. The pipeline then cuts that, and the output keeps its room.
  const frameSize = ({ result }: Run): number =>
    format === "json"
      ? Math.min(byteLength(JSON.stringify(result)) + FRAME_BYTES, budget / 2)
      : byteLength(showCommand(result.command)) + FRAME_BYTES;
  let room = budget - runs.reduce((sum, run) => sum + frameSize(run), 0);
  const streams = runs
    .flatMap(({ result, outputs }) =>
      outputs.map((each) => ({ ...each, result, size: each.output.size(format, each.maxChars) }))
    )
    .sort((a, b) => a.size - b.size);
  streams.forEach(({ result, channel, output, maxChars, size }, index) => {
    const share = Math.max(0, room / (streams.length - index));
    const { text, dropped } = output.cut(share, format, maxChars);
    result[channel] = text;
    if (dropped > 0) result[`${channel}_dropped_bytes`] = dropped;
    room -= Math.min(size, share);
  });
  return runs.map(({ result }) => result);
}
