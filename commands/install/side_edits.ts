// What `install` sets beside the server's entry: rules file names, approvals and hooks. All are in JSON files.
import { join } from "node:path";
import { ToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";
import { isTable, type Table } from "#base/values/table.ts";
import { authorOf } from "../rules/choose_file.ts";
import { geminiRulesNames } from "./client_settings.ts";
import { clientFile, CLIENTS, type ClientScope } from "./clients.ts";
import { hookFor, HOOKS, hooksFile, isOurHandler } from "./hooks.ts";
import { json } from "./json_format.ts";
import { appendItem, removeAndPrune, replaceValue } from "./json_lists.ts";
import { BY_HAND, SERVER_NAME } from "./registration.ts";

export interface SideEdit {
  file: string;
  /** What it sets, to follow "Set" or "Removed". */
  subject: string;
  isRemoval: boolean;
  /** If given, a file in which this finds nothing is not even parsed, as there is nothing of ours to renew or remove. */
  onlyWith?: RegExp;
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
    ...client !== "gemini"
      ? []
      : uninstall
      ? withoutGeminiRulesName(request)
      : [await geminiRulesName(request)],
    ...client === "claude" && (unattended || uninstall) ? claudeApprovals(request) : [],
    hooksEdit(request),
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

/** The name stays where the user has rules of their own in AGENTS.md, which would no longer be loaded. */
function withoutGeminiRulesName({ scope, workspace, env }: InstallRequest): SideEdit[] {
  if (authorOf(join(workspace, "AGENTS.md")) === "user") return [];
  const file = clientFile(CLIENTS.gemini, scope, workspace, env);
  const keys = ["context", "fileName"];
  const isOurs = (text: string): boolean => String(valueAt(text, keys)) === "GEMINI.md,AGENTS.md";
  const apply = (text: string): string => isOurs(text) ? removeAndPrune(text, keys) : text;
  return [{ file, subject: "AGENTS.md as a rules file", isRemoval: true, onlyWith: /CodexTools/, apply }];
}

async function geminiRulesName({ scope, workspace, env }: InstallRequest): Promise<SideEdit> {
  const file = clientFile(CLIENTS.gemini, scope, workspace, env);
  const keys = ["context", "fileName"];
  const inherited = await geminiRulesNames(env);
  return {
    file,
    subject: "AGENTS.md as a rules file",
    isRemoval: false,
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
  const file = hooksFile("claude", scope, workspace, env);
  const listed = (keys: string[], name: string, subject: string): SideEdit => ({
    file,
    subject,
    isRemoval: uninstall,
    onlyWith: uninstall ? new RegExp(name) : undefined,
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

/** Ours come after the user's and keep their place, as Codex's trust in a hook depends on its position. */
function hooksEdit({ client, scope, workspace, env, hooks, uninstall }: InstallRequest): SideEdit {
  const file = hooksFile(client, scope, workspace, env);
  const isWanted = hooks && !uninstall;
  const applyTo = (text: string, event: string, wanted: ReturnType<typeof hookFor> | undefined): string => {
    const keys = ["hooks", event];
    const list = listAt(text, keys, file);
    const places = (list ?? []).flatMap((item, index) => {
      const group = Array.isArray(Object(item).hooks) ? Object(item).hooks as unknown[] : [item];
      const inner = group.findIndex((handler) => isOurHandler(client, handler));
      return inner < 0 ? [] : [group.length > 1 ? [index, "hooks", inner] : [index]];
    });
    if (places.length > (wanted ? 1 : 0)) {
      return applyTo(removeAndPrune(text, [...keys, ...places.at(-1)!]), event, wanted);
    }
    if (!wanted) return text;
    const [place] = places;
    if (place) {
      return replaceValue(text, [...keys, ...place], place.length > 1 ? wanted.handler : wanted.item);
    }
    return list
      ? appendItem(text, keys, wanted.item)
      : json.set(text.trim() === "" ? HOOKS[client].blank ?? text : text, keys, [wanted.item]);
  };
  return {
    file,
    subject: "the hooks",
    isRemoval: !isWanted,
    onlyWith: isWanted ? undefined : /"hook"|hook (codex|claude|cursor|gemini|vscode) /,
    apply: (text, entry) =>
      Object.entries(HOOKS[client].events).reduce(
        (edited, [event, moment]) =>
          applyTo(edited, event, isWanted && entry ? hookFor(client, moment, entry) : undefined),
        text,
      ),
  };
}
