import type { HunkLine } from "./model.ts";

/** How the hunk indents one of its old lines, and how the file does. */
interface Pair {
  given: string;
  actual: string;
  isRemoved: boolean;
}

/** Undefined where the rule says nothing about an indentation. */
type Rule = (indent: string) => string | undefined;

const UNITS = ["\t", "  ", "   ", "    ", "        "];

function indentOf(line: string): string {
  return line.match(/^[ \t]*/)![0];
}

/** One level of the hunk is `from`, and one of the file is `to`. Spaces that only align stay. */
function scaling(from: string, to: string): Rule {
  return (indent) => {
    const levels = Math.floor(indent.match(from === "\t" ? /^\t*/ : /^ */)![0].length / from.length);
    const alignment = indent.slice(levels * from.length);
    return alignment.includes("\t") ? undefined : to.repeat(levels) + alignment;
  };
}

/** The whole hunk stands further left or right than the file's lines. */
function shifting({ given, actual }: Pair): Rule {
  if (actual.endsWith(given)) return (indent) => actual.slice(0, actual.length - given.length) + indent;
  const extra = given.slice(0, Math.max(0, given.length - actual.length));
  return (indent) => indent.startsWith(extra) ? indent.slice(extra.length) : undefined;
}

function theOnly<Item>(items: Item[]): Item | undefined {
  return items.every((item) => item === items[0]) ? items[0] : undefined;
}

/**
 * The hunk's lines, with the added ones indented as the file indents the `matched` lines.
 * Undefined if the old lines do not show what that means for one of them.
 */
export function reindented(lines: HunkLine[], matched: string[]): HunkLine[] | undefined {
  const pairs = lines.filter(({ sign }) => sign !== "+").flatMap(({ sign, text }, index): Pair[] =>
    text.trim() === ""
      ? []
      : [{ given: indentOf(text), actual: indentOf(matched[index]), isRemoved: sign === "-" }]
  );
  // A line of context that was written without its sign has lost one space. That says nothing of the added lines.
  const lostItsSign = ({ given, actual, isRemoved }: Pair): boolean => !isRemoved && ` ${given}` === actual;
  const telling = pairs.filter((pair) => !lostItsSign(pair));
  const differing = telling.find(({ given, actual }) => given !== actual);
  const rules = differing === undefined ? [(indent: string) => indent] : [
    shifting(differing),
    ...UNITS.flatMap((from) => UNITS.map((to) => scaling(from, to))),
  ].filter((rule) => telling.every(({ given, actual }) => rule(given) === actual));

  const known = Map.groupBy(pairs, ({ given }) => given);
  const answers = new Map<string, string | undefined>();
  const answerFor = (indent: string): string | undefined => {
    const alike = known.get(indent) ?? [];
    const actualOf = (some: Pair[]): string | undefined => theOnly(some.map(({ actual }) => actual));
    return actualOf(alike.filter(({ isRemoved }) => isRemoved)) ?? actualOf(alike) ??
      theOnly(rules.map((rule) => rule(indent)));
  };
  const result: HunkLine[] = [];
  for (const line of lines) {
    if (line.sign !== "+" || line.text.trim() === "") {
      result.push(line);
      continue;
    }
    const indent = indentOf(line.text);
    if (!answers.has(indent)) answers.set(indent, answerFor(indent));
    const answer = answers.get(indent);
    if (answer === undefined) return undefined;
    result.push(answer === indent ? line : { ...line, text: answer + line.text.slice(indent.length) });
  }
  return result;
}
