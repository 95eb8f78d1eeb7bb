import { ToolError } from "#base/errors.ts";
import { formatBytes, utf8 } from "#base/text/strings.ts";
import { Child } from "./child.ts";
import type { Launch } from "./launch.ts";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

export interface ProgramLimits {
  timeoutMs: number;
  signal?: AbortSignal;
  /** Without it, stdin is empty. */
  stdin?: string | Uint8Array;
  /** Of both streams together. */
  maxBytes?: number;
}

export interface ProgramOutput {
  code: number;
  stdout: string;
  stderr: string;
}

/**
 * Runs a program to its end and collects its output as UTF-8. A failing exit code is a result.
 * Its tree is ended, and the promise rejects, on a `timeout`, on `too_large` output, and when the signal fires.
 */
export async function runProgram(launch: Launch, limits: ProgramLimits): Promise<ProgramOutput> {
  const { timeoutMs, signal, stdin, maxBytes = MAX_OUTPUT_BYTES } = limits;
  signal?.throwIfAborted();
  const name = `"${launch.command[0]}"`;
  const { promise: stopped, resolve: stop } = Promise.withResolvers<{ error: unknown }>();
  const stream = () => ({ decoder: new TextDecoder("utf-8", { ignoreBOM: true }), text: "" });
  const streams = { stdout: stream(), stderr: stream() };
  let bytes = 0;
  const tooLarge = (): ToolError =>
    new ToolError("too_large", `${name} printed over ${formatBytes(maxBytes)}.`);
  const child = await Child.start(launch, stdin === undefined ? "null" : "piped", (channel, chunk) => {
    bytes += chunk.length;
    if (bytes > maxBytes) stop({ error: tooLarge() });
    else streams[channel].text += streams[channel].decoder.decode(chunk, { stream: true });
  });
  if (stdin !== undefined) child.feed(typeof stdin === "string" ? utf8(stdin) : stdin);
  const timer = setTimeout(
    () => stop({ error: new ToolError("timeout", `${name} did not finish within ${timeoutMs / 1000} s.`) }),
    timeoutMs,
  );
  const onAbort = (): void => stop({ error: signal!.reason });
  signal?.addEventListener("abort", onAbort);
  if (signal?.aborted) onAbort();
  const end = await Promise.race([stopped, child.done]);
  clearTimeout(timer);
  signal?.removeEventListener("abort", onAbort);
  if ("error" in end) {
    await child.end(0);
    throw end.error;
  }
  const [stdout, stderr] = [streams.stdout, streams.stderr].map(({ text, decoder }) =>
    text + decoder.decode()
  );
  return { code: end.code, stdout, stderr };
}
