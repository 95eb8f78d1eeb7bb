import { basename, delimiter, resolve } from "node:path";
import type { Environment } from "#base/files/places.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { windowsProgramFiles, windowsVariable } from "./windows/program_files.ts";

/** The folders of an environment's PATH, in order. */
export function pathFolders(env: Environment): string[] {
  return ((IS_WINDOWS ? windowsVariable(env, "PATH") : env.PATH) ?? "").split(delimiter).filter(Boolean);
}

/**
 * The executable file that a name stands for, as an absolute path. A bare name is sought in `folders`, which are
 * those of PATH by default. A name with a slash, and a relative folder, count from `cwd`.
 */
export function findProgram(
  name: string,
  env: Environment,
  { cwd = ".", folders = pathFolders(env) }: { cwd?: string; folders?: string[] } = {},
): string | undefined {
  const files = IS_WINDOWS ? windowsProgramFiles(name, env) : [name];
  return (basename(name) === name ? folders : ["."])
    .flatMap((folder) => files.map((file) => resolve(cwd, folder, file)))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    // `stat` fails on the Store's app aliases, such as python.exe.
    if (IS_WINDOWS) return !Deno.lstatSync(path).isDirectory;
    const { isFile, mode } = Deno.statSync(path);
    return isFile && (mode! & 0o111) !== 0;
  } catch {
    return false;
  }
}
