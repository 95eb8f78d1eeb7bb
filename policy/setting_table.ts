import { LEVELS } from "./levels.ts";

/** One setting. Its flag, variable, config key and help all come from this. */
export interface SettingDefinition {
  kind: "text" | "folder" | "folders" | "list" | "switch" | "count" | "table";
  /** The flag without dashes. Settings that widen what an agent may do unseen have none. */
  flag?: string;
  placeholder?: string;
  choices?: readonly string[];
  /** A workspace's file may use it, because it cannot give any rights. */
  tightens?: boolean;
  description: string;
}

/** From the loosest to the tightest. */
export const SANDBOX_MODES = ["off", "auto", "workspace", "offline"] as const;

/** By config key. The variable is `CODEXTOOLS_` and the key in capitals. */
export const SETTING_TABLE = {
  workspace: { kind: "folder", flag: "workspace", placeholder: "DIR", description: "The workspace folder" },
  allow_dir: {
    kind: "folders",
    flag: "allow-dir",
    placeholder: "DIR",
    description: "Also allow writes here; confines the CLI's writes (repeatable)",
  },
  deny: {
    kind: "list",
    flag: "deny",
    placeholder: "GLOB",
    tightens: true,
    description: "Never read, search, list or write these paths (repeatable)",
  },
  deny_commands: {
    kind: "list",
    flag: "deny-command",
    placeholder: "WORDS",
    tightens: true,
    description: 'Refuse commands that start with these words, such as "git push" (repeatable)',
  },
  allow_commands: {
    kind: "list",
    description: "Commands that the guard lets pass without asking, by their first words",
  },
  encodings: {
    kind: "table",
    tightens: true,
    description: 'The encodings of files, by glob, such as {"*.java": "gbk"}',
  },
  max_level: {
    kind: "text",
    flag: "max-level",
    placeholder: "LEVEL",
    choices: LEVELS,
    tightens: true,
    description: "The highest level of tool to offer",
  },
  tools: {
    kind: "list",
    flag: "tools",
    placeholder: "LIST",
    tightens: true,
    description: "Offer only these groups or tools, such as fs,proc",
  },
  format: {
    kind: "text",
    flag: "format",
    placeholder: "FORMAT",
    choices: ["text", "json"],
    description: "The form of replies",
  },
  max_output: {
    kind: "count",
    flag: "max-output",
    placeholder: "BYTES",
    tightens: true,
    description: "The size limit of a reply (over MCP: 32000)",
  },
  no_rules: {
    kind: "switch",
    flag: "no-rules",
    tightens: true,
    description: "Leave AGENTS.md and CLAUDE.md alone",
  },
  sandbox: {
    kind: "text",
    flag: "sandbox",
    placeholder: "MODE",
    choices: SANDBOX_MODES,
    tightens: true,
    description:
      "Confine commands like writes; auto (over MCP) where that works; offline also cuts the network",
  },
  browser_path: {
    kind: "text",
    flag: "browser-path",
    placeholder: "FILE",
    description: "The browser to launch",
  },
  browser_arg: {
    kind: "list",
    flag: "browser-arg",
    placeholder: "FLAG",
    description: "An extra flag for the browser (repeatable)",
  },
  ask: {
    kind: "text",
    flag: "ask",
    placeholder: "WAY",
    choices: ["auto", "window", "client", "terminal"],
    description: "How a person is asked",
  },
  allow_credentials: {
    kind: "switch",
    description: "Let MCP tools reach the home folder's credential stores",
  },
  allow_shell: { kind: "switch", description: "Let commands use a shell, pipes and file utilities" },
  record_commands: {
    kind: "switch",
    description: "Record what commands change, for undo (default: on)",
  },
  language_servers: {
    kind: "table",
    description: "Language servers' commands, added to or replacing the built-in ones",
  },
  desktop_consent: { kind: "switch", description: "Grant screen capture and input beforehand, for CI" },
  host_idle_sec: { kind: "count", description: "Seconds after which an idle CLI host exits" },
  sites: {
    kind: "table",
    description: "Search engines and AI sites, added to or replacing the built-in ones",
  },
} as const satisfies Record<string, SettingDefinition>;

export type SettingKey = keyof typeof SETTING_TABLE;

export const SETTING_ENTRIES = Object.entries(SETTING_TABLE) as [SettingKey, SettingDefinition][];
