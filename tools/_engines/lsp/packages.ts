// What npm has installed around a project.
import { dirname, join } from "node:path";
import { realLocation } from "#base/files/location.ts";

/** From this version on, `tsc` has the language server built in, and there is no tsserver. */
const FIRST_NATIVE_TYPESCRIPT = 7;

/** A folder's package.json, if it has one that parses. */
export function manifestIn(folder: string): { name?: string; version?: string } | undefined {
  try {
    return JSON.parse(Deno.readTextFileSync(join(folder, "package.json")));
  } catch {
    return undefined;
  }
}

/** A folder and all above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  return [folder, ...dirname(folder) === folder ? [] : foldersUpFrom(dirname(folder))];
}

/** The name of the npm package that a file lies in. */
export function packageNameOf(path: string): string | undefined {
  return foldersUpFrom(dirname(path)).values().map((folder) => manifestIn(folder)?.name).find(Boolean);
}

/** The folders whose node_modules a program can import from. npm links to it, or on Windows puts a script beside it. */
export function foldersAround(program: string): string[] {
  return foldersUpFrom(dirname(realLocation(program)));
}

/** The first `typescript` package that one of the folders has installed. */
export function typescriptIn(folders: string[]): { folder: string; isNative: boolean } | undefined {
  for (const folder of folders.map((each) => join(each, "node_modules", "typescript"))) {
    const version = manifestIn(folder)?.version;
    if (version) return { folder, isNative: parseInt(version) >= FIRST_NATIVE_TYPESCRIPT };
  }
}

/** The folders in which a monorepo keeps its packages, such as `web` and `apps/web`. */
export function packageFoldersBelow(top: string): string[] {
  const inside = (folder: string): string[] => {
    try {
      return [...Deno.readDirSync(folder)]
        .filter(({ name, isDirectory }) => isDirectory && !/^(\.|node_modules$)/.test(name))
        .map(({ name }) => join(folder, name)).sort();
    } catch {
      return [];
    }
  };
  return inside(top).flatMap((folder) => [folder, ...inside(folder)]);
}
