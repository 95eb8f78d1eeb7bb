import { once } from "#base/async/once.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { commandOptions, type Spawned, type SpawnOptions, windowsBackend } from "./backend.ts";
import type { Launch, SandboxScope } from "./launch.ts";
import type { SandboxChoice } from "./sandbox/confine.ts";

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
    const choice = await sandboxFor(wanted.sandbox);
    // Behind the sandbox or a terminal, a program that cannot start would look like one that failed.
    if (choice.kind || (wanted.terminal && !IS_WINDOWS)) (await loadFailures()).requireStartable(wanted);
    if (!choice.kind) return await spawnAsGiven(wanted, options);
    return Object.assign(await spawnAsGiven(await choice.confine(wanted), options), { sandbox: choice.kind });
  } catch (error) {
    throw (await loadFailures()).startFailure(wanted, error as Error);
  }
}

/** The sandbox that a launch with this scope gets. Throws if the settings insist on one, and there can be none. */
export async function sandboxFor(scope: SandboxScope | undefined): Promise<SandboxChoice> {
  return !scope || scope.settings.sandbox === "off" ? {} : await (await loadSandbox()).chooseSandbox(scope);
}

async function spawnAsGiven(launch: Launch, options: SpawnOptions): Promise<Spawned> {
  if (IS_WINDOWS) return await (await windowsBackend()).spawn(launch, options);
  if (launch.terminal) return (await loadTerminal()).spawnOnTerminal(launch, launch.terminal);
  if (launch.mergeOutput) return (await loadMergedOutput()).spawnMerged(launch, options);
  const [program, ...args] = launch.command;
  const detached = options.lifetime !== "plain";
  return new Deno.Command(program, { ...commandOptions(launch, options), args, detached }).spawn();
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
