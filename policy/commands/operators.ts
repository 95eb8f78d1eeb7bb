import { type Advice, advice } from "#base/advice.ts";
import { type Dialect, maskQuoted, quotedParts } from "./words.ts";

/** Why a command may not run, and what to do instead. */
export interface Objection {
  cause: string;
  next: Advice;
}

const OPERATOR = /\|\||&&|\|[&>]?|(?:(?<!\S)\d|&)?(?:>>?|<<?<?)(?:&[\d-])?|[;&`]|\$\(|\r?\n/g;
const OPERATOR_WORD = /^(\|\||&&|\|[&>]?|[\d&]?(>>?|<<?<?))$/;
const REDIRECTION_WORD = /^(\d?>&\d|[\d&]?>>?(\/dev\/null|nul))$/i;
const FILTER =
  /^(head|tail|[ef]?grep|rg|findstr|less|more|wc|sort|uniq|cut|tr|tee|sed|awk|cat|xargs|jq|(ba)?sh)(\s|$)/;

export function objectionTo(operator: string): Objection {
  const about = (kind: string, next: Advice): Objection => ({
    cause: `${operator.includes("\n") ? "a line break" : `"${operator}"`} is a shell operator (${kind})`,
    next,
  });
  if (/^(`|\$\()/.test(operator)) {
    return about("substitution", "Run the inner command first, and pass its output as an argument.");
  }
  if (operator.includes(">")) {
    return about(
      "redirection",
      advice`stdout and stderr come back in the reply; ${{ tool: "fs_write_text" }} saves text to a file.`,
    );
  }
  if (operator.includes("<")) {
    return about(
      "redirection",
      "Pass the file as an argument, or its text as stdin.",
    );
  }
  if (/^\|&?$/.test(operator)) {
    return about(
      "a pipe",
      advice`Run the first program alone, and keep the lines that you want with ${{
        args: { filter: "REGEX" },
      }} or ${{ args: { tail: 20 } }}.`,
    );
  }
  if (operator === "&") return about("a background job", advice`Use ${{ tool: "proc_start" }}.`);
  return about(
    "a sequence",
    advice`Use ${{ tool: "proc_run_batch" }} for several commands, and ${{
      args: { cwd: "FOLDER" },
    }} instead of cd.`,
  );
}

/** The first unquoted operator that the writer of a command string expected a shell to act on. */
export function operatorInString(text: string, dialect: Dialect): string | undefined {
  const masked = maskQuoted(text, dialect);
  const programEnd = masked.search(/\s|$/);
  for (const { 0: operator, index } of masked.matchAll(OPERATOR)) {
    const word = masked.slice(Math.max(0, index - 500), index).split(/\s/).at(-1)!;
    const after = masked.slice(index + operator.length, index + operator.length + 20);
    if (index < programEnd || !isPartOfArgument(operator, word, after)) return operator;
  }
  // Agents write commit messages as "$(cat <<EOF ...)", and the literal text is never what they meant.
  return quotedParts(text, dialect).some((part) => part.startsWith('"$(cat ')) ? "$(" : undefined;
}

/** No shell ever sees these, so `--format=%h|%s`, `pkg>=2`, `a.jar;b.jar` and URLs can do without quotes. */
function isPartOfArgument(operator: string, wordSoFar: string, after: string): boolean {
  if (wordSoFar === "" || /[\n`$]|&&|>&/.test(operator)) return false;
  const isOptionValue = /^--?[\w.-]+=/.test(wordSoFar);
  // The end of `--format=%an<%ae>`.
  if (isOptionValue && operator === ">" && wordSoFar.includes("<")) return true;
  if (!/^\S/.test(after)) return false;
  if (operator === "|") return !FILTER.test(after);
  if (operator === "<" || operator === ">") return isOptionValue || /^[=\d]/.test(after);
  return isOptionValue || operator === ";" || operator === "&";
}

/** A list item that is nothing but an operator. As the last item it has no operand, so it is an argument. */
export function operatorInList(words: string[]): string | undefined {
  return words.find((word, index) =>
    REDIRECTION_WORD.test(word) || (OPERATOR_WORD.test(word) && index < words.length - 1)
  );
}
