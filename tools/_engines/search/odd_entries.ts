// Looks for what ripgrep does not report: the links that it passes over, and the ignore file on which it hangs.
import { basename, dirname, join } from "node:path";
import { nameOfKind, stat } from "#base/files/entries.ts";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { pause, sleep } from "#base/async/waiting.ts";
import type { Context } from "../../tool.ts";

/** The ignore files that only searches heed, in rising order of precedence. */
export const OVERRIDING_FILES = [".ignore", ".rgignore"];
const IGNORE_FILES = [".gitignore", ...OVERRIDING_FILES];

const ENTRIES_PER_TURN = 2000;
const SILENCE_MS = 500;

/** The entries below a folder, the nearest first. A folder that cannot be read has none. */
export function* entriesBelow(
  top: string,
  enters: (path: string) => boolean,
): Generator<[string, Deno.DirEntry]> {
  for (let level = [top]; level.length > 0;) {
    const next: string[] = [];
    for (const folder of level) {
      try {
        for (const entry of Deno.readDirSync(folder)) {
          if (entry.isDirectory && entry.name !== ".git" && enters(join(folder, entry.name))) {
            next.push(join(folder, entry.name));
          }
          yield [folder, entry];
        }
      } catch {
        // ripgrep reports it.
      }
    }
    level = next;
  }
}

/** The first entries of `entriesBelow`: as many as can be read in a few milliseconds. */
export function entriesNearTop(
  top: string,
  enters: (path: string) => boolean,
): Iterable<[string, Deno.DirEntry]> {
  return entriesBelow(top, enters).take(ENTRIES_PER_TURN);
}

/** A link near the top of the folder. "maybe" if there is none there, but the folder holds more. */
export function firstLink(top: string, accepts: (path: string) => boolean): string | undefined {
  let count = 0;
  for (const [folder, entry] of entriesBelow(top, (path) => basename(path) !== "node_modules")) {
    if (entry.isSymlink && accepts(join(folder, entry.name))) return join(folder, entry.name);
    if (++count === ENTRIES_PER_TURN) return "maybe";
  }
}

/** Runs a walk. Once it falls silent, the folder is checked for an ignore file that will never be read to its end. */
export async function* watchingIgnoreFiles<Batch>(
  walk: (signal: AbortSignal) => AsyncGenerator<Batch>,
  folder: string,
  ctx: Context,
): AsyncGenerator<Batch> {
  const ended = new AbortController();
  const signal = AbortSignal.any([ctx.signal, ended.signal]);
  let isSilent = true;
  const watch = async (): Promise<void> => {
    do {
      isSilent = true;
      await pause(SILENCE_MS);
    } while (!isSilent);
    if (!signal.aborted) await requirePlainIgnoreFiles(folder, ctx.view.path, signal);
  };
  watch().catch((error) => ended.abort(error));
  try {
    for await (const batch of walk(signal)) {
      isSilent = false;
      yield batch;
    }
  } finally {
    ended.abort();
  }
}

/** Rejects if an ignore file in, above or below the folder is a FIFO or a device, which ripgrep would wait on. */
async function requirePlainIgnoreFiles(
  top: string,
  show: (path: string) => string,
  signal: AbortSignal,
): Promise<void> {
  const check = (path: string): void => {
    let info: Deno.FileInfo | undefined;
    try {
      info = stat(path);
    } catch {
      // ripgrep cannot open it either.
    }
    if (!info || info.isFile || info.isDirectory) return;
    const cause = `${show(path)} is ${nameOfKind(info)}, so its ignore rules cannot be read.`;
    throw new ToolError(
      "unsupported",
      cause,
      advice`Remove it, or pass ${{ args: { respect_common_ignores: false } }}.`,
    );
  };
  for (let [folder, isRoot] = [top, false]; !isRoot; folder = dirname(folder)) {
    for (const name of [...IGNORE_FILES, ".git/info/exclude"]) check(join(folder, name));
    isRoot = folder === dirname(folder);
  }
  let count = 0;
  for (const [folder, entry] of entriesBelow(top, () => true)) {
    if (!entry.isFile && IGNORE_FILES.includes(entry.name)) check(join(folder, entry.name));
    // Most silent searches are just long ones, so this leaves them the processor.
    if (++count % ENTRIES_PER_TURN === 0) await sleep(20, signal);
  }
}
