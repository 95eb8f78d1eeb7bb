import { join } from "node:path";
import { quote } from "shlex";
import { type Environment, homeFolder } from "#base/files/places.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { isTable, type Table } from "#base/values/table.ts";
import { claudeFolder, codexFolder, geminiFolder } from "./client_settings.ts";

export const HOOK_SUBCOMMAND = "prompt-hook";

/** Only a backstop: the hook returns by itself much sooner. */
const TIMEOUT_SECONDS = 15;

/** How a client runs a command before each prompt. */
interface PromptHook {
  projectFile: string;
  userFile(env: Environment): string;
  event: string;
  /** What goes into the event's list. */
  item(command: string): Table;
  /** What a new file starts as. */
  blank?: string;
  /** What the user must still do. */
  approval?: string;
}

const handler = (command: string, timeout: number): Table => ({ type: "command", command, timeout });

export const HOOKS: Record<string, PromptHook> = {
  codex: {
    projectFile: ".codex/hooks.json",
    userFile: (env) => join(codexFolder(env), "hooks.json"),
    event: "UserPromptSubmit",
    item: (command) => ({ hooks: [handler(command, TIMEOUT_SECONDS)] }),
    approval: "Codex runs the hook only once you have trusted it, with /hooks.",
  },
  claude: {
    projectFile: ".claude/settings.local.json",
    userFile: (env) => join(claudeFolder(env), "settings.json"),
    event: "UserPromptSubmit",
    item: (command) => ({ hooks: [handler(command, TIMEOUT_SECONDS)] }),
  },
  cursor: {
    projectFile: ".cursor/hooks.json",
    userFile: (env) => join(homeFolder(env), ".cursor", "hooks.json"),
    event: "beforeSubmitPrompt",
    item: (command) => ({ command, timeout: TIMEOUT_SECONDS }),
    blank: '{\n  "version": 1\n}\n',
  },
  gemini: {
    projectFile: ".gemini/settings.json",
    userFile: (env) => join(geminiFolder(env), "settings.json"),
    event: "BeforeAgent",
    item: (command) => ({ hooks: [{ name: "checkpoint", ...handler(command, TIMEOUT_SECONDS * 1000) }] }),
  },
  vscode: {
    projectFile: ".github/hooks/codextools.json",
    userFile: (env) => join(homeFolder(env), ".copilot", "hooks", "codextools.json"),
    event: "UserPromptSubmit",
    item: (command) => handler(command, TIMEOUT_SECONDS),
  },
};

/**
 * The shell command of the hook. It has the entry's program, flags and settings, so that it copies nothing that
 * the server may not read. It ends with 0 even if the program is gone, as exit code 2 would block the prompt.
 */
export function hookCommand(client: string, { command, args, env }: Table): string {
  const words = [command, args].flat().map(String);
  words.splice(words.indexOf("mcp", 1), 1, HOOK_SUBCOMMAND, client);
  // A value with "$" is a placeholder, which the client fills in for the server alone.
  const variables = Object.entries(isTable(env) ? env : {}).map(([name, value]) => [name, String(value)])
    .filter(([name, value]) => /^(CODEXTOOLS|DENO|XDG)_\w+$/.test(name) && !value.includes("$"));
  // On Windows, Claude Code runs hooks in Git Bash, and the others in PowerShell.
  if (IS_WINDOWS && client !== "claude") {
    const literal = (word: string): string => `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
    const settings = variables.map(([name, value]) => `$env:${name} = ${literal(value)}; `);
    const spelled = words.map((word) => /^[a-z][a-z-]*$/.test(word) ? word : literal(word));
    return `${settings.join("")}& ${spelled.join(" ")} *> $null; exit 0`;
  }
  const settings = variables.map(([name, value]) => `${name}=${quote(value)} `);
  return `${settings.join("")}${words.map(quote).join(" ")} >/dev/null 2>&1; exit 0`;
}
