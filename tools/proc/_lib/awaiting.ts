import { ToolError } from "../../../policy/_base/errors.ts";
import { translate } from "../../_engines/regex/translate.ts";
import { shorten } from "../../../policy/_base/text.ts";
import type { Context } from "../../tool.ts";
import { sleep, within } from "../../../policy/_base/waiting.ts";
import type { Background } from "./background.ts";
import type { Log } from "./log.ts";

const POLL_MS = 20;
const CONNECT_MS = 250;
const MATCH_MS = 2000;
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
  /** Any output ends the wait. */
  output?: boolean;
  /** Output before this offset does not count. */
  from: number;
  seconds: number;
}

/** Gives the line of a text's first match. */
export type Pattern = (text: string) => string | undefined;

/** A regex in the dialect of search and replace, in which `^` and `$` are a line's ends. */
export async function compilePattern(pattern: string): Promise<Pattern> {
  const { source, ignoreCase } = translate(pattern, "m", "js");
  let regex: RegExp;
  try {
    regex = new RegExp(source, ignoreCase ? "iu" : "u");
  } catch (error) {
    const fault = (error as Error).message.split(": ").pop();
    throw new ToolError("invalid_arguments", `Regex syntax error in wait_for: ${fault}.`);
  }
  // A script can be interrupted, and a bare regex cannot.
  const { createContext, Script } = await import("node:vm");
  const script = new Script("text.search(regex)");
  const globals = createContext({ regex, text: "" });
  return (text) => {
    let at: number;
    try {
      globals.text = text;
      at = script.runInContext(globals, { timeout: MATCH_MS });
    } catch {
      throw new ToolError(
        "timeout",
        "wait_for takes too long to match.",
        "Avoid nested repeats such as (a+)+.",
      );
    }
    if (at < 0) return undefined;
    return shorten(text.slice(text.slice(0, at).lastIndexOf("\n") + 1).split("\n", 1)[0], 200);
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
  const { pattern, port, output, from, seconds } = awaited;
  const { log } = process;
  const startedAt = performance.now();
  for (let searched = from;; await sleep(POLL_MS)) {
    if (pattern && log.end > searched) {
      const matched_line = pattern(unsearched(log, from, searched));
      if (matched_line !== undefined) return { outcome: "pattern", matched_line };
      searched = log.end;
    }
    if (output && log.end > from) return { outcome: "output" };
    if (process.exit) return { outcome: "exited" };
    if (port !== undefined && await isListening(port)) return { outcome: "port" };
    if (ctx.signal.aborted) return { outcome: "cancelled" };
    const elapsed = (performance.now() - startedAt) / 1000;
    if (elapsed >= seconds) return { outcome: "timeout" };
    if (elapsed >= 1) ctx.progress(Math.floor(elapsed), seconds, `waiting for ${process.id}`);
  }
}

/** The new output with some before it, from the start of a line so that `^` stays true. */
function unsearched(log: Log, from: number, searched: number): string {
  const start = Math.max(from, searched - OVERLAP_BYTES);
  const seen = log.text(start, searched);
  return seen.slice(start > from ? seen.indexOf("\n") + 1 : 0) + log.text(searched);
}
