import { join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { packageFile } from "#base/system/installation.ts";
import { IS_WINDOWS, NPM_PLATFORM } from "#base/system/platform.ts";
import { Splitter } from "#base/text/splitter.ts";
import { formatBytes, utf8 } from "#base/text/strings.ts";
import { spawn, type Spawned } from "../process/mod.ts";

/** Each match comes with all of its lines, so code on one long line could print without end. */
const MAX_OUTPUT_CHARS = 1024 * 1024 * 1024;
const TIMEOUT_MS = 120_000;

/** The bundler copies it beside the bundle. */
const CONFIG = join(import.meta.dirname!, "sgconfig.yml");

let found: string | undefined;

/** The program in the platform package of @ast-grep/cli. That package's own entry point needs Node. */
export function astGrepPath(): string {
  for (const library of IS_WINDOWS ? ["-msvc"] : ["-gnu", "", "-musl"]) {
    found ??= packageFile(`@ast-grep/cli-${NPM_PLATFORM}${library}`, `ast-grep${IS_WINDOWS ? ".exe" : ""}`);
  }
  if (found) return found;
  throw new ToolError(
    "unavailable",
    `The bundled ast-grep for ${NPM_PLATFORM} is missing.`,
    "Install codextools again, with its optional dependencies.",
  );
}

export interface AstGrepRun {
  /** The subcommand first. */
  args: string[];
  stdin?: string;
  signal: AbortSignal;
  /** Takes each line of stdout. */
  onLine?(line: string): void;
  /** Whether a run that ended with a code other than 0 has still done its work. */
  accepts?(code: number, stderr: string): boolean;
}

/** Parses one line, and throws the cause if that fails. */
export async function checkAstGrep(signal: AbortSignal): Promise<void> {
  await astGrep({
    args: ["run", "--lang=javascript", "--pattern=f($A)", "--stdin"],
    stdin: "f(1);\n",
    signal,
  });
}

function cannotStart(cause: string): ToolError {
  const next = /GLIBC|interpreter/.test(cause)
    ? "It needs a Linux with a newer glibc. The fs tools work without it."
    : "Install codextools again. The fs tools work without it.";
  return new ToolError("unavailable", `The parser, ast-grep, cannot start here: ${cause}`, next);
}

/** ast-grep's own reports start with "Error". Any other end comes from the system's loader, or is a crash. */
function failureOf(code: number, stderr: string): ToolError {
  const cause = stderr.split("╰▻").at(-1)!.trim().slice(0, 500);
  const hasRun = /^Error|panicked/m.test(stderr) || (code > 128 && code < 160);
  return hasRun
    ? new ToolError("failed", `ast-grep ended with code ${code}. ${cause}`)
    : cannotStart(cause.split("\n")[0] || `it ended with code ${code}.`);
}

/** Runs ast-grep to its end, and gives its stderr. */
export async function astGrep(run: AstGrepRun): Promise<string> {
  const { args: [subcommand, ...args], stdin, signal, onLine, accepts } = run;
  signal.throwIfAborted();
  const command = [astGrepPath(), subcommand, "--config", CONFIG, ...args];
  let child: Spawned;
  try {
    child = await spawn({ command }, { stdin: stdin ? "piped" : "null", output: "piped", lifetime: "plain" });
  } catch (error) {
    throw (error as ToolError).code === "too_large" ? error : cannotStart((error as Error).message);
  }
  let failure: unknown;
  const stop = (reason: unknown): void => {
    failure ??= reason;
    try {
      child.kill("SIGKILL");
    } catch {
      // It has already exited.
    }
  };
  const next = "Name a smaller folder, or a more exact pattern.";
  const onAbort = (): void => stop(signal.reason);
  const onTimeout = (): void =>
    stop(new ToolError("timeout", `Parsing took over ${TIMEOUT_MS / 1000} s.`, next));
  const timer = setTimeout(onTimeout, TIMEOUT_MS);
  signal.addEventListener("abort", onAbort);
  if (signal.aborted) onAbort();

  async function readLines(): Promise<void> {
    const [decoder, splitter] = [new TextDecoder(), new Splitter()];
    let size = 0;
    for await (const chunk of child.stdout) {
      if ((size += chunk.length) > MAX_OUTPUT_CHARS) {
        throw new ToolError("too_large", `The matches came to over ${formatBytes(MAX_OUTPUT_CHARS)}.`, next);
      }
      for (const line of splitter.push(decoder.decode(chunk, { stream: true }))) onLine?.(line);
    }
  }

  const [{ code }, stderr] = await Promise.all([
    child.status,
    new Response(child.stderr).text(),
    readLines().catch(stop),
    // If it ends before it has read everything, its exit code tells why.
    stdin && feed(child.stdin, stdin).catch(() => {}),
  ]);
  clearTimeout(timer);
  signal.removeEventListener("abort", onAbort);
  if (failure) throw failure;
  if (code !== 0 && !accepts?.(code, stderr)) throw failureOf(code, stderr);
  return stderr;
}

async function feed(stream: WritableStream<Uint8Array>, text: string): Promise<void> {
  const writer = stream.getWriter();
  await writer.write(utf8(text));
  await writer.close();
}
