import type { Splice } from "../text/mod.ts";
import { PythonMatcher } from "./python_matcher.ts";
import type { Template } from "./template.ts";
import type { RegexNode } from "./tree.ts";

/** Find a regex in each text. It is plain data, so that it can go to a worker. */
export interface MatchJob {
  /** A JavaScript regex, or a tree where JavaScript would give another result than Python. */
  regex: RegExp | { tree: RegexNode; groupCount: number };
  texts: string[];
  template: Template;
  /** The most matches in each text. */
  limit: number;
}

/** Gives the matches of one text after another, with the template filled in. */
export function matcherFor({ regex, template, limit }: MatchJob): (text: string) => IteratorObject<Splice> {
  const fill = (group: (number: number) => string): string =>
    template.map((part) => typeof part === "string" ? part : group(part)).join("");
  if (!(regex instanceof RegExp)) {
    const matcher = new PythonMatcher(regex.tree, regex.groupCount);
    return (text) =>
      matcher.matches(text).take(limit).map(([start, groups]) => ({
        start,
        end: start + groups[0].length,
        text: fill((number) => groups[number]),
      }));
  }
  return (text) =>
    text.matchAll(regex)
      // V8 also tries a look-around between the two halves of an emoji.
      .filter(({ index }) => !(text.codePointAt(index - 1)! > 0xffff))
      .take(limit)
      .map(({ 0: whole, index, groups }) => ({
        start: index,
        end: index + whole.length,
        text: fill((number) => number === 0 ? whole : groups![`g${number}`] ?? ""),
      }));
}

export function runJob(job: MatchJob): Splice[][] {
  const matchesIn = matcherFor(job);
  return job.texts.map((text) => matchesIn(text).toArray());
}
