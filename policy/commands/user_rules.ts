// Rules that name commands by their first words, as in deny_commands and allow_commands.
import { ToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Objection } from "./operators.ts";
import { type Dialect, programName, splitWords } from "./words.ts";

/** Long options that most programs also take as one letter. */
const LETTERS: Record<string, string> = { "--force": "-f", "--recursive": "-r", "-R": "-r" };

export function objectionByRule(
  command: string[],
  rules: string[],
  dialect?: Dialect,
): Objection | undefined {
  const rule = rules.find((each) => matchesRule(command, each, dialect));
  return rule === undefined
    ? undefined
    : { cause: `it matches the deny rule "${rule}"`, next: "Only the user's settings can change that." };
}

/** The rule's plain words must be the command's first. Its options may stand anywhere, in any usual spelling. */
export function matchesRule(
  [program, ...args]: string[],
  rule: string,
  dialect: Dialect = IS_WINDOWS ? "windows" : "posix",
): boolean {
  const [ruleProgram, ...ruleArgs] = wordsOf(rule, dialect);
  if (programName(ruleProgram) !== programName(program)) return false;
  const given = new Set(
    args.filter(isOption).flatMap((word) => [word, word.split("=")[0], ...lettersOf(word)]),
  );
  // Git forces the push of a refspec that begins with a plus.
  if (args.includes("push") && args.some((word) => /^\+./.test(word))) given.add("-f");
  const hasOption = (option: string): boolean =>
    given.has(option) || lettersOf(option).every((letter) => given.has(letter));
  return ruleArgs.filter(isOption).every(hasOption) &&
    beginsWith(args, ruleArgs.filter((word) => !isOption(word)));
}

function isOption(word: string): boolean {
  return /^-./.test(word);
}

/** `-rf` is `-r` and `-f`. */
function lettersOf(option: string): string[] {
  const options = /^-[a-zA-Z]{2,6}$/.test(option) ? [...option.slice(1)].map((each) => `-${each}`) : [option];
  return options.map((each) => LETTERS[each] ?? each);
}

function wordsOf(rule: string, dialect: Dialect): string[] {
  const words = splitWords(rule, dialect);
  if (words?.length) return words;
  const cause = `The command rule ${JSON.stringify(rule)} is blank or leaves a quote open.`;
  throw new ToolError("invalid_settings", cause, 'Write the first words of a command, such as "git push".');
}

/**
 * Options may stand among the words, as in `git -C repo push`. Only the program knows which of them take a value,
 * so a word after an option is tried both as its value and as the next word.
 */
function beginsWith(args: string[], words: string[]): boolean {
  let matchedCounts = new Set([0]);
  for (const [at, word] of args.entries()) {
    if (matchedCounts.has(words.length) || matchedCounts.size === 0) break;
    if (isOption(word)) continue;
    const mayBeValue = at > 0 && /^-[^=]*$/.test(args[at - 1]);
    const advanced = [...matchedCounts].filter((count) => words[count] === word).map((count) => count + 1);
    matchedCounts = new Set([...advanced, ...mayBeValue ? matchedCounts : []]);
  }
  return matchedCounts.has(words.length);
}
