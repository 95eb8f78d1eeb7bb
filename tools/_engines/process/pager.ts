import type { Environment } from "#base/files/places.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { findProgram } from "./find_program.ts";

/** Quit if the text fits one screen, show colours, and leave the text on the screen afterwards. */
const LESS_FLAGS = "FRX";

/**
 * Starts the user's pager on this terminal, with its stdin piped: the shell command in PAGER, or else less.
 * Undefined when PAGER is empty, or there is neither.
 */
export function startPager(env: Environment): Deno.ChildProcess | undefined {
  const command = env.PAGER === undefined
    ? [findProgram("less", env)]
    : env.PAGER.trim() === ""
    ? []
    : IS_WINDOWS
    ? ["cmd.exe", "/d", "/c", env.PAGER]
    : ["/bin/sh", "-c", env.PAGER];
  const [program, ...args] = command.filter((word) => word !== undefined);
  if (!program) return undefined;
  const variables = { LESS: env.LESS ?? LESS_FLAGS, LESSCHARSET: env.LESSCHARSET ?? "utf-8" };
  return new Deno.Command(program, { args, env: variables, stdin: "piped" }).spawn();
}
