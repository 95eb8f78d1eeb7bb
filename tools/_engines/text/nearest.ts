import { distance } from "fastest-levenshtein";
import { counted, shorten } from "#base/text/strings.ts";
import { foldLookAlikes, nameCharacter } from "../../../policy/look_alike.ts";
import type { Lines } from "./lines.ts";
import { CR_ENDINGS, endsLinesWithCr } from "./splice.ts";

const COMPARED_CHARS = 200;
const MAX_LINES_COMPARED = 100_000;
const MAX_LINES_VOTING = 2_000_000;
const MAX_PROBES = 30;
/** As our own reads and searches, `cat -n` and other agents' tools number a line. */
const LINE_NUMBER = /^ *(\d+)(?:\t|→|[:|] ?|-|$)/;

/**
 * Says where `wanted` comes nearest to `lines`, and how it differs there. Empty if nothing is near.
 * Unless it `isWholeLines`, as a hunk is, it may start and end inside a line.
 */
export function describeNearest(lines: Lines, wanted: readonly string[], isWholeLines = false): string {
  if (lines.length === 1 && endsLinesWithCr(lines.text)) return `The file ${CR_ENDINGS}`;
  return pastedNumbers(lines, wanted) ?? nearestLine(lines, wanted, isWholeLines);
}

/** Notices lines that were copied from a reply together with their numbers. */
function pastedNumbers(lines: Lines, wanted: readonly string[]): string | undefined {
  // A selection often starts after the first number.
  const numbered = (LINE_NUMBER.test(wanted[0]) ? wanted : wanted.slice(1)).map((line) =>
    line.match(LINE_NUMBER)
  );
  const first = Number(numbered[0]?.[1]);
  if (numbered.length === 0 || !numbered.every((match, index) => Number(match?.[1]) === first + index)) {
    return;
  }
  const [{ 0: prefix, input }] = numbered as RegExpMatchArray[];
  const rest = input!.slice(prefix.length).trim();
  const isConfirmed = numbered.length > 1
    ? lines.text.includes(rest)
    : rest !== "" && lines.at(first - 1)?.includes(rest);
  if (!isConfirmed || lines.text.includes(input!)) return;
  return `Your text holds line numbers (${
    JSON.stringify(prefix)
  }), which replies add but the file does not have. ` +
    "Leave them out, in the new text too.";
}

function nearestLine(lines: Lines, wanted: readonly string[], isWholeLines: boolean): string {
  const start = nearestStart(lines, wanted);
  if (start === undefined) return "";
  const firstDiffering = (fold: (line: string) => string): number =>
    wanted.findIndex((text, index) => {
      const found = lines.at(start + index);
      if (found === undefined) return true;
      const [line, sought] = [fold(found), fold(text)];
      if (isWholeLines || wanted.length === 1) return line !== sought;
      return index === 0
        ? !line.endsWith(sought)
        : index === wanted.length - 1
        ? !line.startsWith(sought)
        : line !== sought;
    });
  // A line with other words matters more than one with other spaces, which a patch would even pass over.
  const inWords = firstDiffering((line) => foldLookAlikes(line).trim());
  const differing = inWords >= 0 ? inWords : Math.max(0, firstDiffering(String));
  const at = Math.max(0, Math.min(start + differing, lines.length - 1));
  const [from, to] = wanted.length > 1 ? [Math.max(0, at - 2), at + 3] : [at, at + 1];
  const excerpt = lines.slice(from, to).map((line, index) =>
    `${from + index + 1}\t${shorten(line, COMPARED_CHARS)}`
  );
  return `The nearest is line ${at + 1}:\n${excerpt.join("\n")}\n${
    start + differing < lines.length
      ? difference(lines.at(at)!, wanted[differing])
      : `The file ends there, and your text goes on with: ${shorten(wanted[differing], COMPARED_CHARS)}`
  }`;
}

