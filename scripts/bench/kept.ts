import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";

/**
 * A folder of the cache, filled by `make` the first time. It gets its name only once it is whole.
 * Change the name along with what `make` writes.
 */
export function kept(cache: string, name: string, make: (folder: string) => void): string {
  const folder = join(cache, name);
  if (existsSync(folder)) return folder;
  console.error(`Making ${folder}, once`);
  const unfinished = `${folder}.unfinished`;
  rmSync(unfinished, { recursive: true, force: true });
  Deno.mkdirSync(unfinished, { recursive: true });
  make(unfinished);
  Deno.renameSync(unfinished, folder);
  return folder;
}
