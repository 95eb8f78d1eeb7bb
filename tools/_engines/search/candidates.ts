// What ripgrep cannot judge itself is matched in our own process. It can still rule most files out.
import { isAscii, takeChars } from "#base/text/strings.ts";
import { encodingNamed } from "../text/mod.ts";
import { Query } from "./query.ts";
import { encodingArgs } from "./encoding_args.ts";
import { type Selection, sortByPath } from "./selection.ts";

const PROBE_CHARS = 200;

/** A set, an escape with its digits, a counted repeat, or one character. */
const REGEX_TOKEN = /\[\^?\]?(?:\\.|[^\]\\])*\]|\\[xuU][\da-fA-F]+|\\\d+|\\.|\{[\d,]*\}|./gsu;

/** Runs of plain text that every match of a Python regex holds. When in doubt there are none. */
function requiredRuns(pattern: string, flags: string): string[] {
  if (/x/i.test(flags) || /\(\?[a-z#]/.test(pattern)) return [];
  const runs: string[][] = [[]];
  let depth = 0;
  for (const token of pattern.match(REGEX_TOKEN) ?? []) {
    if (token === "|" && depth === 0) return [];
    if (token === "(") depth++;
    if (/^[*?{]/.test(token)) runs.at(-1)!.pop();
    const char = depth === 0 && token.match(/^(?:[^\\[(){*+?.^$]|\\([^a-zA-Z0-9]))$/u);
    if (char) runs.at(-1)!.push(char[1] ?? char[0]);
    else runs.push([]);
    if (token === ")") depth--;
  }
  return runs.map((run) => run.join(""));
}

export interface Sought {
  texts: string[];
  regex: boolean;
  flags: string;
}

/**
 * The selected files that may hold one of the texts, which may span lines.
 * Without a named encoding, each file is read in the one that the `encodings` setting gives it.
 */
export async function candidateFiles(
  selection: Selection,
  sought: Sought,
  named?: string,
): Promise<string[]> {
  const found: string[][] = [];
  for (const encoding of selection.encodings(named)) {
    const files = await candidatesIn(selection, sought, encoding);
    found.push(files.filter((file) => selection.encodingOf(file, named) === encoding));
  }
  return found.length > 1 ? sortByPath(found.flat(), (file) => file) : found[0];
}

async function candidatesIn(
  selection: Selection,
  { texts, regex, flags }: Sought,
  encoding: string,
): Promise<string[]> {
  const decoding = encodingArgs(encoding);
  const probes = texts.map((text) => {
    const parts = (regex ? requiredRuns(text, flags) : [text]).flatMap((run) => run.split(/[\r\n\0\ufffd]/));
    const usable = decoding ? parts : parts.filter(isAscii);
    return takeChars(usable.reduce((best, part) => part.length > best.length ? part : best, ""), PROBE_CHARS);
  });
  const canRuleOut = probes.every((probe) => probe !== "" && probe.isWellFormed()) &&
    (decoding || (await encodingNamed(encoding)).unit === 1);
  if (!canRuleOut) return await selection.files();
  const { args } = new Query(probes, false, flags);
  return await selection.files(["--files-with-matches", "--text", ...args, ...decoding ?? []]);
}
