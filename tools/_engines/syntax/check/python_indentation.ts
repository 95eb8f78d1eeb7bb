import type { Problem } from "../faults.ts";

/** Strings, comments and continued lines are single tokens, so that the line breaks in them are passed over. */
const TOKEN = /("""|''')(?:\\[^]|[^\\])*?\1|(["'])(?:\\[^]|[^\\\n])*?\2|#.*|\\\n|\n|\w+|\S/g;

/** The first fault in a Python text's indentation. The grammar accepts these, and Python does not. */
export function indentationProblem(text: string): Problem | undefined {
  const levels = [""];
  let [depth, lineStart, last, isAtStart] = [0, 0, { token: "", index: 0 }, true];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "\n") {
      isAtStart ||= depth === 0;
      lineStart = index + 1;
      continue;
    }
    if (token[0] === "#" || token === "\\\n") continue;
    if (isAtStart) {
      const indent = text.slice(lineStart, index).match(/^\f*([ \t]*)/)![1];
      const cause = faultOf(indent, levels, last.token === ":");
      if (cause) return { offset: index, cause };
    }
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth = Math.max(0, depth - 1);
    [last, isAtStart] = [{ token, index }, false];
  }
  return last.token === ":" ? { offset: last.index, cause: "a block with no statement" } : undefined;
}

/** Also brings `levels`, the margins of the open blocks, up to date. */
function faultOf(indent: string, levels: string[], opensBlock: boolean): string | undefined {
  const current = levels.at(-1)!;
  if (!indent.startsWith(current) && !current.startsWith(indent)) return "tabs and spaces are mixed";
  if (indent.length > current.length !== opensBlock) {
    return opensBlock ? "an indented block is missing" : "unexpected indent";
  }
  if (opensBlock) levels.push(indent);
  while (levels.at(-1)!.length > indent.length) levels.pop();
  return levels.at(-1) === indent ? undefined : "its indent matches no outer block";
}
