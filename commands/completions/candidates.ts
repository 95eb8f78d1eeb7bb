import { loadCatalog } from "../../capabilities/catalog.ts";
import type { Origin } from "../../policy/settings.ts";
import { TOOL_GROUPS } from "../../tools/registry.ts";
import { shorten } from "#base/text/strings.ts";
import { type Command, type Flag, SETTING_FLAGS } from "../cli/command.ts";
import {
  findCommand,
  loadCommand,
  toolCommandNames,
  toolNameOf,
  visibleBuiltins,
} from "../cli/find_command.ts";

/** The tools whose arguments name something in the history, and those arguments. */
const HISTORY_TOOLS = ["fs_undo", "fs_diff", "ui_review"];
const HISTORY_KEYS = ["change_id", "since", "until", "to"];

/** A flag or a positional. */
type Slot = Pick<Flag, "key" | "choices">;

export interface Candidate {
  word: string;
  description?: string;
}

/** What may stand in place of the last word, which is the one being typed. */
export async function candidates(words: string[], origin: Origin): Promise<Candidate[]> {
  const current = words.at(-1) ?? "";
  const { name, words: before } = findCommand(words.slice(0, -1));
  if (before.includes("--")) return [];
  const command = name === undefined ? undefined : await loadCommand(name);
  const found = await choicesAfter(command, before, current, async (slot, typed) => {
    if (!HISTORY_TOOLS.includes(toolNameOf(name ?? "")) || !HISTORY_KEYS.includes(slot.key)) {
      return fixedValues(slot, typed);
    }
    return (await import("./history_words.ts")).historyWords(origin, slot.key === "to");
  });
  return found.filter(({ word }) => word.startsWith(current)).map(({ word, description }) => ({
    word,
    description: description && shorten(description.split(/\.(?:\s|$)|\n/)[0], 80),
  }));
}

async function choicesAfter(
  command: Command | undefined,
  before: string[],
  current: string,
  valuesOf: (slot: Slot, typed: string) => Promise<Candidate[]>,
): Promise<Candidate[]> {
  const own = command?.flags ?? [];
  const flags = [
    ...own,
    ...SETTING_FLAGS.filter((setting) => !own.some(({ name }) => name === setting.name)),
  ];
  const takingValue = (word: string | undefined): Flag | undefined =>
    flags.find((flag) => flag.placeholder && word === `--${flag.name}`);

  const waiting = takingValue(before.at(-1));
  if (waiting) return await valuesOf(waiting, current);
  const [, name, value] = current.match(/^(--[^=]+)=(.*)/) ?? [];
  if (name) {
    const flag = takingValue(name);
    return (flag ? await valuesOf(flag, value) : []).map((each) => ({
      ...each,
      word: `${name}=${each.word}`,
    }));
  }
  if (current.startsWith("-")) return flagWords(flags, current, command === undefined);
  if (!command) return await subcommands();
  const taken = before.filter((word, at) => !word.startsWith("-") && !takingValue(before[at - 1])).length;
  const positional = command.positionals?.[taken];
  return positional ? await valuesOf(positional, current) : [];
}

function fixedValues({ key, choices = [] }: Slot, typed: string): Candidate[] {
  if (key !== SETTING_FLAGS.find(({ name }) => name === "tools")!.key) {
    return choices.map((word) => ({ word }));
  }
  const listed = typed.slice(0, typed.lastIndexOf(",") + 1);
  return [...new Set(TOOL_GROUPS.values())].filter((group) => !listed.split(",").includes(group))
    .map((group) => ({ word: listed + group }));
}

function flagWords(flags: Flag[], current: string, atTop: boolean): Candidate[] {
  // Every switch has a negation; listing them unasked would double the list.
  const negated = current.startsWith("--no") ? flags.filter((flag) => flag.negatable) : [];
  return [
    ...flags.map(({ name, description }) => ({ word: `--${name}`, description })),
    ...negated.map(({ name }) => ({ word: `--no-${name}`, description: `Turn off --${name}` })),
    { word: "--help", description: "Show the arguments and examples" },
    ...atTop ? [{ word: "--version", description: "Show the version" }] : [],
  ];
}

async function subcommands(): Promise<Candidate[]> {
  const tools = new Map((await loadCatalog()).map(({ listing }) => [listing.name, listing.description]));
  return [
    ...(await visibleBuiltins()).map(([word, { summary }]) => ({ word, description: summary })),
    ...toolCommandNames().map((word) => ({ word, description: tools.get(toolNameOf(word)) })),
  ];
}
