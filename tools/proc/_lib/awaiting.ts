import { ToolError } from "#base/errors.ts";
import { once } from "#base/async/once.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { sleep, within } from "#base/async/waiting.ts";
import type { Background } from "./background.ts";
import type { Log } from "./output/log.ts";
import { everyState } from "./output/plain_text.ts";
import type { Screen } from "./terminal/screen.ts";

const loadFinder = once(() => import("../../_engines/regex/finder.ts"));

export const WAIT_SECONDS = 30;
const POLL_MS = 20;
const CONNECT_MS = 250;
/** A program draws its screen in several writes. It counts as done after this long without one. */
const QUIET_MS = 40;
const MAX_QUIET_WAITS = 10;
/** A match may begin this far back in output that was already searched. */
const OVERLAP_BYTES = 8192;

/** Why a wait ended. */
export type WaitEnd = "pattern" | "port" | "output" | "exited" | "timeout" | "cancelled";

export interface Waited {
  outcome: WaitEnd;
  /** The line in which the pattern was found. */
  matched_line?: string;
}

export interface Awaited {
  pattern?: Pattern;
  port?: number;
  /** The rows of a terminal that the pattern may match too. */
  rows?: () => string[];
  /** Any output ends the wait. */
  output?: boolean;
  /** Output before this offset does not count. */
  from: number;
  seconds: number;
}

/** Gives the line of a text's first match. */
export type Pattern = (text: string) => Promise<string | undefined>;

/** A regex in the dialect of search and replace, in which `^` and `$` are a line's ends. */
export async function compilePattern(
  pattern: string | undefined,
  ctx: Context,
): Promise<Pattern | undefined> {
  if (pattern === undefined) return undefined;
  const finder = new (await loadFinder()).Finder({ text: pattern, regex: true, flags: "m" });
  return async (text) => {
    const [[match]] = await finder.find([text], 1, ctx.signal).catch((error) => {
      if (!(error instanceof ToolError) || error.code !== "timeout") throw error;
      throw new ToolError("timeout", "wait_for takes too long to match.", error.next);
    });
    if (!match) return undefined;
    return shorten(text.slice(text.slice(0, match.start).lastIndexOf("\n") + 1).split("\n", 1)[0], 200);
  };
}

/** Whether anything accepts connections on this loopback port, over IPv4 or IPv6. */
export async function isListening(port: number): Promise<boolean> {
  const answers = await Promise.all(["127.0.0.1", "::1"].map((hostname) => {
    const attempt = Deno.connect({ hostname, port }).then((connection) => {
      // A socket that dials a free port in the ephemeral range can reach itself.
      const reachedOther = connection.localAddr.port !== port;
      connection.close();
      return reachedOther;
    }, () => false);
    return within(CONNECT_MS, attempt);
  }));
  return answers.includes(true);
}

/** Waits until something awaited appears, the process ends, the time runs out or the call is cancelled. */
export async function waitOn(process: Background, awaited: Awaited, ctx: Context): Promise<Waited> {
  const { pattern, rows, port, output, from, seconds } = awaited;
  const { log, screen } = process;
  const startedAt = performance.now();
  for (let searched = from, searchedScreen = -1;; await sleep(POLL_MS)) {
    // Its last output may arrive while a search is under way.
    const hadExited = process.exit !== undefined;
    let matched_line: string | undefined;
    if (pattern && log.end > searched) {
      const text = unsearched(log, from, searched);
      searched = log.end;
      matched_line = await pattern(text);
    }
    if (pattern && rows && screen && screen.receivedBytes > searchedScreen) {
      searchedScreen = screen.receivedBytes;
      await screen.caughtUp();
      matched_line ??= await pattern(rows().join("\n"));
    }
    if (matched_line !== undefined) {
      if (screen) await untilQuiet(screen);
      return { outcome: "pattern", matched_line };
    }
    if (output && log.end > from) return { outcome: "output" };
    if (hadExited) return { outcome: "exited" };
    if (port !== undefined && await isListening(port)) return { outcome: "port" };
    if (ctx.signal.aborted) return { outcome: "cancelled" };
    const elapsed = (performance.now() - startedAt) / 1000;
    if (elapsed >= seconds) return { outcome: "timeout" };
    if (elapsed >= 1) ctx.progress(Math.floor(elapsed), seconds, `waiting for ${process.id}`);
  }
}

async function untilQuiet(screen: Screen): Promise<void> {
  for (let waits = 0, before = -1; waits < MAX_QUIET_WAITS && screen.receivedBytes > before; waits++) {
    before = screen.receivedBytes;
    await sleep(QUIET_MS);
  }
}

/** Why a wait ended, to follow a process's state. */
export function describeWait({ outcome, matched_line }: { outcome?: string; matched_line?: string }): string {
  if (outcome === "pattern") return `; wait_for matched: ${JSON.stringify(matched_line)}`;
  return outcome === "timeout" ? "; the wait ran out" : "";
}

/** The new output with some before it, from the start of a line so that `^` stays true. */
function unsearched(log: Log, from: number, searched: number): string {
  const start = Math.max(from, searched - OVERLAP_BYTES);
  const seen = log.text(start, searched);
  const text = seen.slice(start > from ? seen.search(/[\r\n]/) + 1 : 0) + log.text(searched);
  return everyState(text);
}
