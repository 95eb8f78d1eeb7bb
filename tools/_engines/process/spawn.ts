import { once } from "#base/async/once.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { commandOptions, type Spawned, type SpawnOptions, windowsBackend } from "./backend.ts";
import { isSandboxed, type Launch } from "./launch.ts";

const loadFailures = once(() => import("./start_failure.ts"));
const loadSandbox = once(() => import("./sandbox/confine.ts"));
const loadTerminal = once(() => import("./posix/terminal.ts"));
const loadMergedOutput = once(() => import("./posix/merged_output.ts"));

/**
 * Starts a program and leaves the rest to the caller, who must read what is piped and see that it ends.
 * `Child` and `runProgram` do both. Throws a `ToolError` that names the cause if it cannot start.
 */
export async function spawn(wanted: Launch, options: SpawnOptions): Promise<Spawned> {
  try {
    // Behind the sandbox or a terminal, a program that cannot start would look like one that failed.
    if (!IS_WINDOWS && (wanted.terminal || isSandboxed(wanted))) {
      (await loadFailures()).requireStartable(wanted);
    }
    const launch = isSandboxed(wanted) ? await (await loadSandbox()).confine(wanted) : wanted;
    if (IS_WINDOWS) return await (await windowsBackend()).spawn(launch, options);
    if (launch.terminal) return (await loadTerminal()).spawnOnTerminal(launch, launch.terminal);
    if (launch.mergeOutput) return (await loadMergedOutput()).spawnMerged(launch, options);
    const [program, ...args] = launch.command;
    const detached = options.lifetime !== "plain";
    return new Deno.Command(program, { ...commandOptions(launch, options), args, detached }).spawn();
  } catch (error) {
    throw (await loadFailures()).startFailure(wanted, error as Error);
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