/** Lines that are equal but for white space and look-alikes vote for a start; failing that, the least edit distance decides. */
function nearestStart(lines: Lines, wanted: readonly string[]): number | undefined {
  const probes = wanted.map((line, index) => ({ text: foldLookAlikes(line).trim(), index })).filter((
    { text },
  ) => text).slice(
    0,
    MAX_PROBES,
  );
  if (probes.length === 0) return undefined;
  const votes = new Map<number, number>();
  for (let at = 0; at < Math.min(lines.length, MAX_LINES_VOTING); at++) {
    const line = foldLookAlikes(lines.at(at)!).trim();
    for (const { text, index } of probes) {
      if (line === text || (text.length > 3 && line.includes(text))) {
        votes.set(at - index, (votes.get(at - index) ?? 0) + text.length);
      }
    }
  }
  if (votes.size > 0) return [...votes].reduce((best, each) => each[1] > best[1] ? each : best)[0];

  const longest = probes.reduce((best, each) => each.text.length > best.text.length ? each : best);
  const sought = longest.text.slice(0, COMPARED_CHARS).toLowerCase();
  let best: number | undefined;
  let least = Infinity;
  lines.slice(0, MAX_LINES_COMPARED).forEach((untrimmed, at) => {
    const line = foldLookAlikes(untrimmed).trim();
    const compared = line.slice(0, COMPARED_CHARS).toLowerCase();
    // The sought text may be only a part of its line, so the line's extra length counts for little.
    const cost = distance(compared, sought) - 0.9 * Math.max(0, compared.length - sought.length);
    if (line !== "" && cost < least) [best, least] = [at - longest.index, cost];
  });
  return best;
}

function spelled(space: string): string {
  const tabs = space.replaceAll(/[^\t]/g, "").length;
  const parts = [
    tabs > 0 && counted(tabs, "tab"),
    space.length > tabs && counted(space.length - tabs, "space"),
  ];
  return parts.filter(Boolean).join(" and ") || "nothing";
}

/** Names the first character by which two texts differ although they look the same. */
function hiddenDifference(line: string, sought: string): string | undefined {
  const fold = (text: string): string => foldLookAlikes(text).replace(/(?!\t)\p{Cc}/gu, "");
  const start = fold(line).indexOf(fold(sought));
  if (start < 0 || line.includes(sought)) return undefined;
  if (line.normalize().includes(sought.normalize())) {
    const mark = (line + sought).match(/\p{M}/u)?.[0];
    const form = line === line.normalize() ? "NFC" : "NFD";
    return `The line is in Unicode's form ${form} and your text is not${
      mark ? `: one of them has ${nameCharacter(mark)}` : ""
    }.`;
  }
  // Folding drops characters, so the match starts at or after the same offset in the line itself.
  let from = start;
  for (let short; (short = start - fold(line.slice(0, from)).length) > 0;) from += short;
  const [theirs, ours] = [[...line.slice(from, from + 2 * sought.length + 2)], [...sought]];
  const at = ours.findIndex((char, index) => char !== theirs[index]);
  if (at < 0) return undefined;
  if (fold(ours[at]) === "") return `Your text has ${nameCharacter(ours[at])}, which the line has not.`;
  if (theirs[at] === undefined) return undefined;
  return fold(theirs[at]) === ""
    ? `The line has ${nameCharacter(theirs[at])}, which your text has not.`
    : `The line has ${nameCharacter(theirs[at])} where your text has ${nameCharacter(ours[at])}.`;
}

function difference(line: string, sought: string): string {
  const hidden = hiddenDifference(line, sought);
  if (hidden) return hidden;
  if (sought.trim() === "" && line.trim() !== "") return "Your text has an empty line there.";
  if (line.includes(sought.trim())) {
    const indent = (text: string): string => text.match(/^\s*/)![0];
    if (line.trimEnd().endsWith(sought.trimEnd()) && !line.endsWith(sought)) {
      return "It differs in the white space at the end of the line.";
    }
    if (indent(line) !== indent(sought)) {
      return `It is indented with ${spelled(indent(line))}, and your text with ${spelled(indent(sought))}.`;
    }
  }
  const squeeze = (text: string): string => text.replaceAll(/\s+/g, "");
  if (squeeze(sought) !== "" && squeeze(line).includes(squeeze(sought)) && !line.includes(sought)) {
    return `It differs only in white space${line.trim().includes("\t") ? ": the line has a tab" : ""}.`;
  }
  if (!line.includes(sought) && line.toLowerCase().includes(sought.toLowerCase())) {
    return "It differs only in letter case.";
  }
  return `Your text has: ${shorten(sought, COMPARED_CHARS)}`;
}
