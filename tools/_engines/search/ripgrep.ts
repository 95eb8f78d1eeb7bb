import { IS_WINDOWS, NPM_PLATFORM } from "#base/system/platform.ts";
import { ToolError } from "#base/errors.ts";
import { packageFile } from "#base/system/installation.ts";
import { spawn, type Spawned } from "../process/mod.ts";

const COMMAND_LINE_CHARS = IS_WINDOWS ? 20_000 : 100_000;
const READ_BYTES = 64 * 1024;
const MAX_ERROR_CHARS = 64 * 1024;

let found: string | undefined;

/** The binary of @vscode/ripgrep. Its own module finds the same file, but takes longer to load than a search takes. */
export function ripgrepPath(): string {
  found ??= packageFile(`@vscode/ripgrep-${NPM_PLATFORM}`, "bin", IS_WINDOWS ? "rg.exe" : "rg");
  if (found) return found;
  throw new ToolError(
    "unavailable",
    `The bundled ripgrep for ${NPM_PLATFORM} is missing.`,
    "Install codextools again, with its optional dependencies.",
  );
}

/**
 * Runs ripgrep in a folder and yields its output in batches of records. Leaving the loop ends it.
 * What it could not read is added to `problems`.
 */
export async function* ripgrep(
  args: string[],
  cwd: string,
  separator: "\n" | "\0",
  signal: AbortSignal,
  problems: string[],
): AsyncGenerator<string[]> {
  signal.throwIfAborted();
  const child = await start(args, cwd);
  const kill = (): void => {
    try {
      child.kill("SIGKILL");
    } catch {
      // It has already exited.
    }
  };
  signal.addEventListener("abort", kill);
  if (signal.aborted) kill();
  const errors = collect(child.stderr);
  // Plain reads would each allocate a buffer, however little ripgrep has just found.
  const reader = child.stdout.getReader({ mode: "byob" });
  try {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    let partial = "";
    for (let chunk = new Uint8Array(READ_BYTES);;) {
      const read = await reader.read(new Uint8Array(chunk.buffer));
      if (read.done) break;
      chunk = read.value;
      const records = decoder.decode(chunk, { stream: true }).split(separator);
      records[0] = partial + records[0];
      partial = records.pop()!;
      if (records.length > 0) yield records;
    }
    signal.throwIfAborted();
    problems.push(...(await errors).split(/^rg: /m).map((message) => message.trim()).filter(Boolean));
  } finally {
    signal.removeEventListener("abort", kill);
    kill();
    await Promise.all([child.status, errors, reader.cancel()]);
  }
}

/** Splits relative paths into runs that each fit on one command line. */
export function* commandLinesOf(files: string[]): Generator<string[]> {
  for (let next = 0; next < files.length;) {
    const first = next;
    for (let chars = 0; next < files.length && chars < COMMAND_LINE_CHARS; next++) {
      chars += files[next].length + 5;
    }
    yield files.slice(first, next);
  }
}

async function start(args: string[], cwd: string): Promise<Spawned> {
  if (args.some((arg) => arg.includes("\0"))) {
    throw new ToolError("invalid_arguments", "A glob cannot hold a NUL character.");
  }
  const command = [ripgrepPath(), "--no-config", ...args];
  try {
    return await spawn({ command, cwd }, { stdin: "null", output: "piped", lifetime: "plain" });
  } catch (error) {
    if ((error as ToolError).code !== "too_large") throw error;
    const cause = "The queries and globs are too long for the system's command line.";
    throw new ToolError("too_large", cause, "Search for a shorter part, or in several calls.");
  }
}

async function collect(stream: ReadableStream<Uint8Array>): Promise<string> {
  let text = "";
  for await (const chunk of stream) {
    if (text.length < MAX_ERROR_CHARS) text += new TextDecoder().decode(chunk);
  }
  return text;
}
