import { basename } from "node:path";
import { shorten } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { printableLine } from "./printable.ts";

const CLIENT_NAMES = new Map([
  ["codex", "Codex"],
  ["claude", "Claude Code"],
  ["gemini", "Gemini CLI"],
  ["cursor", "Cursor"],
  ["mcp", "MCP"],
]);

/** A client as people know it. Any other client names itself, so its name is cut short and made printable. */
export function clientName(client: string, isChinese: boolean): string {
  if (client === "cli") return isChinese ? "命令行" : "Command line";
  return CLIENT_NAMES.get(client) ?? shorten(printableLine(client), 40);
}

/** Who opens a window and in which project, as in "Codex · shop": several agents may work on one desktop. */
export function askerOf({ actor, settings }: Context, isChinese: boolean): string {
  const client = actor?.client ?? "cli";
  return `${clientName(client, isChinese)} · ${
    printableLine(basename(settings.workspace) || settings.workspace)
  }`;
}
