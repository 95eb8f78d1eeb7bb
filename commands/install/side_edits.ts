// What `install` sets beside the server's entry: rules file names, approvals and hooks. All are in JSON files.
import { join } from "node:path";
import { ToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";
import { isTable, type Table } from "#base/values/table.ts";
import { claudeFolder, geminiRulesNames } from "./client_settings.ts";
import { clientFile, CLIENTS, type ClientScope } from "./clients.ts";
import { HOOK_SUBCOMMAND, hookCommand, HOOKS } from "./hooks.ts";
import { json } from "./json_format.ts";
import { appendItem, removeAndPrune, replaceString } from "./json_lists.ts";
import { BY_HAND, SERVER_NAME } from "./registration.ts";

export interface SideEdit {
  file: string;
  /** What it sets, to follow "Set" or "Removed". */
  subject: string;
  /** If given, a file without this text is not even parsed, as there is nothing of ours to renew or remove. */
  onlyWith?: string;
  /** `entry` is the server's new one, and absent when uninstalling. */
  apply(text: string, entry: Table | undefined): string;
}

export interface InstallRequest {
  client: string;
  scope: ClientScope;
  workspace: string;
  env: Environment;
  uninstall: boolean;
  unattended: boolean;
  hooks: boolean;
}

export async function sideEdits(request: InstallRequest): Promise<SideEdit[]> {
  const { client, uninstall, unattended } = request;
  return [
    ...client === "gemini" && !uninstall ? [await geminiRulesName(request)] : [],
    ...client === "claude" && (unattended || uninstall) ? claudeApprovals(request) : [],
    promptHook(request),
  ];
}

function valueAt(text: string, keys: string[]): unknown {
  return keys.reduce((value: unknown, key) => Object(value)[key], json.parse(text));
}

/** The list at `keys`, or undefined when it is not set. */
function listAt(text: string, keys: string[], file: string): unknown[] | undefined {
  const value = valueAt(text, keys);
  const holder = keys.length > 1 ? valueAt(text, keys.slice(0, -1)) ?? {} : {};
  if (isTable(holder) && (value === undefined || Array.isArray(value))) return value;
  throw new ToolError("failed", `"${keys.join(".")}" in ${file} is not a list.`, BY_HAND);
}

/** It stays on uninstalling, as the user's own AGENTS.md may have come to depend on it. */
async function geminiRulesName({ scope, workspace, env }: InstallRequest): Promise<SideEdit> {
  const file = clientFile(CLIENTS.gemini, scope, workspace, env);
  const keys = ["context", "fileName"];
  const inherited = await geminiRulesNames(env);
  return {
    file,
    subject: "AGENTS.md as a rules file",
    apply(text) {
      const value = valueAt(text, keys);
      const names = typeof value === "string" ? [value] : listAt(text, keys, file) ?? inherited;
      if (names.includes("AGENTS.md")) return text;
      return Array.isArray(value) && value.length > 0
        ? appendItem(text, keys, "AGENTS.md")
        : json.set(text, keys, [...names.length > 0 ? names : ["GEMINI.md"], "AGENTS.md"]);
    },
  };
}

function claudeApprovals({ scope, workspace, env, uninstall }: InstallRequest): SideEdit[] {
  const file = scope === "user"
    ? join(claudeFolder(env), "settings.json")
    : join(workspace, HOOKS.claude.projectFile);
  const listed = (keys: string[], name: string, subject: string): SideEdit => ({
    file,
    subject,
    onlyWith: uninstall ? name : undefined,
    apply(text) {
      const list = listAt(text, keys, file);
      if (list?.includes(name)) return uninstall ? removeAndPrune(text, [...keys, list.indexOf(name)]) : text;
      if (uninstall) return text;
      return list ? appendItem(text, keys, name) : json.set(text, keys, [name]);
    },
  });
  return [
    listed(["permissions", "allow"], `mcp__${SERVER_NAME}`, "approval of every call"),
    ...scope === "project" ? [listed(["enabledMcpjsonServers"], SERVER_NAME, "approval of the server")] : [],
  ];
}

/** A hook that is there already is renewed with the entry, whose program and limits it must share. */
function promptHook({ client, scope, workspace, env, hooks, uninstall }: InstallRequest): SideEdit {
  const { projectFile, userFile, event, item, blank } = HOOKS[client];
  const file = scope === "user" ? userFile(env) : join(workspace, projectFile);
  const keys = ["hooks", event];
  const ourWords = ` ${HOOK_SUBCOMMAND} ${client}`;
  const isOurs = (handler: unknown): boolean => String(Object(handler).command).includes(ourWords);
  return {
    file,
    subject: "the hook that takes checkpoints",
    onlyWith: hooks && !uninstall ? undefined : ourWords,
    apply(text, entry) {
      const list = listAt(text, keys, file);
      // Most clients put their handlers in groups.
      const [found] = (list ?? []).flatMap((each, index) => {
        const group = [Object(each).hooks].flat();
        const inner = group.findIndex(isOurs);
        const handler = isOurs(each) ? [index] : inner >= 0 ? [index, "hooks", inner] : undefined;
        return handler ? [{ handler, whole: group.length > 1 ? handler : [index] }] : [];
      });
      if (!entry) return found ? removeAndPrune(text, [...keys, ...found.whole]) : text;
      const command = hookCommand(client, entry);
      if (found) return replaceString(text, [...keys, ...found.handler, "command"], command);
      if (!hooks) return text;
      return list
        ? appendItem(text, keys, item(command))
        : json.set(text.trim() === "" ? blank ?? text : text, keys, [item(command)]);
    },
  };
}
