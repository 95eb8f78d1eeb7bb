import type { Entrance } from "../../policy/settings.ts";
import type { Style, View } from "../../tools/tool.ts";

const COLOURS: Record<Style, string> = {
  path: "35",
  number: "32",
  match: "1;31",
  added: "32",
  removed: "31",
  faint: "2",
  strong: "1",
};

/** `fs_read_text` as the CLI spells it. */
export function dashed(name: string): string {
  return name.replaceAll("_", "-");
}

/** One word for a POSIX shell. */
export function shellWord(value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  // The second pattern is slow to compile, and most calls never reach it.
  const isPlain = /^\w+$/.test(text) || /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(text);
  return isPlain ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Arguments as command-line flags. */
export function asFlags(args: Record<string, unknown>): string {
  return Object.entries(args).map(([key, value]) => {
    if (typeof value === "boolean") return `--${value ? "" : "no-"}${dashed(key)}`;
    return `--${dashed(key)} ${shellWord(value)}`;
  }).join(" ");
}

/** A line break in a name would read as two names, and an escape would drive the terminal. */
function onOneLine(name: string): string {
  return /[^ -~\xa0-\uffff]/.test(name) ? JSON.stringify(name) : name;
}

export function createView(entrance: Entrance, showPath: (path: string) => string, colour: boolean): View {
  const onCli = entrance === "cli";
  return {
    entrance,
    path: (path) => onOneLine(showPath(path)),
    args: (args) => onCli ? asFlags(args) : JSON.stringify(args),
    tool: (name) => onCli ? `codextools ${dashed(name)}` : name,
    paint: (style, text) => colour ? `\x1b[${COLOURS[style]}m${text}\x1b[0m` : text,
  };
}
