import { quote } from "shlex";
import type { Dialect } from "./words.ts";

const OPERATOR_ITEM = /^(\|\|?|&&|;|\d?>>?|<|\d?>&\d|\d?>>?\/dev\/null)$/;
/** Globs, `~`, variables and a leading assignment. Where they are quoted, the shell leaves them as they are. */
const EXPANSION = /[*?~$]|^\s*\w+=/;

/** Whether a command string may mean something else to a shell than its words do. cmd.exe expands no globs. */
export function mayExpand(command: string, dialect: Dialect): boolean {
  return dialect === "posix" && EXPANSION.test(command);
}

/**
 * The words that have the system's shell run a command. A string, or a list of one item, is a script.
 * In a longer list only the items that are operators mean anything to the shell, and the rest stay text.
 */
export function throughShell(command: string | string[], dialect: Dialect): string[] {
  const items = [command].flat();
  if (dialect !== "posix") return ["cmd", "/d", "/c", ...items];
  const words = items.length === 1
    ? items
    : items.map((item) => OPERATOR_ITEM.test(item) ? item : quote(item));
  return ["/bin/sh", "-c", words.join(" ")];
}
