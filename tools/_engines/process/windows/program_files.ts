import { extname } from "node:path";
import type { Environment } from "#base/files/places.ts";

/** Windows spells its variables in any case, and a copy of the environment no longer ignores that. */
export function windowsVariable(env: Environment, name: string): string | undefined {
  return Object.entries(env).find(([each]) => each.toUpperCase() === name)?.[1];
}

/** What can be started. PATHEXT also lists endings such as .js, which Windows would open in some other program. */
const ENDINGS = [".com", ".exe", ".bat", ".cmd", ".ps1"];

/** The file names that a program's name stands for, best first. */
export function windowsProgramFiles(name: string, env: Environment): string[] {
  if (ENDINGS.includes(extname(name).toLowerCase())) return [name];
  const preferred = (windowsVariable(env, "PATHEXT") ?? "").toLowerCase().split(";");
  return [...new Set([...preferred, ...ENDINGS])].filter((ending) => ENDINGS.includes(ending))
    .map((ending) => name + ending);
}
