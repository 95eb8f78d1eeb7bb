import { quote } from "shlex";
import type { Dialect } from "./words.ts";

const OPERATOR_ITEM = /^(\|\|?|&&|;|\d?>>?|<|\d?>&\d|\d?>>?\/dev\/null)$/;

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
