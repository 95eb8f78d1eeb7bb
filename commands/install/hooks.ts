import { join } from "node:path";
import { quote } from "shlex";
import { type Environment, homeFolder } from "#base/files/places.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { isTable, type Table } from "#base/values/table.ts";
import { claudeFolder, codexFolder, geminiFolder } from "./client_settings.ts";
import type { ClientScope } from "./clients.ts";
import type { Moment } from "../hook/events.ts";
import { SERVER_NAME } from "./registration.ts";

/** A client runs the call when its hook times out, so the hook before a call must outlast a question. */
const TIMEOUT_SECONDS: Record<Moment, number> = { prompt: 120, before: 600, after: 120, end: 120 };

/** How a client calls us around each turn, and around its own shell and edit tools. */
interface ClientHooks {
  projectFile: string;
  userFile(env: Environment): string;
  /** By the client's name for each. */
  events: Record<string, Moment>;
  /** The tools that can change files. */
  matcher?: string;
  /** Whether handlers stand in groups, with the matcher on the group. */
  hasGroups: boolean;
  /** `command` is the hook as a shell command, for a client that cannot call its server. */
  handler(moment: Moment, command: string): Table;
  /** What a new file starts as. */
  blank?: string;
  /** What the user must still do. */
  approval?: string;
}

const EVENTS: ClientHooks["events"] = {
  UserPromptSubmit: "prompt",
  PreToolUse: "before",
  PostToolUse: "after",
  Stop: "end",
};

const CALL_FIELDS = ["tool_name", "tool_input", "tool_use_id", "cwd"];
const FIELDS: Record<Moment, string[]> = {
  prompt: ["prompt"],
  before: CALL_FIELDS,
  after: CALL_FIELDS,
  end: [],
};

/** Codex's trust is a hash of this entry, so any change to it has every user trust the hooks again. */
function serverCall(moment: Moment): Table {
  const input = Object.fromEntries(
    ["hook_event_name", ...FIELDS[moment]].map((name) => [name, `\${${name}}`]),
  );
  return { type: "mcp_tool", server: SERVER_NAME, tool: "hook", input, timeout: TIMEOUT_SECONDS[moment] };
}

export const HOOKS: Record<string, ClientHooks> = {
  codex: {
    projectFile: ".codex/hooks.json",
    userFile: (env) => join(codexFolder(env), "hooks.json"),
    events: EVENTS,
    matcher: "Bash|Edit|Write",
    hasGroups: true,
    handler: serverCall,
    approval:
      "Trust the hooks when it asks at its start, or with /hooks. Until then it skips them without a word.",
  },
  claude: {
    projectFile: ".claude/settings.local.json",
    userFile: (env) => join(claudeFolder(env), "settings.json"),
    events: { ...EVENTS, PostToolUseFailure: "after" },
    matcher: "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
    hasGroups: true,
    handler: serverCall,
  },
  cursor: {
    projectFile: ".cursor/hooks.json",
    userFile: (env) => join(homeFolder(env), ".cursor", "hooks.json"),
    events: {
      beforeSubmitPrompt: "prompt",
      preToolUse: "before",
      postToolUse: "after",
      postToolUseFailure: "after",
      stop: "end",
    },
    matcher: "Shell|Write|Delete",
    hasGroups: false,
    handler: (moment, command) => ({ command, timeout: TIMEOUT_SECONDS[moment] }),
    blank: '{\n  "version": 1\n}\n',
  },
  gemini: {
    projectFile: ".gemini/settings.json",
    userFile: (env) => join(geminiFolder(env), "settings.json"),
    events: { BeforeAgent: "prompt", BeforeTool: "before", AfterTool: "after", AfterAgent: "end" },
    matcher: "^(run_shell_command|replace|write_file)$",
    hasGroups: true,
    handler: (moment, command) => ({
      name: "codextools",
      type: "command",
      command,
      timeout: TIMEOUT_SECONDS[moment] * 1000,
    }),
  },
  vscode: {
    projectFile: ".github/hooks/codextools.json",
    userFile: (env) => join(homeFolder(env), ".copilot", "hooks", "codextools.json"),
    events: EVENTS,
    hasGroups: false,
    handler: (moment, command) => ({ type: "command", command, timeout: TIMEOUT_SECONDS[moment] }),
  },
};

export function hooksFile(client: string, scope: ClientScope, workspace: string, env: Environment): string {
  return scope === "user" ? HOOKS[client].userFile(env) : join(workspace, HOOKS[client].projectFile);
}

/** Our handler for one moment, and the item that holds it in the event's list. `entry` is the server's. */
export function hookFor(client: string, moment: Moment, entry: Table): { handler: Table; item: Table } {
  const { matcher, hasGroups } = HOOKS[client];
  const handler = HOOKS[client].handler(moment, hookCommand(client, entry));
  const limit = matcher && (moment === "before" || moment === "after") ? { matcher } : {};
  return { handler, item: hasGroups ? { ...limit, hooks: [handler] } : { ...handler, ...limit } };
}

/** Also true of the `prompt-hook` that 1.1.0 set. */
export function isOurHandler(client: string, handler: unknown): boolean {
  const { server, tool, command } = Object(handler);
  return (server === SERVER_NAME && tool === "hook") ||
    new RegExp(` (prompt-hook ${client}|hook ${client} .*; exit 0$)`, "s").test(String(command));
}

/**
 * The shell command of the hook. It has the entry's program, flags and settings, so that it copies nothing that
 * the server may not read. It ends with 0 even if the program is gone, as another code can block the call.
 */
function hookCommand(client: string, { command, args, env }: Table): string {
  const words = [command, args].flat().map(String);
  words.splice(words.indexOf("mcp", 1), 1, "hook", client);
  // A value with "$" is a placeholder, which the client fills in for the server alone.
  const variables = Object.entries(isTable(env) ? env : {}).map(([name, value]) => [name, String(value)])
    .filter(([name, value]) => /^(CODEXTOOLS|DENO|XDG)_\w+$/.test(name) && !value.includes("$"));
  // On Windows the clients run hooks in PowerShell.
  if (IS_WINDOWS) {
    const literal = (word: string): string => `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
    const settings = variables.map(([name, value]) => `$env:${name} = ${literal(value)}; `);
    const spelled = words.map((word) => /^[a-z][a-z-]*$/.test(word) ? word : literal(word));
    return `${settings.join("")}& ${spelled.join(" ")} 2> $null; exit 0`;
  }
  const settings = variables.map(([name, value]) => `${name}=${quote(value)} `);
  return `${settings.join("")}${words.map(quote).join(" ")} 2>/dev/null; exit 0`;
}
