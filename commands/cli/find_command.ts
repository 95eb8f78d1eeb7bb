import { ToolError } from "#base/errors.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { loadTool, TOOL_GROUPS } from "../../tools/registry.ts";
import { ALIASES, BUILTINS } from "../builtins.ts";
import { dashed } from "#base/text/flags.ts";
import { type Command, SETTING_FLAGS } from "./command.ts";
import { toolCommand } from "./tool_command.ts";

/** A subcommand's name, if there is one, and the other words. */
export interface Invocation {
  name: string | undefined;
  words: string[];
}

/** Picks the subcommand out of the words. Settings may stand before it, and `help X` means `X --help`. */
export function findCommand(words: string[]): Invocation {
  const takesValue = (word: string): boolean =>
    SETTING_FLAGS.some((flag) => flag.placeholder && word === `--${flag.name}`);
  let at = 0;
  while (words[at]?.startsWith("-")) at += takesValue(words[at]) ? 2 : 1;
  const others = words.toSpliced(at, 1);
  return words[at] === "help" ? findCommand([...others, "--help"]) : { name: words[at], words: others };
}

export function commandNames(): string[] {
  return [...Object.keys(BUILTINS), ...Object.keys(ALIASES), ...[...TOOL_GROUPS.keys()].map(dashed)];
}

/** Imports one subcommand and nothing else. A tool's MCP name works too. */
export async function loadCommand(name: string): Promise<Command> {
  if (Object.hasOwn(BUILTINS, name)) return (await BUILTINS[name]()).default;
  const toolName = Object.hasOwn(ALIASES, name) ? ALIASES[name] : name.replaceAll("-", "_");
  if (TOOL_GROUPS.has(toolName)) return toolCommand(await loadTool(toolName));
  const next = `${didYouMean(name, commandNames())}"codextools --help" lists the commands.`;
  throw new ToolError("invalid_arguments", `Unknown command "${name}".`, next);
}
