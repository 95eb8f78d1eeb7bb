// The conditionals of C, C++ and C#, which their grammars understand only between whole statements.
import type { Source, Span } from "./source.ts";

const CONDITIONAL = /^[ \t]*#[ \t]*(if|el|endif)(?:.*\\\n)*.*/gm;
const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])'/g;

export function hasPreprocessor({ grammar }: Source): boolean {
  return grammar === "c" || grammar === "cpp" || grammar === "csharp";
}

/** Of each conditional that stands in the middle of a statement or a definition, all but its first branch. */
export function splittingConditionals(text: string): Span[] {
  const spans: Span[] = [];
  const open: { head: Span; firstEnd?: number }[] = [];
  for (const { 0: line, 1: keyword, index } of text.matchAll(CONDITIONAL)) {
    const end = index + line.length;
    if (keyword === "if") open.push({ head: { start: index, end } });
    else if (open.length > 0) open.at(-1)!.firstEnd ??= index;
    if (keyword !== "endif" || open.length === 0) continue;
    const { head, firstEnd } = open.pop()!;
    const branch = codeIn(text.slice(head.end, firstEnd));
    const count = (brackets: RegExp): number => branch.match(brackets)?.length ?? 0;
    const isUnfinished = /(\belse|[,=|&])$/.test(branch) || /^(else\b|[{,:|&]|=>)/.test(branch);
    const isUnbalanced = count(/[({]/g) !== count(/[)}]/g) && !/^(extern\s*\{|\})$/.test(branch);
    if (isUnfinished || isUnbalanced) spans.push(head, { start: firstEnd!, end });
  }
  return spans;
}

/** Without directives, comments and strings. Of a conditional inside it, only the first branch counts. */
function codeIn(text: string): string {
  return text.replace(COMMENT_OR_STRING, "").replace(/^[ \t]*#[ \t]*el[^]*?^[ \t]*#[ \t]*endif/gm, "")
    .replace(/^[ \t]*#(?:.*\\\n)*.*/gm, "").trim();
}

/** Whether a text opens a conditional that it does not close, or the reverse. */
export function cutsConditional(text: string): boolean {
  let depth = 0;
  for (const [, keyword] of text.matchAll(CONDITIONAL)) {
    if (keyword !== "if" && depth === 0) return true;
    depth += keyword === "if" ? 1 : keyword === "endif" ? -1 : 0;
  }
  return depth > 0;
}
