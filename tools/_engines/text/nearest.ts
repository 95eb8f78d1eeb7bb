import { distance } from "fastest-levenshtein";
import { counted, shorten } from "../../../policy/_base/text.ts";
import { CR_ENDINGS, endsLinesWithCr } from "./splice.ts";

const COMPARED_CHARS = 200;
const MAX_LINES_COMPARED = 100_000;
const MAX_PROBES = 30;

/** Says where `wanted` comes nearest to `lines`, and how it differs there. Empty if nothing is near. */
export function describeNearest(lines: readonly string[], wanted: readonly string[]): string {
  if (lines.length === 1 && endsLinesWithCr(lines[0])) return `The file ${CR_ENDINGS}`;
  const start = nearestStart(lines, wanted);
  if (start === undefined) return "";
  const holds = (index: number): boolean => {
    const [line, sought] = [lines[start + index] ?? "", wanted[index]];
    return line === sought || (index === 0 && wanted.length > 1 && line.endsWith(sought)) ||
      (index > 0 && index === wanted.length - 1 && line.startsWith(sought));
  };
  const differing = Math.max(0, wanted.findIndex((_, index) => !holds(index)));
  const at = Math.max(0, Math.min(start + differing, lines.length - 1));
  const [from, to] = wanted.length > 1 ? [Math.max(0, at - 2), at + 3] : [at, at + 1];
  const excerpt = lines.slice(from, to).map((line, index) =>
    `${from + index + 1}\t${shorten(line, COMPARED_CHARS)}`
  );
  return `The nearest is line ${at + 1}:\n${excerpt.join("\n")}\n${difference(lines[at], wanted[differing])}`;
}

/** Lines that are equal but for white space vote for a start; failing that, the least edit distance decides. */
function nearestStart(lines: readonly string[], wanted: readonly string[]): number | undefined {
  const probes = wanted.map((line, index) => ({ text: line.trim(), index })).filter(({ text }) => text).slice(
    0,
    MAX_PROBES,
  );
  if (probes.length === 0) return undefined;
  const trimmed = lines.map((line) => line.trim());
  const votes = new Map<number, number>();
  for (const { text, index } of probes) {
    trimmed.forEach((line, at) => {
      if (line === text || (text.length > 3 && line.includes(text))) {
        votes.set(at - index, (votes.get(at - index) ?? 0) + text.length);
      }
    });
  }
  if (votes.size > 0) return [...votes].reduce((best, each) => each[1] > best[1] ? each : best)[0];

  const longest = probes.reduce((best, each) => each.text.length > best.text.length ? each : best);
  const sought = longest.text.slice(0, COMPARED_CHARS).toLowerCase();
  let best: number | undefined;
  let least = Infinity;
  trimmed.slice(0, MAX_LINES_COMPARED).forEach((line, at) => {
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

function difference(line: string, sought: string): string {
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
