// The scripts that a project keeps for `npm run` and `make`. They are read as text, since even `make -n` runs things.
import { join } from "node:path";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Script } from "../../../policy/commands/script_reader.ts";
import { programName } from "../../../policy/commands/words.ts";
import { textOrNothing } from "../git/mod.ts";
import { lookAt } from "./disk.ts";
import { isKnown, pathOf, type Shell, UNKNOWN } from "./expand.ts";
import { has, operandsOf, valuesOf } from "./targets.ts";

/** The script that the command has the project run, and the folder in which it starts. */
export function projectScript(
  [first, ...args]: string[],
  shell: Shell,
): { script: Script; cwd: string } | undefined {
  const program = programName(first);
  const isMake = /^g?make$/.test(program);
  if (!isMake && !/^(npm|pnpm|yarn|bun)$/.test(program)) return undefined;
  const cwd = pathOf(valuesOf(args, /^(-C|--directory|--prefix|--cwd|--dir)$/)[0] ?? ".", shell);
  const operands = operandsOf(args, /^(-[Cf]|--(directory|prefix|cwd|dir|file))$/);
  if (!cwd) return undefined;
  const text = isMake ? recipesFor(operands, args, { ...shell, cwd }) : packageScript(program, operands, cwd);
  return text ? { script: { text, dialect: IS_WINDOWS && !isMake ? "cmd" : "posix" }, cwd } : undefined;
}

export function packageScripts(file: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(textOrNothing(file).trim()).scripts);
  } catch {
    // The package manager finds no script either.
    return {};
  }
}

function packageScript(program: string, [first, second]: string[], cwd: string): string | undefined {
  const isRun = /^run(-script)?$/.test(first);
  if (program === "npm" && !isRun && !/^(test|start)$/.test(first)) return undefined;
  const text = packageScripts(join(cwd, "package.json"))[isRun ? second : first];
  return typeof text === "string" ? text : undefined;
}

function recipesFor(operands: string[], args: string[], shell: Shell): string | undefined {
  const names = [...valuesOf(args, /^(-f|--file)$/), "GNUmakefile", "makefile", "Makefile"];
  const file = names.map((name) => pathOf(name, shell)).find((path) => path && lookAt(path));
  if (!file || has(args, /^(-n|--dry-run)$/)) return undefined;
  const given = new Map(
    operands.flatMap((word) => word.includes("=") ? [word.split(/=(.*)/s, 2) as [string, string]] : []),
  );
  const makefile = new Makefile(textOrNothing(file), shell, given);
  const goals = operands.filter((word) => !/=|^\d+$/.test(word));
  const wanted = new Set(goals.length > 0 ? goals : makefile.rules.keys().take(1));
  for (const goal of wanted) {
    // What exists as a file is seldom made again.
    for (const name of makefile.prerequisitesOf(goal)) if (!lookAt(join(shell.cwd, name))) wanted.add(name);
  }
  // Each line has a shell of its own.
  return [...wanted].flatMap((goal) => makefile.recipeOf(goal)).map((line) => `(${line}\n)`).join("\n");
}

const REFERENCE = /\$(?:\$|\(([^()]*)\)|\{([^{}]*)\}|([^({]))/g;
const MAX_EXPANSIONS = 20_000;

/** Rules and plain variables. Functions, and what depends on a condition or another file, are `UNKNOWN`. */
export class Makefile {
  readonly rules = new Map<string, { prerequisites: string; lines: string[] }>();
  readonly #variables: Map<string, string>;
  #unset: string;
  #expansions = 0;

  constructor(
    text: string,
    shell: Pick<Shell, "cwd" | "variables" | "unset">,
    given = new Map<string, string>(),
  ) {
    this.#variables = new Map([...shell.variables, ["CURDIR", shell.cwd], ["RM", "rm -f"], ["MAKE", "make"]]);
    this.#unset = /^[ -]*(s?include|define)\s|\$\(eval/m.test(text) ? UNKNOWN : shell.unset;
    let lines: string[] = [];
    let conditions = 0;
    for (const line of text.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
      const [, name, operator, value] = line.match(/^ *(?:export +|override +)?(\w+)\s*([:?+!]*)=([^#]*)/) ??
        [];
      const [, targets, prerequisites] = line.match(/^([^\s:#.][^:#]*)::?([^#;]*)/) ?? [];
      if (line.startsWith("\t")) lines.push(line);
      else if (/^ *endif\b/.test(line)) conditions--;
      else if (/^ *ifn?(def|eq)\b/.test(line)) {
        conditions++;
        // A makefile that tests a variable does not use it while it is empty.
        for (const word of line.match(/\w+/g)!) {
          if (!this.#variables.get(word)) this.#variables.set(word, UNKNOWN);
        }
      } else if (name) {
        const isPlain = conditions === 0 && /^[:?]*$/.test(operator);
        if (operator !== "?" || !this.#variables.has(name)) {
          this.#variables.set(name, isPlain ? value.trim() : UNKNOWN);
        }
      } else if (targets) {
        lines = [];
        for (const target of targets.trim().split(/\s+/)) {
          if (!this.rules.get(target)?.lines.length) this.rules.set(target, { prerequisites, lines });
        }
      }
    }
    for (const [name, value] of given) this.#variables.set(name, value);
  }

  prerequisitesOf(target: string): string[] {
    return this.#expand(this.rules.get(target)?.prerequisites ?? "").split(/\s+/).filter((name) =>
      name && isKnown(name)
    );
  }

  recipeOf(target: string): string[] {
    return (this.rules.get(target)?.lines ?? []).map((line) => this.#expand(line).replace(/^[\s@+-]+/, ""))
      .filter((line) => /^[^#]/.test(line));
  }

  #expand(text: string, depth = 0): string {
    return text.replace(REFERENCE, (whole, round, curly, letter) => {
      const name = round ?? curly ?? letter;
      if (whole === "$$") return "$";
      if (!/^\w+$/.test(name) || depth > 8 || ++this.#expansions > MAX_EXPANSIONS) return UNKNOWN;
      return this.#expand(this.#variables.get(name) ?? this.#unset, depth + 1);
    });
  }
}
