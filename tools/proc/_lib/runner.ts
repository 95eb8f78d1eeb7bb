import { ToolError } from "#base/errors.ts";
import { within } from "#base/async/waiting.ts";
import type { Channel, Context } from "../../tool.ts";
import { Child, logFolder, type Sink } from "../../_engines/process/mod.ts";
import { encodeKeptBytes, holdsEscapedBytes } from "../../_engines/text/mod.ts";
import { adoptProcess } from "./background.ts";
import { type CommandLaunch, type LaunchArguments, launchFor, loadEncodings } from "./command_fields.ts";
import { failureHints } from "./failure_hints.ts";
import { Capture, Output } from "./output/capture.ts";
import { Log, type SavedLog } from "./output/log.ts";
import { isForModel } from "./output/plain_text.ts";
import { compileFilter, digestLog, selectLines, type Shortened } from "./output/shortening.ts";
import { requireNoEditor } from "./unattended.ts";

/** Kept of each end of a stream when no reply limit asks for less. */
const MAX_END_LENGTH = 4 * 1024 * 1024;
/** Of each chunk that is passed on, enough to recognise a failure by. */
const HINT_BYTES = 4096;
const CHANNELS: Channel[] = ["stdout", "stderr"];

export interface RunRequest extends LaunchArguments {
  reason: string;
  timeout_sec: number;
  record?: boolean;
  shell?: boolean;
  stdin?: string;
  on_timeout?: "kill" | "background";
  filter?: string;
  tail?: number;
  max_stdout_chars?: number;
  max_stderr_chars?: number;
}

export interface RunResult extends SavedLog {
  command: string[];
  shell: boolean;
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
  /** Earlier states of lines that the streams leave out. */
  redraws?: number;
  shortened?: Shortened;
  /** It timed out, and goes on as this background process. */
  process_id?: string;
  hints?: string[];
}

/** A run whose output is not yet cut to its share of the reply. `fitRuns` completes `result`. */
export interface Run {
  result: RunResult;
  /** `output` leaves out `redraws` earlier states of lines, and `whole` takes its place if that fits. */
  outputs: { channel: Channel; output: Output; redraws: number; whole?: Output; maxChars: number }[];
  /** Until it is known whether the reply holds all of it. */
  log?: Log;
}

export interface RunOptions {
  /** Pass the output on as it comes, where the entrance can and no limit on it was asked for. */
  stream?: boolean;
  /** Report a program that cannot start as returncode -1 instead of throwing. */
  tolerant?: boolean;
  /** Output that does not fit is not worth a file. */
  withoutLog?: boolean;
}

