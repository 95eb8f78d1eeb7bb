import { join } from "node:path";
import { configHome, type Environment, homeFolder } from "../../policy/_base/places.ts";
import { SETTING_ENTRIES } from "../../policy/setting_table.ts";
import type { Table } from "../../policy/_base/table.ts";
import type { ConfigFormat } from "./config_format.ts";
import { json } from "./json_format.ts";
import { toml } from "./toml_format.ts";

export type ClientScope = "project" | "user";

/** Where an MCP client keeps its servers, and what it needs in an entry. */
export interface Client {
  title: string;
  format: ConfigFormat;
  /** The table that holds the servers. */
  key: string;
  projectFile: string;
  userFile(env: Environment): string;
  /** What it needs beside `command` and `args`. A value that the user has set already wins. */
  extras(env: Environment, scope: ClientScope): Table;
  /** What the user must still do for a project's entry. */
  approval: string;
}

/** Long builds and questions to a person outlast the clients' default limits. */
const CALL_SECONDS = 3600;
/** The first start unpacks the executable. */
const START_SECONDS = 60;

/** Codex passes on only the variables that are named. These lead to the display, sound and our own files. */
const FORWARDED = [
  "DISPLAY",
  "WAYLAND_DISPLAY",
  "XAUTHORITY",
  "DBUS_SESSION_BUS_ADDRESS",
  "XDG_RUNTIME_DIR",
  "XDG_SESSION_TYPE",
  "XDG_CACHE_HOME",
  "XDG_CONFIG_HOME",
  "XDG_STATE_HOME",
  "CODEXTOOLS_CONFIG",
  "CODEXTOOLS_STATE_DIR",
];

function settingVariablesInUse(env: Environment): string[] {
  return SETTING_ENTRIES.map(([key]) => `CODEXTOOLS_${key.toUpperCase()}`).filter((name) => env[name]);
}

export const CLIENTS: Record<string, Client> = {
  codex: {
    title: "Codex",
    format: toml,
    key: "mcp_servers",
    projectFile: ".codex/config.toml",
    userFile: (env) => join(env.CODEX_HOME || join(homeFolder(env), ".codex"), "config.toml"),
    extras: (env) => ({
      startup_timeout_sec: START_SECONDS,
      tool_timeout_sec: CALL_SECONDS,
      env_vars: [...FORWARDED, ...settingVariablesInUse(env)],
    }),
    approval: "It reads this file only in a project that you have trusted.",
  },
  claude: {
    title: "Claude Code",
    format: json,
    key: "mcpServers",
    projectFile: ".mcp.json",
    userFile: (env) => join(env.CLAUDE_CONFIG_DIR || homeFolder(env), ".claude.json"),
    extras: () => ({ type: "stdio" }),
    approval: "It asks once before it starts a project's server.",
  },
  cursor: {
    title: "Cursor",
    format: json,
    key: "mcpServers",
    projectFile: ".cursor/mcp.json",
    userFile: (env) => join(homeFolder(env), ".cursor", "mcp.json"),
    // Cursor may start a server in the home folder. It fills in the placeholder itself.
    extras: (_, scope) => ({
      type: "stdio",
      ...scope === "project" && { env: { CODEXTOOLS_WORKSPACE_ROOT: "${workspaceFolder}" } },
    }),
    approval: "Then switch the server on in its MCP settings.",
  },
  gemini: {
    title: "Gemini CLI",
    format: json,
    key: "mcpServers",
    projectFile: ".gemini/settings.json",
    userFile: (env) => join(env.GEMINI_CLI_HOME || homeFolder(env), ".gemini", "settings.json"),
    // Gemini withholds variables with AUTH in their name unless the entry asks for them.
    extras: (env) => ({
      timeout: CALL_SECONDS * 1000,
      ...env.XAUTHORITY && { env: { XAUTHORITY: "$XAUTHORITY" } },
    }),
    approval: "It reads this file only in a folder that you have trusted.",
  },
  vscode: {
    title: "VS Code",
    format: json,
    key: "servers",
    projectFile: ".vscode/mcp.json",
    userFile: (env) => join(configHome(env), "Code", "User", "mcp.json"),
    extras: () => ({ type: "stdio" }),
    approval: "It asks once whether you trust the server.",
  },
};

export function clientFile(client: Client, scope: ClientScope, workspace: string, env: Environment): string {
  return scope === "user" ? client.userFile(env) : join(workspace, client.projectFile);
}
