import type { Environment } from "#base/files/places.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Context } from "../../tool.ts";
import type { Encoding } from "../text/mod.ts";

/** What decides whether a program runs in the sandbox, and what it may touch there. A `Context` will do. */
export type SandboxScope = Pick<Context, "settings" | "paths" | "env"> & { signal?: AbortSignal };

/** Codex's own, bubblewrap for the setting `auto`, or bubblewrap for `workspace` and `offline`. */
export type SandboxKind = "codex" | "everyday" | "strict";

export interface TerminalSize {
  cols: number;
  rows: number;
}

/** What to start. */
export interface Launch {
  command: string[];
  /** By default this process's folder. */
  cwd?: string;
  /** The whole environment; by default this process's. */
  env?: Environment;
  /** Of its input and output, when that is not UTF-8. */
  encoding?: Encoding;
  /** Give it for every program that a caller or a project chose, so that the `sandbox` setting binds it. */
  sandbox?: SandboxScope;
  /** The values of the secret variables in this environment are masked in what a `Child` prints. */
  secretsFrom?: Environment;
  /** stderr goes to stdout's pipe, where the system can do that, so that their order is kept. */
  mergeOutput?: boolean;
  /** It runs on a pseudo-terminal of this size, whose output comes as stdout. */
  terminal?: TerminalSize;
}

/** Whether the sandbox, if there is one, has no network. */
export function isOffline({ sandbox, clientSandbox }: SandboxScope["settings"]): boolean {
  return sandbox === "offline" || clientSandbox?.limits?.hasNetwork === false;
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
