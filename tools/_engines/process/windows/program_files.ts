import { extname } from "node:path";
import type { Environment } from "../../../../policy/_base/places.ts";

/** Windows spells its variables in any case, and a copy of the environment no longer ignores that. */
export function windowsVariable(env: Environment, name: string): string | undefined {
  return Object.entries(env).find(([each]) => each.toUpperCase() === name)?.[1];
}

/** The file names that a program's name stands for, best first. */
export function windowsProgramFiles(name: string, env: Environment): string[] {
  const endings = (windowsVariable(env, "PATHEXT") ?? ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";")
    .filter(Boolean);
  return endings.includes(extname(name).toLowerCase()) ? [name] : endings.map((ending) => name + ending);
}
