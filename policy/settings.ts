import { dirname, join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { USER_ID } from "#base/system/platform.ts";
import type { ClientSandbox } from "./client_sandbox.ts";
import type { Level } from "./levels.ts";
import { realLocation } from "#base/files/location.ts";
import {
  absolutePath,
  configFile,
  type Environment,
  homeFolder,
  stateFolder,
  temporaryFolder,
  WORKSPACE_SETTINGS_FILE,
} from "#base/files/places.ts";
import {
  type RawSettings,
  type SettingValues,
  valuesFromFile,
  valuesFromFlags,
  valuesFromVariables,
} from "./setting_sources.ts";
import { SANDBOX_MODES } from "./setting_table.ts";
import { workspaceSettings } from "./workspace_settings.ts";

export type Entrance = "cli" | "mcp";

/** Everything that settings come from. It is plain data, so it can travel to the CLI host. */
export interface Origin {
  entrance: Entrance;
  flags: RawSettings;
  env: Environment;
  /** The folder in which the program was started. */
  cwd: string;
  /** Workspace folders that an MCP client named. */
  clientRoots?: string[];
}

/** One entry of the `encodings` setting. Its glob is matched below `folder`. */
export interface EncodingRule {
  glob: string;
  encoding: string;
  folder: string;
}

export interface Settings {
  entrance: Entrance;
  /** The main workspace folder, with links resolved. */
  workspace: string;
  /** Every workspace folder, the main one first. */
  roots: string[];
  /** A flag, a variable, the user's file or the client named it. Otherwise it is the current folder. */
  workspaceIsChosen: boolean;
  /** Nobody chose the workspace, and it turned out to be the home folder or the root. */
  workspaceIsAccidental: boolean;
  /** The folders that may be written, or undefined when writes are not confined. */
  writable: string[] | undefined;
  deny: string[];
  denyCredentials: boolean;
  denyCommands: string[];
  allowCommands: string[];
  /** The last rule that matches a file counts. */
  encodings: EncodingRule[];
  allowShell: boolean;
  sandbox: typeof SANDBOX_MODES[number];
  /** The sandbox that the MCP client described with its latest call. */
  clientSandbox?: ClientSandbox;
  /** The default of a command's `record`. */
  recordCommands: boolean;
  languageServers: Record<string, unknown>;
  maxLevel: Level;
  /** A tool is offered when each of these lists names it. */
  toolLists: string[][];
  format: "text" | "json";
  /** Bytes in one reply; Infinity on the CLI unless asked for. */
  maxOutput: number;
  rules: boolean;
  browserPath: string | undefined;
  browserArgs: string[];
  ask: "auto" | "window" | "client" | "terminal";
  desktopConsent: boolean;
  hostIdleSeconds: number;
  sites: Record<string, unknown>;
  home: string;
  configFile: string;
  /** The .codextools.json of each workspace folder, whether it exists or not, and those that hold from above. */
  workspaceFiles: string[];
  /** What the user should hear of the settings' files. */
  warnings: string[];
  stateDir: string;
  /** Always writable. Created by whoever first writes there. */
  scratchDir: string;
}

const MCP_REPLY_BYTES = 32_000;
const HOST_IDLE_SECONDS = 300;

/** Flags beat variables, which beat the user's file. Denials add up, and the workspace only tightens. */
export function loadSettings({ entrance, flags, env, cwd, clientRoots = [] }: Origin): Settings {
  const home = homeFolder(env);
  const locate = (path: string): string => realLocation(absolutePath(path, cwd, home));
  const config = absolutePath(configFile(env), cwd, home);
  const fromFlags = valuesFromFlags(flags, cwd, home);
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  const sources = [valuesFromFile(config, home, warn), valuesFromVariables(env, cwd, home), fromFlags];
  const user: SettingValues = Object.assign({}, ...sources);

  const named = env.CODEXTOOLS_WORKSPACE_ROOT || env.CLAUDE_PROJECT_DIR || user.workspace;
  const chosen = fromFlags.workspace
    ? [fromFlags.workspace]
    : clientRoots.length
    ? clientRoots
    : named
    ? [named]
    : [];
  const roots = (chosen.length ? chosen : [cwd]).map(locate);
  const workspace = roots[0];
  requireFolder(workspace);

  const files = roots.flatMap((root) => workspaceSettings(root, home, warn));
  const local = files.map(({ values }) => values);
  const every = [...sources, ...local];
  const limits = [user, ...local];
  // The last part is not resolved, so that a link planted in a shared temp folder grants nothing.
  const scratchDir = join(locate(temporaryFolder(env)), `codextools-scratch-${USER_ID ?? "user"}`);
  const confined = entrance === "mcp" || user.allow_dir !== undefined;
  const replyBytes = user.max_output ?? (entrance === "mcp" ? MCP_REPLY_BYTES : Infinity);
  const sandboxModes = [
    user.sandbox ?? (entrance === "mcp" ? "auto" : "off"),
    ...local.map((values) => values.sandbox),
  ];
  return {
    entrance,
    workspace,
    roots,
    workspaceIsChosen: chosen.length > 0,
    workspaceIsAccidental: chosen.length === 0 &&
      (workspace === locate(home) || workspace === dirname(workspace)),
    writable: confined ? [...roots, ...(user.allow_dir ?? []).map(locate), scratchDir] : undefined,
    deny: every.flatMap((values) => values.deny ?? []),
    denyCredentials: entrance === "mcp" && !user.allow_credentials,
    denyCommands: every.flatMap((values) => values.deny_commands ?? []),
    allowCommands: user.allow_commands ?? [],
    encodings: [
      ...roots.flatMap((root) => encodingRules(user, root)),
      ...files.flatMap(({ values, folder }) => encodingRules(values, folder)),
    ],
    allowShell: user.allow_shell ?? false,
    sandbox: SANDBOX_MODES.findLast((mode) => sandboxModes.includes(mode))!,
    recordCommands: user.record_commands ?? true,
    languageServers: user.language_servers ?? {},
    maxLevel: limits.map((values) => values.max_level ?? "L4").sort()[0] as Level,
    toolLists: limits.flatMap((values) => values.tools ? [values.tools] : []),
    format: (user.format ?? "text") as Settings["format"],
    maxOutput: Math.min(replyBytes, ...local.map((values) => values.max_output ?? Infinity)),
    rules: !limits.some((values) => values.no_rules),
    browserPath: user.browser_path,
    browserArgs: user.browser_arg ?? [],
    ask: (user.ask ?? "auto") as Settings["ask"],
    desktopConsent: user.desktop_consent ?? false,
    hostIdleSeconds: user.host_idle_sec ?? HOST_IDLE_SECONDS,
    sites: user.sites ?? {},
    home,
    configFile: config,
    workspaceFiles: files.map(({ folder }) => join(folder, WORKSPACE_SETTINGS_FILE)),
    warnings,
    stateDir: locate(stateFolder(env)),
    scratchDir,
  };
}

function encodingRules({ encodings = {} }: SettingValues, folder: string): EncodingRule[] {
  return Object.entries(encodings).map(([glob, encoding]) => ({ glob, encoding: String(encoding), folder }));
}

function requireFolder(workspace: string): void {
  try {
    if (Deno.statSync(workspace).isDirectory) return;
  } catch {
    // Reported below, in the same words as a file given for a folder.
  }
  throw new ToolError(
    "invalid_settings",
    `The workspace ${workspace} is not a folder.`,
    "Check --workspace.",
  );
}
