import * as z from "zod";
import { once } from "#base/async/once.ts";
import { commandField, pathField, rare, withRole } from "../../fields.ts";
import type { Context } from "../../tool.ts";
import { childEnvironment, type Launch, type TerminalSize } from "../../_engines/process/mod.ts";
import { unattended } from "./unattended.ts";

export const loadEncodings = once(() => import("../../_engines/text/encoding.ts"));

/** Programs trust these sizes over the terminal's own, and they are those of the caller's. */
const ON_TERMINAL = { TERM: "xterm-256color", COLUMNS: undefined, LINES: undefined };

const isVariable = ([name, value]: [string, string]): boolean =>
  /^[^=\0]+$/.test(name) && !value.includes("\0");

export const reasonField = withRole("reason", z.string()).describe("Why it must run");

export const secondsField = (least: number): z.ZodNumber => z.number().int().min(least).max(600);

export const unconfinedField = z.boolean().optional().describe("Asks the user");

/** What every tool that starts a program takes. */
export const LAUNCH_FIELDS = {
  command: commandField(),
  cwd: withRole("folder", pathField("read")).optional(),
  env: withRole("secrets", z.record(z.string(), z.string()))
    .refine((env) => Object.entries(env).every(isVariable), 'A name cannot be empty or hold "=" or NUL.')
    .optional(),
  encoding: rare(z.string().optional().describe("The program's encoding if it is not UTF-8, such as gbk")),
  unconfined: rare(unconfinedField),
  shell: rare(
    withRole("shell", z.boolean()).default(false).describe(
      "Run through the system's shell; needs the setting allow_shell",
    ),
  ),
};

/** What the tools that wait for a program's end take. */
export const RUN_FIELDS = {
  ...LAUNCH_FIELDS,
  timeout_sec: secondsField(1).default(60).describe("Default 60"),
};

const charLimit = (stream: string): z.ZodOptional<z.ZodNumber> =>
  rare(z.number().int().min(0).optional().describe(`Keep at most this much of ${stream}; 0 means no limit`));

export const filterField = z.string().min(1).optional().describe("Regex for lines");
export const tailField = z.number().int().min(1).max(100_000).optional().describe("Last N lines");

/** What `proc_run` takes for its command, and `proc_run_batch` for each of its own. */
export const FULL_RUN_FIELDS = {
  ...RUN_FIELDS,
  stdin: z.string().optional(),
  on_timeout: z.enum(["kill", "background"]).default("kill"),
  filter: rare(filterField),
  tail: rare(tailField),
  max_stdout_chars: charLimit("stdout"),
  max_stderr_chars: charLimit("stderr"),
};

export const waitForField = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().min(1).optional().describe(description);

export type CommandLaunch = Launch & { cwd: string };

export interface LaunchArguments {
  command: string[];
  cwd?: string;
  env?: Record<string, string>;
  encoding?: string;
  /** `settleConfinement` must have passed it. */
  unconfined?: boolean;
}

export async function launchFor(
  { command, cwd, env = {}, encoding, unconfined }: LaunchArguments,
  ctx: Context,
  terminal?: TerminalSize,
): Promise<CommandLaunch> {
  const folder = cwd ?? ctx.paths.base;
  const inherited = terminal ? { ...ctx.env, ...ON_TERMINAL } : unattended(command, env, ctx);
  const launch = {
    command,
    cwd: folder,
    env: childEnvironment(inherited, folder, env),
    sandbox: unconfined ? undefined : ctx,
    secretsFrom: ctx.env,
    terminal,
  };
  if (!encoding) return launch;
  const { formOf } = await loadEncodings();
  return { ...launch, encoding: (await formOf(new Uint8Array(), encoding)).encoding };
}
