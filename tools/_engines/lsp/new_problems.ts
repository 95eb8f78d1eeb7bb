// Tells the problems that a change has caused from those that were there before. The server is shown the changed
// files' earlier text and asked again, so no check has to be made, or stored, before the work begins.
import { stat } from "#base/files/entries.ts";
import type { Context } from "../../tool.ts";
import { wordPattern } from "../search/mod.ts";
import { deletedNames, importNameOf } from "./dependents.ts";
import { diagnose, type Finding } from "./diagnostics.ts";
import { type LineRegions, lineRegions } from "./line_regions.ts";
import type { LanguageServer } from "./server.ts";
import { type ChangedSource, SourceText } from "./source_text.ts";

export interface ComparedProblems {
  added: Finding[];
  oldCount: number;
}

type KeyOf = (finding: Finding, side: "before" | "after") => string;

/** Pairs off the findings with equal keys, and returns those that are left on each side. */
function unpaired([earlier, later]: Finding[][], keyOf: KeyOf): Finding[][] {
  const waiting = Map.groupBy(earlier, (finding) => keyOf(finding, "before"));
  const added = later.filter((finding) => !waiting.get(keyOf(finding, "after"))?.shift());
  return [[...waiting.values()].flat(), added];
}

function addedAmong(later: Finding[], earlier: Finding[]): Finding[] {
  const earlierTexts = new Map(earlier.map(({ source }) => [source.path, source.text]));
  const regions = new Map<string, LineRegions>();
  for (const { source: { path, text } } of later) {
    if (!regions.has(path)) regions.set(path, lineRegions(earlierTexts.get(path) ?? "", text));
  }
  const inSamePlace: KeyOf = ({ problem: { path, line, code, message } }, side) =>
    JSON.stringify([path, regions.get(path)?.[side][line - 1], code, message]);
  // Code that has moved, also to another file, takes its problems along.
  const onSameText: KeyOf = ({ problem: { line, code, message }, source }) =>
    JSON.stringify([source.line(line)!.text.trim(), code, message]);
  return [inSamePlace, onSameText].reduce(unpaired, [earlier, later])[1];
}

const NO_MODULE = /import|module|resolve|not found/i;
const NO_DEFINITION =
  /not (find|exist|defined|be resolved)|no exported|unknown|un(defined|declared|resolved)/i;

/**
 * Most servers find files on disk only, so the earlier texts lack a deleted file too. This tells the problems that
 * come of that: its import fails, or a name that it defined is missing.
 */
function isForWantOf(
  deleted: string[],
  names: Set<string>,
  { problem: { message }, diagnostic, source }: Finding,
): boolean {
  const { start, end } = diagnostic.range;
  const marked = source.text.slice(source.offsetOf(start), source.offsetOf(end));
  const namesFile = (path: string): boolean => new RegExp(wordPattern(importNameOf(path))).test(message);
  return (NO_MODULE.test(message) && deleted.some(namesFile)) ||
    (NO_DEFINITION.test(message) && names.has(marked.split(".").at(-1)!));
}

/** Checks `paths`, and compares the result with what they had before the `changes`. */
export async function compareProblems(
  paths: string[],
  changes: ChangedSource[],
  server: LanguageServer,
  ctx: Context,
): Promise<ComparedProblems> {
  const later = await diagnose(paths, server, ctx);
  if (later.length === 0 || changes.length === 0) return { added: [], oldCount: later.length };
  const created = new Set(changes.filter(({ before }) => !before).map(({ path }) => path));
  const deleted = changes.map(({ path }) => path).filter((path) => !stat(path));
  // A server that publishes never does so for a file that is not on disk.
  const revived = server.answersDiagnostics ? deleted : [];
  const faulty = new Set(later.map(({ source }) => source.path)).difference(created);
  const earlierTexts = changes.filter(({ path }) => stat(path) || revived.includes(path))
    .map(({ path, before }) => before ?? new SourceText(path, ""));
  const asked = [...faulty, ...revived];
  const earlier = asked.length === 0
    ? []
    : await server.withTexts(earlierTexts, ctx, () => diagnose(asked, server, ctx));
  const names = await deletedNames(changes, ctx);
  const added = addedAmong(later, earlier.filter((finding) => !isForWantOf(deleted, names, finding)));
  return { added, oldCount: later.length - added.length };
}
