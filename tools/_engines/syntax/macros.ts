// The grammars of C, C++ and C# know no preprocessor. What is known to mislead them is blanked before they parse.
import { Source, type Span } from "./source.ts";

/** The macro in `class API_EXPORT Name {`, which makes a class look like a function. */
const CLASS_MACRO =
  /(?<=\b(?:class|struct)[ \t]+)[A-Z][A-Z\d_]+(?=[ \t]+(?!final\b)\w+(?:\s+final)?\s*(?:\{|:[^:]))/g;
/** The macro in `void lock() LOCKS(mutex) {`, which would be taken for the function's name. */
const TRAILING_MACRO = /(?<=\)(?: const)? )[A-Z][A-Z\d_]+\([^()\n]*\)(?=\s*\{)/g;
const CONDITIONAL = /^[ \t]*#[ \t]*(if|el|endif)(?:.*\\\n)*.*/gm;
const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])'/g;

export function hasPreprocessor({ grammar }: Source): boolean {
  return grammar === "c" || grammar === "cpp" || grammar === "csharp";
}

/** A source in which the same definitions stand at the same offsets. */
export function withoutMisleadingMacros(source: Source): Source {
  if (!hasPreprocessor(source)) return source;
  let { text } = source;
  for (const { start, end } of splittingConditionals(text)) {
    text = text.slice(0, start) + blanked(text.slice(start, end)) + text.slice(end);
  }
  if (source.grammar === "cpp") text = text.replace(CLASS_MACRO, blanked).replace(TRAILING_MACRO, blanked);
  return text === source.text ? source : new Source(source.path, source.grammar, text);
}

function blanked(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

/** Of each conditional that stands in the middle of a statement or a definition, all but its first branch. */
function splittingConditionals(text: string): Span[] {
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
