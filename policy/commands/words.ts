import { split } from "shlex";

/** How a command line quotes. `windows` is POSIX quoting in which a backslash is a path separator. */
export type Dialect = "posix" | "windows" | "cmd" | "powershell";

const QUOTED: Record<Dialect, RegExp> = {
  posix: /'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*"|\\./gs,
  windows: /'[^']*'|"(?:\\"|[^"])*"|\\"/gs,
  cmd: /"[^"]*"|\^./gs,
  powershell: /'[^']*'|"[^"`]*(?:`.[^"`]*)*"|`./gs,
};

/** The pieces of the text that are quoted or escaped. */
export function quotedParts(text: string, dialect: Dialect): string[] {
  return text.match(QUOTED[dialect]) ?? [];
}

/** The text with everything quoted or escaped blanked by `_`, so that only live syntax shows, in place. */
export function maskQuoted(text: string, dialect: Dialect): string {
  return text.replace(QUOTED[dialect], (quoted) => "_".repeat(quoted.length));
}

/** Comments and quotes are sought together, as either may hold the other's sign. */
export function withoutComments(text: string, dialect: Dialect): string {
  if (dialect === "cmd") return text;
  const either = new RegExp(`${QUOTED[dialect].source}|(?<!\\S)#[^\\n]*`, "gs");
  return text.replace(either, (found) => found.startsWith("#") ? "" : found);
}

/** Splits into words and expands nothing. Undefined when a quote is left open. The text holds no NUL. */
export function splitWords(text: string, dialect: Dialect): string[] | undefined {
  try {
    if (dialect === "posix") return split(text);
    return split(text.replace(/\\(?!")/g, "\0")).map((word) => word.replaceAll("\0", "\\"));
  } catch {
    return undefined;
  }
}

/** `/usr/bin/RM` and `C:\bin\rm.exe` are both `rm`. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1);
  return name.replace(/["']/g, "").trim().toLowerCase().replace(/\.(exe|com|cmd|bat|ps1)\.?$/, "");
}
