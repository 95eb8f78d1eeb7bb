import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Launch } from "./launch.ts";

/**
 * Starts a program that has a window of its own, with stderr and descriptors 3 and 4 piped, which only Node's
 * launcher can do. `endTree` ends it. Throws the system's error if it cannot start.
 */
export async function spawnWithExtraPipes(
  { command: [program, ...args], cwd, env }: Launch,
): Promise<ChildProcess & { pid: number }> {
  const child = spawn(program, args, {
    cwd,
    env: env && { ...env },
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    detached: !IS_WINDOWS,
  });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  return child as ChildProcess & { pid: number };
}
