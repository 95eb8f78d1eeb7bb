import * as z from "zod";
import { commandField, pathField, rare, withRole } from "../../fields.ts";
import type { Context } from "../../tool.ts";
import { childEnvironment, type Launch } from "../../_engines/process/launch.ts";

const isVariable = ([name, value]: [string, string]): boolean =>
  /^[^=\0]+$/.test(name) && !value.includes("\0");

export const reasonField = withRole("reason", z.string()).describe("Why it must run");

export const secondsField = (least: number): z.ZodNumber => z.number().int().min(least).max(600);

/** What every tool that starts a program takes. */
export const LAUNCH_FIELDS = {
  command: commandField(),
  cwd: pathField("read").optional(),
  env: withRole("secrets", z.record(z.string(), z.string()))
    .refine((env) => Object.entries(env).every(isVariable), 'A name cannot be empty or hold "=" or NUL.')
    .optional(),
  encoding: rare(z.string().optional().describe("The program's encoding if it is not UTF-8, such as gbk")),
  shell: rare(withRole("shell", z.boolean()).default(false).describe("Refused when true")),
};

/** What the tools that wait for a program's end take. */
export const RUN_FIELDS = { ...LAUNCH_FIELDS, timeout_sec: secondsField(1).default(60) };

const charLimit = (stream: string): z.ZodOptional<z.ZodNumber> =>
  rare(z.number().int().min(0).optional().describe(`Keep at most this much of ${stream}; 0 means no limit`));

export const OUTPUT_LIMIT_FIELDS = {
  max_stdout_chars: charLimit("stdout"),
  max_stderr_chars: charLimit("stderr"),
};

export type CommandLaunch = Launch & { cwd: string };

export interface LaunchArguments {
  command: string[];
  cwd?: string;
  env?: Record<string, string>;
  encoding?: string;
}

export async function launchFor(
  { command, cwd, env, encoding }: LaunchArguments,
  ctx: Context,
): Promise<CommandLaunch> {
  const folder = cwd ?? ctx.paths.base;
  const launch = { command, cwd: folder, env: childEnvironment(ctx.env, folder, env), sandbox: ctx };
  if (!encoding) return launch;
  const { formOf } = await import("../../_engines/text/encoding.ts");
  return { ...launch, encoding: (await formOf(new Uint8Array(), encoding)).encoding };
}
