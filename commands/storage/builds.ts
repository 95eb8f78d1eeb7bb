// The folders into which the executable unpacks itself, one for each build. scripts/release/ names them.
import { join } from "node:path";
import { lstat, namesIn, removeIfThere } from "#base/files/entries.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { type Environment, homeFolder } from "#base/files/places.ts";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { IS_LINUX, IS_WINDOWS } from "#base/system/platform.ts";
import { ownBytesBelow } from "../../tools/_engines/history/storage/mod.ts";

/**
 * A version and a hash. The self-unpacking form makes that a link, to a folder with a process id and a random part
 * added. Nothing else in the cache is touched: on Windows, the state folder lies there too.
 */
const BUILD_NAME = /^(\d+\.\d+\.\d+.*-[0-9a-f]{12})(\.\d+\.\w+)?$/;
const UNPACKING_MS = 60_000;

export interface Build {
  name: string;
  bytes: number;
  isRunning: boolean;
  /** Its link, if it has one, and then its folders. */
  paths: string[];
}

export function buildsFolder(env: Environment): string {
  const cache = env.XDG_CACHE_HOME || (IS_WINDOWS && env.LOCALAPPDATA) || join(homeFolder(env), ".cache");
  return join(cache, "codextools");
}

/** Our own folder, and on Linux the program of every process, which for the self-unpacking form is in its build. */
function pathsInUse(): string[] {
  const others = (IS_LINUX ? namesIn("/proc") : []).filter((name) => /^\d+$/.test(name)).flatMap((pid) => {
    try {
      return Deno.readLinkSync(`/proc/${pid}/exe`);
    } catch {
      return [];
    }
  });
  return [realLocation(PACKAGE_ROOT), ...others];
}

export function unpackedBuilds(env: Environment): Build[] {
  const folder = realLocation(buildsFolder(env));
  const names = namesIn(folder).filter((name) => BUILD_NAME.test(name)).sort();
  const inUse = names.length > 0 ? pathsInUse() : [];
  return [...Map.groupBy(names, (name) => name.match(BUILD_NAME)![1])].map(([name, entries]) => {
    const paths = entries.map((entry) => join(folder, entry));
    const isBeingUnpacked = !entries.includes(name) &&
      paths.some((path) => Date.now() - (lstat(path)?.ctime?.getTime() ?? 0) < UNPACKING_MS);
    return {
      name,
      bytes: paths.reduce((sum, path) => sum + ownBytesBelow(path), 0),
      isRunning: isBeingUnpacked || paths.some((path) => inUse.some((used) => isWithin(used, path))),
      paths,
    };
  });
}

/** Returns those that were removed. One that is started later unpacks itself again. */
export function removeIdleBuilds(env: Environment): Build[] {
  const idle = unpackedBuilds(env).filter(({ isRunning }) => !isRunning);
  for (const path of idle.flatMap(({ paths }) => paths)) removeIfThere(path, true);
  return idle;
}
