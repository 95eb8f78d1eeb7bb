import type { Grammar } from "./languages.ts";
import { childOf, kinds } from "./rules.ts";
import { type Rule, scan } from "./scan.ts";
import type { Source, Span } from "./source.ts";

const JAVASCRIPT = kinds("template_string string");

/** Java's text blocks and C#'s raw strings drop their margin, and a docstring is laid out with its code. */
const STRINGS: Record<Grammar, Rule | undefined> = {
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  javascript: JAVASCRIPT,
  python: { kind: "string", not: childOf("expression_statement") },
  java: undefined,
  markdown: undefined,
  kotlin: kinds("string_literal"),
  go: kinds("raw_string_literal"),
  rust: kinds("string_literal raw_string_literal"),
  c: kinds("string_literal"),
  cpp: kinds("string_literal raw_string_literal"),
  csharp: { ...kinds("verbatim_string_literal interpolated_string_expression"), not: { regex: '^\\$+"""' } },
};

/** Each source's strings of several lines whose value would change if their lines were indented. */
export function multilineStrings(sources: Source[], signal: AbortSignal): Promise<Span[][]> {
  return scan(sources, (grammar) => STRINGS[grammar] ? [{ ...STRINGS[grammar], regex: "\\n" }] : [], signal);
}
