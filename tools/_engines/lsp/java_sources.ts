import { dirname } from "node:path";
import { below } from "#base/files/location.ts";
import { textOrNothing } from "../git/mod.ts";

/**
 * The folders, relative to the root, in which the packages of these Java files begin. Without a build file jdtls
 * takes each package's folder for one, and then no package sees another.
 */
export function javaSourceFolders(files: string[], root: string): string[] {
  const folders = Map.groupBy(files, dirname).entries().map(([folder, [file]]) => {
    const name = textOrNothing(file).match(/^\s*package\s+([\p{ID_Continue}.]+)\s*;/mu)?.[1];
    const parts = below(folder, root)!.split("/").filter(Boolean);
    return parts.slice(0, Math.max(0, parts.length - (name?.split(".").length ?? 0))).join("/") || ".";
  });
  return [...new Set(folders)];
}
