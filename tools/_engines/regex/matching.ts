import type { Splice } from "../text/splice.ts";
import type { Template } from "./template.ts";

/** Find a JavaScript regex in each text. It is plain data, so that it can go to a worker. */
export interface MatchJob {
  regex: RegExp;
  texts: string[];
  template: Template;
  /** The most matches in each text. */
  limit: number;
}

/** For each text, its matches with the template filled in. */
export function runJob({ regex, texts, template, limit }: MatchJob): Splice[][] {
  return texts.map((text) => {
    const splices: Splice[] = [];
    for (const match of text.matchAll(regex)) {
      const fill = (part: string | number): string =>
        typeof part === "string" ? part : part === 0 ? match[0] : match.groups![`g${part}`] ?? "";
      splices.push({
        start: match.index,
        end: match.index + match[0].length,
        text: template.map(fill).join(""),
      });
      if (splices.length >= limit) break;
    }
    return splices;
  });
}
