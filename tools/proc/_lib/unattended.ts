// The environment in which a program fails at once where it would wait for a person.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";
import type { Context } from "../../tool.ts";

/** No program has this name. So whatever starts an editor fails on every system, and its message shows why. */
export const NO_EDITOR = "no-editor-under-codextools";

/** Editors that scripts use because they wait for nobody. */
const SCRIPTED_EDITOR = /^(\S*\/)?(true|:|cat|sed)(\s|$)/;

/** Where other editors give up without a terminal, these wait for a key. */
const WAITING_EDITOR = /(^|[\\/])(vi|view|n?vim|vimdiff|vim\.\w+)$/;

const NO_PROMPTS = { GIT_PAGER: "cat", PAGER: "cat", GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never" };
const NO_PASSWORD_WINDOWS = { GIT_ASKPASS: "", SSH_ASKPASS_REQUIRE: "never" };

/** The caller's environment without its editors, pagers and prompts. The call's `own` variables go on top of it. */
export function unattended(command: string[], own: Environment, { env, settings }: Context): Environment {
  // A script that calls the CLI supplies passwords this way. Over MCP it is the client's window for a person.
  const hasAskpass = own.SSH_ASKPASS ?? (settings.entrance === "cli" && (env.GIT_ASKPASS ?? env.SSH_ASKPASS));
  return {
    ...env,
    ...editors(command.join(" "), own, env),
    ...NO_PROMPTS,
    ...!hasAskpass && NO_PASSWORD_WINDOWS,
  };
}

/** Throws for an editor that is given only files. With options or input it may be running a script. */
export function requireNoEditor([program, ...args]: string[]): void {
  if (!WAITING_EDITOR.test(program) || args.some((word) => /^[-+]/.test(word))) return;
  throw new ToolError(
    "failed",
    `"${program}" would wait for a person, and nobody is there.`,
    advice`Edit with ${{ tool: "fs_replace_text" }}, or use ${{ tool: "proc_start", args: { tty: true } }}.`,
  );
}

/** Each variable outranks those before it, so one that the call names must not be hidden by a later one of ours. */
function editors(command: string, own: Environment, inherited: Environment): Environment {
  const scripted = (editor?: string): string | undefined =>
    editor && SCRIPTED_EDITOR.test(editor) ? editor : undefined;
  const named = own.VISUAL ?? own.EDITOR;
  const general = named ?? scripted(inherited.VISUAL ?? inherited.EDITOR) ?? NO_EDITOR;
  const forGit = own.GIT_EDITOR ?? named ?? scripted(inherited.GIT_EDITOR) ?? general;
  const forRebase = scripted(inherited.GIT_SEQUENCE_EDITOR) ?? forGit;
  // As in `git -c core.editor=true rebase --continue`, or `env EDITOR=true git commit`.
  const commandNames = (setting: RegExp): boolean => setting.test(command);
  return {
    EDITOR: general,
    VISUAL: commandNames(/\bEDITOR=/) ? undefined : general,
    GIT_EDITOR: commandNames(/\b(core\.editor|EDITOR|VISUAL)=/) ? undefined : forGit,
    GIT_SEQUENCE_EDITOR: commandNames(/\b(\w+\.editor|(GIT_)?EDITOR|VISUAL)=/) ? undefined : forRebase,
  };
}