/** Runs a vetted command to its end, its time limit or the call's cancel. */
export async function runCommand(request: RunRequest, ctx: Context, options: RunOptions = {}): Promise<Run> {
  const { settings } = ctx;
  const { room } = ctx.page();
  const filter = request.filter === undefined ? undefined : await compileFilter(request.filter, ctx);
  const choosesLines = filter !== undefined || request.tail !== undefined;
  const limits = {
    stdout: request.max_stdout_chars || Infinity,
    stderr: request.max_stderr_chars || Infinity,
  };
  const isUnlimited = Math.min(limits.stdout, limits.stderr) === Infinity;
  const stream = options.stream && isUnlimited && !choosesLines ? ctx.stream : undefined;
  // JSON has a key for each stream, and the CLI has two streams of its own.
  const mergeOutput = choosesLines || (isUnlimited && isForModel(settings));
  const launch = { ...await launchFor(request, ctx), mergeOutput };
  const input = await inputOf(request, launch);
  const mayGoOn = request.on_timeout === "background";
  const log = new Log(options.withoutLog || (stream && !mayGoOn) ? undefined : logFolder(settings));
  const capture = (channel: Channel): Capture =>
    new Capture(Math.min(MAX_END_LENGTH, room, limits[channel] * 2));
  const captures = { stdout: capture("stdout"), stderr: capture("stderr") };
  if (!stream) log.onText = (channel, text) => captures[mergeOutput ? "stdout" : channel].add(text);
  const result: RunResult = {
    command: launch.command,
    shell: request.shell ?? false,
    reason: request.reason,
    cwd: launch.cwd,
    timed_out: false,
    duration_ms: 0,
    returncode: -1,
    stdout: "",
    stderr: "",
  };
  const sink: Sink = (channel, chunk) => {
    log.add(channel, stream && !mayGoOn ? chunk.subarray(-HINT_BYTES) : chunk);
    if (!result.process_id) return stream?.(channel, chunk);
  };
  let child: Child;
  try {
    if (!input) requireNoEditor(launch.command);
    child = await Child.start(launch, input ? "piped" : "null", sink);
  } catch (error) {
    // A missing sandbox is no fault of this program, and would stop every other too.
    if (!options.tolerant || !(error instanceof ToolError) || error.code === "unavailable") throw error;
    const output = new Output(`${[error.message, ctx.view.advice(error.next)].filter(Boolean).join(" ")}\n`);
    return { result, outputs: [{ channel: "stderr", output, redraws: 0, maxChars: Infinity }] };
  }
  if (input) child.feed(input);
  const running = { launch, reason: request.reason, startedAt: Date.now(), child, log };
  const goOn = mayGoOn ? () => adoptProcess(running, request.record, ctx) : undefined;
  Object.assign(result, await supervise(child, request.timeout_sec, ctx, goOn));
  if (!result.process_id) log.close();
  log.onText = undefined;

  if (choosesLines) {
    const chosen = capture("stdout");
    const shortened = await selectLines(log, { filter, tail: request.tail }, (text) => chosen.add(text), ctx);
    if (shortened) [captures.stdout, result.shortened] = [chosen, shortened];
  } else if (mergeOutput) {
    const digest = await digestLog(running, 0, result.returncode !== 0, room);
    if (digest) {
      [captures.stdout, result.shortened] = [capture("stdout"), digest.shortened];
      captures.stdout.add(digest.text);
    }
  }
  const outputs = CHANNELS.map((channel) => ({
    channel,
    output: captures[channel].finish(),
    redraws: captures[channel].redraws,
    whole: isForModel(settings) ? undefined : captures[channel].whole,
    maxChars: limits[channel],
  }));
  const hints = result.returncode !== 0 && !result.process_id ? failureHints(running, ctx) : [];
  if (hints.length > 0) result.hints = hints;
  // What surely needs a file gets it now, so that a batch does not hold every log in memory.
  if (log.end <= room && !result.shortened) return { result, outputs, log };
  return { result: { ...result, ...log.save() }, outputs };
}

/** Throws if the program's encoding cannot hold the text. */
export async function inputOf(
  { stdin }: { stdin?: string },
  { encoding }: CommandLaunch,
): Promise<Uint8Array | undefined> {
  if (stdin === undefined) return undefined;
  // What is piped to the CLI may be no text at all, or be in the program's encoding already.
  if (!encoding || holdsEscapedBytes(stdin)) return encodeKeptBytes(stdin);
  return (await loadEncodings()).encodeExactly(stdin, encoding, "stdin");
}

/** Waits for the end. At the time limit, `goOn` takes the command over and gives its id; without it, it is ended. */
async function supervise(
  child: Child,
  seconds: number,
  { signal: cancel, warn }: Context,
  goOn?: () => Promise<string>,
): Promise<Partial<RunResult>> {
  let cutShort: Partial<RunResult> | undefined;
  const endBecause = (why: Partial<RunResult>): void => {
    if (child.hasExited || cutShort) return;
    cutShort = { ...why, returncode: null };
    child.end();
  };
  const onCancel = (): void => endBecause({ cancelled: true });
  cancel.addEventListener("abort", onCancel);
  if (cancel.aborted) onCancel();
  try {
    await within(seconds * 1000, child.done);
    if (goOn && !child.hasExited && !cutShort) {
      return { duration_ms: seconds * 1000, timed_out: true, returncode: null, process_id: await goOn() };
    }
  } catch (error) {
    if (!cancel.aborted) warn(`It could not go on in the background: ${(error as Error).message}`);
  } finally {
    cancel.removeEventListener("abort", onCancel);
  }
  endBecause({ timed_out: true });
  const { code, signal, durationMs, leftChildren } = await child.done;
  return {
    duration_ms: Math.round(durationMs),
    ...cutShort ?? { returncode: code, ...signal && { signal }, ...leftChildren && { left_children: true } },
  };
}
