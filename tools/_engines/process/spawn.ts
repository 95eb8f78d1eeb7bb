import { resolve } from "node:path";
import { ToolError } from "../../../policy/_base/errors.ts";
import type { Environment } from "../../../policy/_base/places.ts";
import { IS_WINDOWS } from "../../../policy/_base/platform.ts";
import type { Encoding } from "../text/encoding.ts";

/** What to start. `env` is the whole environment. */
export interface Launch {
  command: string[];
  cwd: string;
  env: Record<string, string>;
  /** Of its input and output, when that is not UTF-8. */
  encoding?: Encoding;
}

/** Unbuffered, because Python otherwise keeps its output back from a pipe until it exits. */
const PYTHON_DEFAULTS = { PYTHONUTF8: "1", PYTHONUNBUFFERED: "1" };

/** The caller's environment with a call's additions. Windows ignores the case of names. */
export function childEnvironment(
  inherited: Environment,
  cwd: string,
  added: Environment = {},
): Record<string, string> {
  const variables = new Map<string, [string, string]>();
  for (const layer of [PYTHON_DEFAULTS, inherited, IS_WINDOWS ? {} : { PWD: cwd }, added]) {
    for (const [name, value] of Object.entries(layer)) {
      if (value !== undefined) variables.set(IS_WINDOWS ? name.toUpperCase() : name, [name, value]);
    }
  }
  return Object.fromEntries(variables.values());
}

/** Starts a program as the leader of its own process group, with its output piped. */
export async function spawn(launch: Launch, stdin: "null" | "piped"): Promise<Deno.ChildProcess> {
  const { command, cwd, env } = launch;
  if (!infoOf(cwd)?.isDirectory) throw new ToolError("not_found", `There is no folder ${cwd}.`, "Check cwd.");
  try {
    const { program, ...words } = IS_WINDOWS
      ? await windowsWords(launch)
      : { program: command[0], args: command.slice(1) };
    const pipes = { stdin, stdout: "piped", stderr: "piped" } as const;
    return new Deno.Command(program, { ...words, ...pipes, cwd, env, clearEnv: true, detached: !IS_WINDOWS })
      .spawn();
  } catch (error) {
    throw startFailure(command[0], cwd, error as Error);
  }
}

function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

interface ParsedForWindows {
  command: string;
  args: string[];
  file: string | undefined;
  options: { windowsVerbatimArguments?: boolean };
}

/** `npm` and other .cmd programs run only through cmd.exe; cross-spawn quotes so that it expands nothing. */
async function windowsWords(
  { command: [name, ...args], cwd, env }: Launch,
): Promise<{ program: string; args: string[]; windowsRawArguments: boolean }> {
  const library = (await import("cross-spawn")).default as unknown as {
    _parse(name: string, args: string[], options: object): ParsedForWindows;
  };
  const parsed = library._parse(name, args, { cwd, env });
  if (parsed.file === undefined) throw new Deno.errors.NotFound();
  const throughCmd = parsed.options.windowsVerbatimArguments === true;
  const program = throughCmd || parsed.command !== name ? parsed.command : parsed.file;
  return { program, args: parsed.args, windowsRawArguments: throughCmd };
}

function startFailure(program: string, cwd: string, error: Error): ToolError {
  const cannotStart = (why: string, next?: string): ToolError =>
    new ToolError("failed", `"${program}" could not be started: ${why}.`, next);
  if (error instanceof Deno.errors.PermissionDenied) {
    return cannotStart("it is not an executable file", "Start a script through its interpreter.");
  }
  if (!(error instanceof Deno.errors.NotFound)) return cannotStart(error.message);
  if (program.includes("/") && infoOf(resolve(cwd, program))) {
    return cannotStart("its interpreter was not found", "Check its #! line, which must not end in CRLF.");
  }
  return new ToolError("not_found", `The program "${program}" was not found.`, adviceFor(program));
}

function adviceFor(program: string): string {
  if (program === "cd") return "No shell runs the command: pass the folder as cwd.";
  if (/^(\w+=|export$|set$)/.test(program)) return "No shell runs the command: pass variables as env.";
  const space = program.match(/[^\S ]/)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  if (space) return `Its name holds the invisible character U+${space}; separate words with plain spaces.`;
  if (/\s/.test(program)) return "In a list, the program and each argument are separate items.";
  return "Check its name and PATH.";
}
