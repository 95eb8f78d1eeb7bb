// The clients' hook messages in one form, and our answers in each client's form.
import { isAbsolute, resolve } from "node:path";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { isTable, type Table } from "#base/values/table.ts";
import type { Script } from "../../policy/commands/script_reader.ts";
import { hashText } from "../../tools/_engines/transaction/mod.ts";

export const MOMENTS = ["prompt", "before", "after", "end"] as const;
export type Moment = typeof MOMENTS[number];

/** A call of one of the client's own tools: a script for its shell, or an edit of files. */
export type OwnCall =
  & { key: string; tool: string; cwd: string; reason?: string; isBackground: boolean }
  & ({ script: Script; files?: undefined } | { script?: undefined; files: string[] });

export interface HookEvent {
  /** The client's name for it, such as "PreToolUse". */
  name: string;
  moment: Moment;
  prompt: string;
  /** Absent for a tool that changes no files. */
  call?: OwnCall;
}

export interface HookOutcome {
  /** Why the call must not run. */
  refusal?: string;
  forModel?: string;
  forPerson?: string;
}

/** By the event's name in lower case. */
const MOMENT_OF = new Map<string, Moment>(
  Object.entries({
    prompt: "userpromptsubmit beforeagent beforesubmitprompt",
    before: "pretooluse beforetool",
    after: "posttooluse posttoolusefailure aftertool",
    end: "stop afteragent",
  }).flatMap(([moment, names]) => names.split(" ").map((name) => [name, moment as Moment])),
);

const SHELL_TOOL = /^(Bash|PowerShell|Shell|run_shell_command|run_in_terminal)$/;
const EDIT_TOOL =
  /^(apply_patch|(Multi|Notebook)?Edit|Write|Delete|replace|write_file|create_file|edit_notebook_file|insert_edit_into_file|(multi_)?replace_string_in_file)$/;
const PATH_KEYS = ["file_path", "notebook_path", "filePath", "path"];
const PATH_IN_PATCH = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)/gm;

const textAt = (table: Table, ...keys: string[]): string | undefined =>
  keys.map((key) => table[key]).find((value): value is string => typeof value === "string" && value !== "");

/** Undefined for an event that we do not know. `base` is the folder for a message that names none. */
export function readEvent(message: Table, client: string, base: string): HookEvent | undefined {
  const name = textAt(message, "hook_event_name", "hookEventName") ?? "";
  const moment = MOMENT_OF.get(name.toLowerCase());
  return moment &&
    { name, moment, prompt: textAt(message, "prompt") ?? "", call: readCall(message, client, base) };
}

export function conversationOf(message: Table): string | undefined {
  return textAt(message, "session_id", "conversation_id", "sessionId");
}

function readCall(message: Table, client: string, base: string): OwnCall | undefined {
  const tool = textAt(message, "tool_name") ?? "";
  if (!SHELL_TOOL.test(tool) && !EDIT_TOOL.test(tool)) return undefined;
  // Claude Code fills in `${tool_input}` as JSON text.
  const input: Table = Object(
    typeof message.tool_input === "string" ? JSON.parse(message.tool_input) : message.tool_input,
  );
  const cwd = resolve(
    base,
    textAt(message, "cwd") ?? ".",
    textAt(input, "dir_path", "workdir", "working_directory") ?? ".",
  );
  const command = textAt(input, "command", "input") ?? "";
  const files = SHELL_TOOL.test(tool) ? undefined : editedFiles(input, command, cwd);
  // Gemini CLI gives a call no id, so the hook after it finds the record by what the call does.
  const key = textAt(message, "tool_use_id") ?? hashText(JSON.stringify([tool, cwd, files ?? command]));
  const isBackground = Boolean(input.run_in_background || input.is_background || input.isBackground);
  const common = {
    key,
    tool,
    cwd,
    isBackground,
    reason: textAt(input, "description", "explanation", "instruction"),
  };
  if (files) return { ...common, files };
  // On Windows, Claude Code's Bash is Git Bash, and the other clients use PowerShell.
  const isPowerShell = tool === "PowerShell" || (IS_WINDOWS && client !== "claude");
  return { ...common, script: { text: command, dialect: isPowerShell ? "powershell" : "posix" } };
}

function editedFiles(input: Table, patch: string, cwd: string): string[] {
  const edits = [input, input.replacements].flat().filter(isTable);
  const names = [
    ...edits.flatMap((edit) => textAt(edit, ...PATH_KEYS) ?? []),
    ...patch.matchAll(PATH_IN_PATCH).map(([, name]) => name),
  ];
  return [...new Set(names.map((name) => isAbsolute(name) ? name : resolve(cwd, name)))];
}

/** It never says "allow", which in Claude Code would skip the user's own approval. */
export function spellOutcome(client: string, eventName: string, outcome: HookOutcome): Table {
  const { refusal, forModel, forPerson } = outcome;
  if (client === "cursor") {
    return {
      ...refusal && { permission: "deny", agent_message: refusal },
      user_message: refusal ?? forPerson,
      additional_context: forModel,
    };
  }
  const denial = refusal && { permissionDecision: "deny", permissionDecisionReason: refusal };
  const specific = forModel ? { additionalContext: forModel } : client !== "gemini" && denial;
  return {
    ...refusal && client === "gemini" && { decision: "deny", reason: refusal },
    ...specific && { hookSpecificOutput: { hookEventName: eventName, ...specific } },
    systemMessage: forPerson,
  };
}
