// A backtracking matcher that follows Python's rules, for the regexes on which JavaScript's engine does not.
import { type RegexNode, widthOf } from "./tree.ts";

/** Gives the step to go on with, or nothing to backtrack. Steps run in a loop, so no text is too long for the stack. */
type Step = () => Step | undefined;

const ACCEPT: Step = () => undefined;
const UNSET = -1;

const FOLDINGS = {
  ascii: (text: string): string => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  unicode: (text: string): string => text.replace(/./gsu, (char) => [...char.toLowerCase()][0]),
};

export class PythonMatcher {
  #text = "";
  #at = 0;
  /** The start and end of each group, then two numbers for each repeat. */
  readonly #slots: number[];
  /** Pairs for backtracking: a step and the place to take it from, or a slot and its earlier value. */
  readonly #trail: (Step | number)[] = [];
  readonly #first: Step;
  #mustAdvance = false;

  constructor(tree: RegexNode, private readonly groupCount: number) {
    this.#slots = Array(2 * groupCount + 2).fill(UNSET);
    const end: Step = () => this.#mustAdvance && this.#at === this.#slots[0] ? undefined : ACCEPT;
    this.#first = this.#compile({ kind: "capture", number: 0, body: tree }, end);
  }

  /** As `re.finditer`: each match's start, and the texts of the whole match and its groups. */
  *matches(text: string): Generator<[start: number, groups: string[]]> {
    this.#text = text;
    this.#mustAdvance = false;
    for (let start = 0; start <= text.length;) {
      this.#at = start;
      if (this.#run(this.#first)) {
        const [end, groups] = [
          this.#at,
          Array.from({ length: this.groupCount + 1 }, (_, n) => this.#group(n) ?? ""),
        ];
        this.#trail.length = 0;
        this.#slots.fill(UNSET);
        yield [start, groups];
        this.#mustAdvance = end === start;
        start = end;
      } else {
        this.#mustAdvance = false;
        start += text.codePointAt(start)! > 0xffff ? 2 : 1;
      }
    }
  }

  #group(number: number): string | undefined {
    const end = this.#slots[2 * number + 1];
    return end === UNSET ? undefined : this.#text.slice(this.#slots[2 * number], end);
  }

  #set(slot: number, value: number): void {
    this.#trail.push(slot, this.#slots[slot]);
    this.#slots[slot] = value;
  }

  #either(first: Step, second: Step): Step {
    this.#trail.push(second, this.#at);
    return first;
  }

  /** Whether the steps lead to a match. Its other ways are then dropped, but its groups can still be taken back. */
  #run(first: Step): boolean {
    const trail = this.#trail;
    const base = trail.length;
    for (let step: Step | undefined = first; step !== ACCEPT;) {
      step = step!();
      while (!step) {
        if (trail.length === base) return false;
        const value = trail.pop() as number;
        const entry = trail.pop()!;
        if (typeof entry === "number") this.#slots[entry] = value;
        else [step, this.#at] = [entry, value];
      }
    }
    let kept = base;
    for (let index = base; index < trail.length; index += 2) {
      if (typeof trail[index] !== "number") continue;
      trail[kept++] = trail[index];
      trail[kept++] = trail[index + 1];
    }
    trail.length = kept;
    return true;
  }

  #compile(node: RegexNode, next: Step): Step {
    switch (node.kind) {
      case "leaf": {
        const regex = new RegExp(node.source, node.folds ? "iuy" : "uy");
        return () => {
          regex.lastIndex = this.#at;
          if (!regex.test(this.#text)) return undefined;
          this.#at = regex.lastIndex;
          return next;
        };
      }
      case "sequence":
        return node.parts.reduceRight((rest, part) => this.#compile(part, rest), next);
      case "choice":
        return node.parts.map((part) => this.#compile(part, next))
          .reduceRight((rest, part) => () => this.#either(part, rest));
      case "group":
        return this.#compile(node.body, next);
      case "capture":
        return this.#mark(2 * node.number, this.#compile(node.body, this.#mark(2 * node.number + 1, next)));
      case "atomic": {
        const body = this.#compile(node.body, ACCEPT);
        return () => body === ACCEPT || this.#run(body) ? next : undefined;
      }
      case "reference": {
        const fold = node.folds ? FOLDINGS[node.folds] : String;
        return () => {
          const sought = this.#group(node.number);
          if (sought === undefined) return undefined;
          const here = this.#text.slice(this.#at, this.#at += sought.length);
          return fold(here) === fold(sought) ? next : undefined;
        };
      }
      case "look":
        return this.#look(node, next);
      case "repeat":
        return this.#repeat(node, next);
    }
  }

  #mark(slot: number, next: Step): Step {
    return () => {
      this.#set(slot, this.#at);
      return next;
    };
  }

  #look({ behind, negated, body }: Extract<RegexNode, { kind: "look" }>, next: Step): Step {
    let from = 0;
    const inner = this.#compile(body, () => !behind || this.#at === from ? ACCEPT : undefined);
    const reach = behind ? widthOf(body)[1] : 0;
    return () => {
      from = this.#at;
      let found = false;
      for (let back = 0, start = from; !found && back <= reach && start >= 0; back++) {
        this.#at = start;
        found = this.#run(inner);
        start -= this.#text.codePointAt(start - 2)! > 0xffff ? 2 : 1;
      }
      this.#at = from;
      return found === negated ? undefined : next;
    };
  }

  #repeat({ least, most, lazy, body }: Extract<RegexNode, { kind: "repeat" }>, next: Step): Step {
    const rounds = this.#slots.push(UNSET) - 1;
    const lastStart = this.#slots.push(UNSET) - 1;
    const decide: Step = () => {
      const done = this.#slots[rounds];
      if (done < least) return round;
      // A round that matched nothing counts, and ends the repeat.
      if (done >= most || this.#at === this.#slots[lastStart]) return next;
      return lazy ? this.#either(next, optionalRound) : this.#either(optionalRound, next);
    };
    const inner = this.#compile(body, decide);
    const round: Step = () => {
      this.#set(rounds, this.#slots[rounds] + 1);
      return inner;
    };
    const optionalRound = this.#mark(lastStart, round);
    return () => {
      this.#set(rounds, 0);
      this.#set(lastStart, UNSET);
      return decide;
    };
  }
}
