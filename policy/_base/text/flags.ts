// Names and arguments as a command line spells them.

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
