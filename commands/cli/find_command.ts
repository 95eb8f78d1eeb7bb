import { loadTool, TOOL_GROUPS } from "../../tools/registry.ts";
import { ALIASES, BUILTINS, PAGED_NAMES } from "../builtins.ts";
import { dashed } from "#base/text/flags.ts";
import { type Command, SETTING_FLAGS } from "./command.ts";
import { toolCommand } from "./tool_command.ts";

/** A subcommand's name, if there is one, and the other words. */
export interface Invocation {
  name: string | undefined;
  words: string[];
}

/**
 * Picks the subcommand out of the words. Settings may stand before it, `help X` means `X --help`, and a group's
 * name may be a word of its own, as in `fs read`.
 */
export function findCommand(words: string[]): Invocation {
  const takesValue = (word: string): boolean =>
    SETTING_FLAGS.some((flag) => flag.placeholder && word === `--${flag.name}`);
  let at = 0;
  while (words[at]?.startsWith("-")) at += takesValue(words[at]) ? 2 : 1;
  const others = words.toSpliced(at, 1);
  if (words[at] === "help") return findCommand([...others, "--help"]);
  if (isHelpTopic(words[at]) && /^\w/.test(others[at] ?? "")) {
    return { name: `${words[at]}-${others[at]}`, words: others.toSpliced(at, 1) };
  }
  return { name: words[at], words: others };
}

/** Whether `codextools help NAME` is a page of its own: a group of tools, or the settings. */
export function isHelpTopic(name: string): boolean {
  return name === "settings" || TOOL_GROUPS.values().some((group) => group === name);
}

/** The tools as subcommands, short names first. */
export function toolCommandNames(): string[] {
  return [...Object.keys(ALIASES), ...TOOL_GROUPS.keys().map(dashed)];
}

/** The subcommands that are not tools, without those that are only for the program's own use. */
export async function visibleBuiltins(): Promise<[name: string, Command][]> {
  const visible: [string, Command][] = [];
  for (const name in BUILTINS) {
    const command = await loadCommand(name);
    if (!command.hidden) visible.push([name, command]);
  }
  return visible;
}

/** The tool that a subcommand's name would stand for. */
export function toolNameOf(name: string): string {
  return Object.hasOwn(ALIASES, name) ? ALIASES[name] : name.replaceAll("-", "_");
}

/** Imports one subcommand and nothing else. A tool's MCP name works too. */
export async function loadCommand(name: string): Promise<Command> {
  if (Object.hasOwn(BUILTINS, name)) return (await BUILTINS[name]()).default;
  const toolName = toolNameOf(name);
  if (TOOL_GROUPS.has(toolName)) return toolCommand(await loadTool(toolName), PAGED_NAMES.includes(name));
  throw await (await import("./unknown_command.ts")).unknownCommand(name);
}
