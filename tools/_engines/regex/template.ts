import { ToolError } from "#base/errors.ts";
import type { Translation } from "./translate.ts";

/** A replacement as literal text and group numbers, 0 being the whole match. */
export type Template = (string | number)[];

const ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
};
const TOKEN = /\\(?:g<([^>]*)>|(0[0-7]{0,2}|[1-3][0-7]{2})|([1-9]\d?)|([^]?))|[^\\]+/g;

/** Reads a replacement as Python's `re.sub` does. */
export function parseTemplate(replacement: string, { groupCount, groupNumbers }: Translation): Template {
  const fail = (problem: string): never => {
    const next = "Groups are \\1 or \\g<name>. Write a literal backslash as \\\\.";
    throw new ToolError("invalid_arguments", `The replacement has ${problem}.`, next);
  };
  return [...replacement.matchAll(TOKEN)].map(([whole, name, octal, number, escaped]) => {
    if (octal) return String.fromCharCode(parseInt(octal, 8));
    const group = name ?? number;
    if (group !== undefined) {
      const index = /^\d+$/.test(group) ? Number(group) : groupNumbers[group];
      return index <= groupCount ? index : fail(`${whole}, but the pattern has no such group`);
    }
    if (escaped === undefined) return whole;
    return ESCAPES[escaped] ?? (/^[a-z]?$/i.test(escaped) ? fail(`the bad escape ${whole}`) : whole);
  });
}
