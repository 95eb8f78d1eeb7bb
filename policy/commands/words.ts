import { split } from "shlex";

/** How a command string quotes. `windows` is the way of Windows programs, with single quotes added. */
export type Dialect = "posix" | "windows";

/** The language of a script. */
export type ShellDialect = "posix" | "cmd" | "powershell";

/** The quoted and escaped pieces of a Windows command line. The first kind that fits counts. */
const WINDOWS_QUOTED = new RegExp(
  [
    // No path holds a quote, so the backslash in "C:\my dir\" escapes nothing.
    /"(?:[a-z]:|\.\.?|\\)(?=\\)[^"]*\\"(?!\S)/,
    /"(?:\\["\\]|""|[^"])*"/,
    // An apostrophe inside a word, as in O'Brien, is a letter.
    /(?<![^\s=:])'[^']*'(?![\p{L}\p{N}])/u,
    /(?<!\\)(?:\\\\)*\\"/,
  ].map((kind) => kind.source).join("|"),
  "giu",
);

const QUOTED: Record<Dialect, RegExp> = {
  posix: /'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*"|\\./gs,
  windows: WINDOWS_QUOTED,
};

/** The pieces of the text that are quoted or escaped. */
export function quotedParts(text: string, dialect: Dialect): string[] {
  return text.match(QUOTED[dialect]) ?? [];
}

/** The text with everything quoted or escaped blanked by `_`, so that only live syntax shows, in place. */
export function maskQuoted(text: string, dialect: Dialect): string {
  return text.replace(QUOTED[dialect], (quoted) => "_".repeat(quoted.length));
}

/** Splits into words and expands nothing. Undefined when a quote is left open. The text holds no NUL. */
export function splitWords(text: string, dialect: Dialect): string[] | undefined {
  if (dialect !== "posix") return windowsWords(text);
  try {
    return split(text);
  } catch {
    return undefined;
  }
}

function windowsWords(text: string): string[] | undefined {
  const masked = maskQuoted(text, "windows");
  if (masked.includes('"')) return undefined;
  return [...masked.matchAll(/[^ \t\r\n]+/g)].map(({ 0: word, index }) =>
    text.slice(index, index + word.length).replace(WINDOWS_QUOTED, unquoted)
  );
}

/** Backslashes count only before a quote: each pair gives one, and an odd one makes the quote a letter. */
function unquoted(piece: string): string {
  if (piece.startsWith("'")) return piece.slice(1, -1);
  const halved = (backslashes: string): string => backslashes.slice(0, backslashes.length >> 1);
  if (!piece.startsWith('"')) return `${halved(piece.slice(0, -1))}"`;
  return piece.slice(1).replace(/(?<!\\)(\\*)"$|(?<!\\)((?:\\\\)*)(?:\\"|"")/g, (_, last, inner) =>
    // One backslash before the closing quote is the end of a path.
    last === undefined ? `${halved(inner)}"` : halved(`${last}\\`));
}

/** `/usr/bin/RM` and `C:\bin\rm.exe` are both `rm`. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1);
  return name.replace(/["']/g, "").trim().toLowerCase().replace(/\.(exe|com|cmd|bat|ps1)\.?$/, "");
}
