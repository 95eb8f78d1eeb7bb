import type { Origin } from "../../policy/settings.ts";
import { SETTING_ENTRIES } from "../../policy/setting_table.ts";

export interface Flag {
  /** Where its value goes. */
  key: string;
  /** Without the leading dashes. */
  name: string;
  /** Its one-letter form. */
  letter?: string;
  description: string;
  /** Absent for a switch, whose value is true. */
  placeholder?: string;
  /** A switch that also has a `--no-` form, whose value is false. */
  negatable?: boolean;
  /** Its value is a list of every use. */
  repeatable?: boolean;
  choices?: readonly string[];
}

/** A one-letter switch that stands for values of other flags. */
export interface Shorthand {
  letter: string;
  description: string;
  values: Values;
}

export interface Positional {
  key: string;
  description: string;
  /** Commands check for themselves, as a value may also come from a flag; this shapes the usage line. */
  required: boolean;
  /** Takes all remaining words, as a list. */
  variadic?: boolean;
  /** The key of a flag that takes its place, as `queries` does for `query`. */
  standIn?: string;
  choices?: readonly string[];
}

export type Values = Record<string, string | string[] | boolean | undefined>;

/** A subcommand, described without reference to the CLI library. Help and completions come from it. */
export interface Command {
  summary: string;
  details?: string;
  /** For the program's own use; left out of help and completions. */
  hidden?: boolean;
  positionals?: Positional[];
  flags?: Flag[];
  shorthands?: Shorthand[];
  /** Whole command lines. */
  examples: string[];
  /** Returns the exit code. A thrown error is printed and gives its own code. */
  run(values: Values, origin: Origin): Promise<number>;
}

/** The flags that every subcommand takes. One of its own with the same name wins. */
export const SETTING_FLAGS: Flag[] = [
  { key: "json", name: "json", description: "Print the result object; short for --format json" },
  ...SETTING_ENTRIES.flatMap(([key, { flag, kind, placeholder, choices, description }]) =>
    flag
      ? [{
        key,
        name: flag,
        description,
        placeholder,
        choices,
        repeatable: kind === "list" || kind === "folders",
      }]
      : []
  ),
];
