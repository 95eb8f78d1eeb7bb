import { ToolError } from "#base/errors.ts";
import type { Objection } from "./operators.ts";
import { type Dialect, programName, splitWords } from "./words.ts";

/** Objects to a command that begins with the words of one of the user's rules. */
export function objectionByRule(command: string[], rules: string[], dialect: Dialect): Objection | undefined {
  const rule = rules.find((each) => {
    const [program, ...prefix] = wordsOf(each, dialect);
    return programName(program) === programName(command[0]) && beginsWith(command.slice(1), prefix);
  });
  return rule === undefined
    ? undefined
    : { cause: `it matches the deny rule "${rule}"`, next: "Only the user's settings can change that." };
}

function wordsOf(rule: string, dialect: Dialect): string[] {
  const words = splitWords(rule, dialect);
  if (words?.length) return words;
  const cause = `The deny_commands rule ${JSON.stringify(rule)} is blank or leaves a quote open.`;
  throw new ToolError("invalid_settings", cause, 'Write the first words of a command, such as "git push".');
}

/**
 * Options may stand before the prefix, as in `git -C repo push`. Which of them take a value is each
 * program's secret, so both readings are tried.
 */
function beginsWith(args: string[], prefix: string[]): boolean {
  for (let at = 0; at <= args.length; at++) {
    if (prefix.every((word, index) => args[at + index] === word)) return true;
    const mayBeValue = at > 0 && /^-[^=]*$/.test(args[at - 1]);
    if (!args[at]?.startsWith("-") && !mayBeValue) return false;
  }
  return false;
}
