// A running trace of one tab.
import { Buffer } from "node:buffer";
import type { CDPSession } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import { once } from "#base/async/once.ts";
import { within } from "#base/async/waiting.ts";
import { streamOf } from "../session/devtools_stream.ts";
import { ignore, type Tab } from "../session/tab.ts";
import { STOP_MARK } from "./trace.ts";

export const MAX_RECORDING_MS = 120_000;
/** The trace is several times larger as JSON, and must fit into one string. */
const BUFFER_KB = 25_000;

/** What DevTools' Performance panel needs, without its screenshots. */
const CATEGORIES = [
  "blink.user_timing",
  "devtools.timeline",
  "disabled-by-default-devtools.timeline",
  "disabled-by-default-devtools.timeline.frame",
  "disabled-by-default-v8.cpu_profiler",
  "loading",
  "v8.execute",
];

/**
 * V8 writes its samples to the trace only once it has 100 of them, or ten new paths of calls, and drops the rest
 * at the end. One sample at the bottom of this recursion makes it write them all. The loop reads no clock, as
 * the page may have frozen its own.
 */
const FLUSH_SAMPLES = `console.timeStamp?.(${JSON.stringify(STOP_MARK)});
(function descend(depth) {
  let sum = 0;
  if (depth > 0) return 1 + descend(depth - 1);
  for (let turn = 1; turn < 3e6; turn++) sum += 1 / turn;
  return sum;
})(12)`;
/** A page that is busy for longer is not waited for. */
const FLUSH_MS = 3000;

export class Recording {
  /** Why it covers less than the time from start to stop, if it does. */
  cutShort: string | undefined;
  durationMs = 0;
  readonly #started = performance.now();
  readonly #limit = setTimeout(() => {
    this.cutShort = `it ends by itself after ${MAX_RECORDING_MS / 1000} s`;
    this.#end().catch(ignore);
  }, MAX_RECORDING_MS);

  /** `lastRequest` is the id of the session's last request before the recording. */
  private constructor(readonly tab: Tab, private readonly channel: CDPSession, readonly lastRequest: number) {
    Deno.unrefTimer(Number(this.#limit));
  }

  static async start(tab: Tab, lastRequest: number): Promise<Recording> {
    const channel = await tab.chromiumChannel("Profiling");
    await channel.send("Tracing.start", {
      transferMode: "ReturnAsStream",
      traceConfig: {
        includedCategories: CATEGORIES,
        excludedCategories: ["*"],
        traceBufferSizeInKb: BUFFER_KB,
      },
    }).catch((error) => {
      if (!/already been started/.test(error.message)) throw error;
      throw new ToolError("conflict", "The browser is recording another trace.", "Stop that one first.");
    });
    // The page's own thread answers only once its profiler is running.
    await channel.send("Runtime.evaluate", { expression: "0" });
    return new Recording(tab, channel, lastRequest);
  }

  /** Ends it, and gives the trace as JSON. */
  async stop(): Promise<Buffer> {
    const chunks = await Array.fromAsync(streamOf(this.channel, await this.#end()));
    return Buffer.concat(chunks);
  }

  /** Ends it, and lets the browser drop the trace. */
  discard(): Promise<unknown> {
    return this.#end().then((handle) => this.channel.send("IO.close", { handle })).catch(ignore);
  }

  readonly #end = once(async (): Promise<string> => {
    clearTimeout(this.#limit);
    this.durationMs = Math.round(performance.now() - this.#started);
    await within(
      FLUSH_MS,
      this.channel.send("Runtime.evaluate", { expression: FLUSH_SAMPLES }).catch(ignore),
    );
    const [{ stream, dataLossOccurred }] = await Promise.all([
      new Promise<{ stream?: string; dataLossOccurred: boolean }>((resolve) =>
        this.channel.once("Tracing.tracingComplete", resolve)
      ),
      this.channel.send("Tracing.end"),
    ]);
    if (dataLossOccurred) this.cutShort = "the browser's trace buffer was full";
    return stream!;
  });
}
