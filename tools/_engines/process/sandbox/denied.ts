import { dirname, join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { PathPolicy } from "../../../../policy/paths.ts";

/** bubblewrap takes 9,000 arguments, and a folder's cover has six. */
export const MAX_DENIED_PATHS = 1000;
export const MAX_SEARCHED_ENTRIES = 2_000_000;

/** The denied files and folders that exist now, by their real paths, and none that is inside another. */
export async function findDenied(paths: PathPolicy, signal?: AbortSignal): Promise<string[]> {
  const { exact, searched } = paths.deniedPlaces();
  const found = new Set(exact.flatMap(realPath));
  const waiting = [...new Set(searched.flatMap(realPath))];
  const pacer = new Pacer(signal);
  for (let folder, seen = 0; (folder = waiting.pop());) {
    for (const { name, isDirectory, isSymlink } of entriesOf(folder)) {
      const path = join(folder, name);
      // A link cannot be covered, and the file tools too judge its target by its own name.
      if (!isSymlink && paths.isDenied(path)) found.add(path);
      else if (isDirectory) waiting.push(path);
      if (++seen > MAX_SEARCHED_ENTRIES) throw tooMany(`search over ${MAX_SEARCHED_ENTRIES} files for`);
      if (found.size > MAX_DENIED_PATHS) throw tooMany(`cover over ${MAX_DENIED_PATHS}`);
      if (pacer.isOver) await pacer.pass();
    }
  }
  const isCovered = (path: string): boolean =>
    path !== dirname(path) && (found.has(dirname(path)) || isCovered(dirname(path)));
  return [...found].filter((path) => !isCovered(path));
}

function tooMany(work: string): ToolError {
  const next = "The user can deny whole folders instead of patterns.";
  return new ToolError(
    "too_large",
    `The sandbox would have to ${work} denied paths, so nothing was run.`,
    next,
  );
}

/** What we cannot reach, a command that runs with our rights or fewer cannot either. */
export function realPath(path: string): string[] {
  try {
    return [Deno.realPathSync(path)];
  } catch {
    return [];
  }
}

export function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    return [];
  }
}
