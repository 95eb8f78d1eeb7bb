// Turns a caller's pattern into rules. ast-grep parses a pattern as a whole file, where a fragment often means
// something else: in C, `f($A)` is a type. So the pattern is also tried in the places where such code can stand.
import { byteLength } from "#base/text/strings.ts";
import { astGrep } from "./ast_grep.ts";
import type { Grammar } from "./languages.ts";
import type { Rule } from "./scan.ts";

/** `$A` and `$$A` stand for one node, and `$$$A` for any number. `$_` and `$$$` capture nothing. */
export const METAVARIABLE = /\$\$\$(?:[A-Z_][A-Z\d_]*)?(?![\w$])|\$\$?[A-Z_][A-Z\d_]*(?![\w$])/g;

const JAVASCRIPT = ["%", "class C {\n%\n}", "({\n%\n})", "switch (0) {\n%\n}", "try {}\n%"];
const TYPESCRIPT = [...JAVASCRIPT, "class C {\n%\nm() {} }", "let v:\n%", "interface I {\n%\n}"];
const C = ["void f() {\n%;\n}", "%\n", "%;", "struct s {\n%;\n};", "void f() { return\n%;\n}"];

/** Where a pattern may stand, marked by `%`. The first place is one where a call is read as a call. */
const PLACES: Record<Grammar, string[]> = {
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  javascript: JAVASCRIPT,
  python: ["%", "{\n%\n}", "%\ndef f(): pass", "try: pass\n%", "f(\n%\n)"],
  java: ["%;", "class C {\n%\n}", "class C {\n%;\n}", "%\nclass C {}", "class C { void m() { try {}\n%\n} }"],
  kotlin: ["%\n", "class C {\n%\n}", "%\nclass C"],
  go: ["func _() {\n%\n}", "%\n", "type _ struct {\n%\n}", "type _ interface {\n%\n}", "var _ = T{\n%,\n}"],
  rust: ["%;", "%", "struct S {\n%\n}", "match 0 {\n%\n}", "type T =\n%;"],
  c: C,
  cpp: C,
  csharp: ["_ =\n%;", "%", "%;", "class C {\n%\n}", "class C {\n%;\n}", "%\nclass C {}", "try {}\n%"],
  markdown: [],
};

const SELF_NAMED = /^(this|self|super|null|nil|undefined|true|false)$/;

export interface ParsedPattern {
  /** One for each reading. */
  rules: Rule[];
  /** The kinds of node that it was read as, such as `call_expression`. */
  kinds: string[];
}

interface TreeNode {
  kind: string;
  /** In bytes. */
  start: number;
  end: number;
  isMissing: boolean;
}

/** The rules for every way to read the pattern as one node, or undefined if there is none. */
export async function parsePattern(
  pattern: string,
  grammar: Grammar,
  signal: AbortSignal,
): Promise<ParsedPattern | undefined> {
  const [first, ...others] = PLACES[grammar];
  if (!first) return undefined;
  const read = async (place: string) => {
    const [before, after] = place.split("%");
    return {
      context: before + pattern + after,
      selector: await kindAt(before, pattern, after, grammar, signal),
    };
  };
  const readings = [await read(first)];
  // Most patterns are calls, and a call is nothing else.
  const isCall = /^(call|call_expression|\w+_invocation|invocation_expression)$/.test(
    readings[0].selector ?? "",
  );
  if (!isCall) readings.push(...await Promise.all(others.map(read)));
  const byKind = new Map(
    readings.toReversed().flatMap((each) => each.selector ? [[each.selector, each]] : []),
  );
  if (byKind.size === 0) return undefined;
  return {
    rules: [...byKind.values()].map((pattern) => ({ pattern })),
    kinds: [...byKind.keys()].sort(),
  };
}

/** The kind of the innermost node that is just the pattern, if the text around it parses. */
async function kindAt(
  before: string,
  pattern: string,
  after: string,
  grammar: Grammar,
  signal: AbortSignal,
): Promise<string | undefined> {
  const start = byteLength(before);
  const end = start + byteLength(pattern);
  const variables = [...pattern.matchAll(METAVARIABLE)].map(({ 0: name, index }) => {
    const at = start + byteLength(pattern.slice(0, index));
    return { start: at, end: at + name.length };
  });
  // Names of the same length keep the offsets.
  const plain = pattern.replace(METAVARIABLE, (name) => name.replaceAll("$", "V"));
  const nodes = await treeOf(before + plain + after, grammar, signal);
  // `$$$` for the members of a class is an error to the grammar, but ast-grep matches it all the same.
  const isExcused = (node: TreeNode): boolean =>
    variables.some((variable) =>
      variable.end === node.end && (node.isMissing ? node.kind === ";" : variable.start === node.start)
    );
  if (nodes.some((node) => (node.isMissing || node.kind === "ERROR") && !isExcused(node))) return undefined;
  if (variables.some((variable) => variable.start === start && variable.end === end)) return undefined;
  // A keyword's or a sign's own node has its text for a kind, and cannot be selected.
  const isNamed = ({ kind }: TreeNode): boolean =>
    /^\w+$/.test(kind) && (kind !== pattern || SELF_NAMED.test(kind));
  // A statement may take in the semicolon or the line end that its place adds.
  const fitting = (last: number) =>
    nodes.slice(1).findLast((node) => node.start === start && node.end === last && isNamed(node));
  const node = fitting(end) ?? (/^[;\n]/.test(after) ? fitting(end + 1) : undefined);
  // ast-grep selects the first node of a kind.
  return node && node === nodes.find(({ kind }) => kind === node.kind) ? node.kind : undefined;
}

/** The nodes of a text, each before its children. Only the debugging output tells their kinds. */
async function treeOf(text: string, grammar: Grammar, signal: AbortSignal): Promise<TreeNode[]> {
  const args = ["run", `--lang=${grammar}`, `--pattern=${text}`, "--debug-query=cst", "--stdin"];
  const stderr = await astGrep({ args, signal, accepts: (_, stderr) => stderr.includes("Debug CST") });
  let offset = 0;
  const lineStarts = text.split("\n").map((line) => (offset += byteLength(line) + 1) - byteLength(line) - 1);
  const printed = stderr.split(/\r?\n\r?\n/)[0].matchAll(
    /^ *(?:\w+: )?(MISSING )?(.+) \((\d+),(\d+)\)-\((\d+),(\d+)\)/gm,
  );
  return [...printed].map(([, missing, kind, ...place]) => {
    const [startLine, startColumn, endLine, endColumn] = place.map(Number);
    const [start, end] = [lineStarts[startLine] + startColumn, lineStarts[endLine] + endColumn];
    return { kind, start, end, isMissing: missing !== undefined };
  });
}
