import { isAbsolute, join } from "node:path";
import { below } from "#base/files/location.ts";
import { tidyGlob } from "../../../policy/globs.ts";
import type { View } from "../../tool.ts";

/** Why a glob may have matched nothing in a folder, as a sentence. Empty if there is no likely reason. */
export function likelyMistake(glob: string, folder: string, view: View): string {
  if (glob.startsWith("!")) {
    return `To leave files out, pass ${view.args({ exclude_globs: [glob.slice(1)] })}.`;
  }
  if (/^[^{]*[,|][^{]*$/.test(glob)) return `For several, use "{${glob.split(/\s*[,|]\s*/).join(",")}}".`;
  const relative = isAbsolute(glob) && below(glob, folder);
  if (relative) return `It starts at the given folder, so use "${relative}".`;
  const name = tidyGlob(glob).replace(/^\//, "");
  if (isFolder(join(folder, name))) return `That is a folder; for its files use "${name}/**".`;
  if (/\w\\[\w*]/.test(name)) return "Separate folders with /.";
  if (!glob.includes("/") || glob.startsWith("**/")) return "";
  return `It starts at the given folder; for any depth use "**/${name}".`;
}

/** A glob need not be a valid path, so any error means no. */
function isFolder(path: string): boolean {
  try {
    return Deno.statSync(path).isDirectory;
  } catch {
    return false;
  }
}
