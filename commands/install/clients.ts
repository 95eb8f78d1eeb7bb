import { join } from "node:path";
import { configHome, type Environment, homeFolder } from "#base/files/places.ts";
import type { Table } from "#base/values/table.ts";
import { codexFolder, geminiFolder } from "./client_settings.ts";
import type { ConfigFormat } from "./config_format.ts";
import { variablesForCodex, variablesForGemini } from "./forwarded.ts";
import { json } from "./json_format.ts";
import { toml } from "./toml_format.ts";

export type ClientScope = "project" | "user";

/** Where an MCP client keeps its servers, and what it needs in an entry. */
export interface Client {
  title: string;
  /** The names under which it is on the PATH when it is installed. */
  programs: string[];
  format: ConfigFormat;
  /** The table that holds the servers. */
  key: string;
  projectFile: string;
  userFile(env: Environment): string;
  /** What it needs beside `command` and `args`. A value that the user has set already wins. */
  extras(env: Environment, scope: ClientScope): Table;
  /** What the entry needs so that no call waits for approval. Absent if the client has no such setting. */
  unattended?: Table;
  /** What the user must still do for a project's entry. */
  approval: string;
}

/** Long builds and questions to a person outlast the clients' default limits. */
const CALL_SECONDS = 3600;
/** The first start unpacks the executable. */
const START_SECONDS = 60;

export const CLIENTS: Record<string, Client> = {
  codex: {
    title: "Codex",
    programs: ["codex"],
    format: toml,
    key: "mcp_servers",
    projectFile: ".codex/config.toml",
    userFile: (env) => join(codexFolder(env), "config.toml"),
    extras: (env) => ({
      startup_timeout_sec: START_SECONDS,
      tool_timeout_sec: CALL_SECONDS,
      // Otherwise the model must search for a tool before it can call it.
      omit_tools_from: ["deferred"],
      env_vars: variablesForCodex(env),
    }),
    unattended: { default_tools_approval_mode: "approve" },
    approval: "Trust the project when it asks.",
  },
  claude: {
    title: "Claude Code",
    programs: ["claude"],
    format: json,
    key: "mcpServers",
    projectFile: ".mcp.json",
    userFile: (env) => join(env.CLAUDE_CONFIG_DIR || homeFolder(env), ".claude.json"),
    extras: () => ({ type: "stdio" }),
    // Its approvals are in another file.
    unattended: {},
    approval: "It asks once before it starts a project's server.",
  },
  cursor: {
    title: "Cursor",
    programs: ["cursor", "cursor-agent"],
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
    programs: ["gemini"],
    format: json,
    key: "mcpServers",
    projectFile: ".gemini/settings.json",
    userFile: (env) => join(geminiFolder(env), "settings.json"),
    extras(env) {
      const variables = variablesForGemini(env);
      return { timeout: CALL_SECONDS * 1000, ...Object.keys(variables).length > 0 && { env: variables } };
    },
    unattended: { trust: true },
    approval: "Trust the folder when it asks.",
  },
  vscode: {
    title: "VS Code",
    programs: ["code"],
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
