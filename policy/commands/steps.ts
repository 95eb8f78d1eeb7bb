// What the script reader makes of a script, in any dialect. Nothing in it is expanded.

export type Piece =
  | { kind: "text"; text: string; isQuoted: boolean }
  /** `modifier` and `operand` are the `:-` and `b` of `${a:-b}`. Arithmetic is a variable without a name. */
  | { kind: "variable"; text: string; isQuoted: boolean; name: string; modifier?: string; operand?: Word }
  /** Commands inside a word: `$(...)`, `<(...)`, and PowerShell's brackets and blocks. */
  | { kind: "commands"; text: string; isQuoted: boolean; steps: Step[] };

export type Word = Piece[];

export interface Redirection {
  /** With its stream, as in `2>>`. */
  operator: string;
  /** For a here-document, its text. */
  target: Word;
}

/** One simple command, or a group of steps. Keywords such as `if` and `then` are left out. */
export interface Step {
  assignments: { name: string; value: Word }[];
  words: Word[];
  redirections: Redirection[];
  group?: { steps: Step[]; kind: "block" | "subshell" | "function" };
  /** The operator after it, such as `&&` or `|`. Empty at the end of a line. */
  link: string;
}

export function emptyStep(): Step {
  return { assignments: [], words: [], redirections: [], link: "" };
}

/** The word without its quotes. Variables stay as they were written. */
export function textOf(word: Word): string {
  return word.length === 1 ? word[0].text : word.map(({ text }) => text).join("");
}

/** Whether a redirection can change a file. Joining two streams or discarding one cannot. */
export function writesFile({ operator, target }: Redirection): boolean {
  const text = textOf(target);
  return operator.includes(">") && !(operator.endsWith("&") && /^(\d+|-)$/.test(text)) &&
    !/^(\/dev\/(null|stdout|stderr|tty)|nul|\$null)$/i.test(text);
}

/** The lists of steps that run while a word is expanded. */
export function stepsInWord(word: Word): Step[][] {
  return word.flatMap((piece) =>
    piece.kind === "commands"
      ? [piece.steps]
      : piece.kind === "variable" && piece.operand
      ? stepsInWord(piece.operand)
      : []
  );
}

/** The steps with all that are nested in their groups and words. */
export function everyStep(steps: Step[], found: Step[] = []): Step[] {
  const visit = (word: Word): void => {
    if (word.length === 1 && word[0].kind === "text") return;
    for (const inner of stepsInWord(word)) everyStep(inner, found);
  };
  for (const step of steps) {
    found.push(step);
    step.words.forEach(visit);
    for (const { value } of step.assignments) visit(value);
    for (const { target } of step.redirections) visit(target);
    if (step.group) everyStep(step.group.steps, found);
  }
  return found;
}
