// The only module that knows the CLI library.
import { Command as Commander, CommanderError, Help, Option } from "commander";
import { ToolError } from "#base/errors.ts";
import { type Command, type Flag, type Positional, SETTING_FLAGS, type Values } from "./command.ts";

export type Parsed = { help: string } | { values: Values; settings: Values };

/** Reads a subcommand's words into its own values and the settings. Misuse throws. */
export function parseWords(name: string, command: Command, words: string[]): Parsed {
  // Declaring fifty flags is a twentieth of a short call. Only help and an error's suggestion need them all.
  const dashed = words.filter((word) => word.startsWith("-")).join(" ");
  try {
    const parsed = parseWith(
      name,
      command,
      words,
      (flag) => dashed.includes(flag.name) || dashed.includes(flag.letter ?? "\0"),
    );
    if (!("help" in parsed)) return parsed;
  } catch {
    // It is thrown again below.
  }
  return parseWith(name, command, words, () => true);
}

function parseWith(
  name: string,
  command: Command,
  words: string[],
  declares: (flag: Flag) => boolean,
): Parsed {
  const { flags = [], positionals = [] } = command;
  const values: Values = {};
  const settings: Values = {};
  let help = "";
  const parser = new Commander(`codextools ${name}`)
    .description([command.summary, command.details].filter(Boolean).join("\n\n"))
    .usage(["[options]", ...positionals.map(usageOf)].join(" "))
    .addHelpText(
      "after",
      () => `\nExamples:\n${command.examples.map((example) => `  ${example}`).join("\n")}`,
    )
    .configureHelp({ minWidthToWrap: 20 })
    .configureOutput({ writeOut: (text) => help += text, writeErr: () => {} })
    .exitOverride();
  for (const { key, variadic, description } of positionals) {
    parser.argument(`[${key}${variadic ? "..." : ""}]`, description);
  }
  for (const flag of flags.filter(declares)) addFlag(parser, flag, values, "Options:");
  for (const shorthand of command.shorthands ?? []) {
    parser.addOption(new Option(`-${shorthand.letter}`, shorthand.description).helpGroup("Options:"));
    parser.on(`option:${shorthand.letter}`, () => Object.assign(values, shorthand.values));
  }
  const shared = SETTING_FLAGS.filter((setting) => !flags.some((flag) => flag.name === setting.name));
  for (const flag of shared.filter(declares)) addFlag(parser, flag, settings, "Settings:");
  try {
    parser.parse(spellOutSwitches(words, flags), { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return { help };
    const cause = error.message.replace(/^error: (.)/, (_, first) => first.toUpperCase()).replace("\n", " ");
    const next = `See "codextools ${name} --help". Words after "--" are never read as flags.`;
    throw new ToolError("invalid_arguments", cause, next);
  }
  assignPositionals(positionals, [...parser.args], values);
  return { values, settings };
}

/** Breaks the text into lines at its spaces. */
export function wrapText(text: string, width: number): string {
  return Object.assign(new Help(), { minWidthToWrap: 0 }).boxWrap(text, width);
}

function usageOf({ key, required, variadic }: Positional): string {
  const name = key + (variadic ? "..." : "");
  return required ? `<${name}>` : `[${name}]`;
}

function addFlag(parser: Commander, flag: Flag, into: Values, heading: string): void {
  const { key, name, letter, placeholder, choices, repeatable } = flag;
  const description = choices ? `${flag.description} [${choices.join("|")}]`.trim() : flag.description;
  parser.addOption(
    new Option(
      `${letter ? `-${letter}, ` : ""}--${name}${placeholder ? ` <${placeholder}>` : ""}`,
      description,
    ).helpGroup(heading),
  );
  parser.on(`option:${name}`, (value?: string) => {
    into[key] = repeatable ? [...(into[key] as string[] | undefined) ?? [], value!] : value ?? true;
  });
  if (!flag.negatable) return;
  parser.addOption(new Option(`--no-${name}`).hideHelp());
  parser.on(`option:no-${name}`, () => into[key] = false);
}

/** Turns `--flag=false` into `--no-flag`, which the library has no way to read by itself. */
function spellOutSwitches(words: string[], flags: Flag[]): string[] {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  return words.map((word, index) => {
    const [, name, truth] = index < end && word.match(/^--([\w-]+)=(true|false)$/) || [];
    if (!flags.some((flag) => flag.negatable && flag.name === name)) return word;
    return truth === "true" ? `--${name}` : `--no-${name}`;
  });
}

/** A positional that was given as a flag is passed over, so `fs-search --query x src` works. */
function assignPositionals(positionals: Positional[], words: string[], values: Values): void {
  for (const { key, variadic, standIn } of positionals) {
    if (words.length === 0 || values[key] !== undefined || (standIn && values[standIn] !== undefined)) {
      continue;
    }
    values[key] = variadic ? words.splice(0) : words.shift();
  }
  if (words.length > 0) {
    throw new ToolError(
      "invalid_arguments",
      `"${words[0]}" is one word too many: its flag was given as well.`,
    );
  }
}
