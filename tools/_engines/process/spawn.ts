import { ToolError } from "../../../policy/_base/errors.ts";
import { once } from "../../../policy/_base/once.ts";
import { IS_WINDOWS } from "../../../policy/_base/platform.ts";
import { commandOptions, type Spawned, type SpawnOptions, windowsBackend } from "./backend.ts";
import type { Launch } from "./launch.ts";

const loadFailures = once(() => import("./start_failure.ts"));

/**
 * Starts a program and leaves the rest to the caller, who must read what is piped and see that it ends.
 * `Child` and `runProgram` do both. Throws a `ToolError` that names the cause if it cannot start.
 */
export async function spawn(launch: Launch, options: SpawnOptions): Promise<Spawned> {
  if (launch.sandbox && launch.sandbox.settings.sandbox !== "off") {
    throw new ToolError("unavailable", "The sandbox is not available, so nothing was run.");
  }
  try {
    if (IS_WINDOWS) return await (await windowsBackend()).spawn(launch, options);
    const [program, ...args] = launch.command;
    const detached = options.lifetime !== "plain";
    return new Deno.Command(program, { ...commandOptions(launch, options), args, detached }).spawn();
  } catch (error) {
    throw (await loadFailures()).startFailure(launch, error as Error);
  }
}

/** Starts a program that outlives this process, and has none of its streams. */
export function startDetached(launch: Launch): Promise<Pick<Spawned, "pid" | "status">> {
  return spawn(launch, { stdin: "null", output: "null", lifetime: "detached" });
}

/** What a program of the system prints. It blocks, so it is only for one that answers at once. Not for Windows. */
export function readSystemProgram(program: string, args: string[]): string {
  try {
    return new TextDecoder().decode(new Deno.Command(program, { args, stdin: "null" }).outputSync().stdout);
  } catch {
    return "";
  }
}
