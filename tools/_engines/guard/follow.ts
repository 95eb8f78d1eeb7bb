// Follows a script from step to step, keeping track of its folder and variables, and collects what it endangers.
import { Pacer } from "#base/async/waiting.ts";
import type { Environment } from "#base/files/places.ts";
import { parseScript, type Script } from "../../../policy/commands/script_reader.ts";
import { inputOf, readsScriptFromInput, scriptOf } from "../../../policy/commands/scripts.ts";
import { type Step, stepsInWord, textOf, writesFile } from "../../../policy/commands/steps.ts";
import { matchesRule } from "../../../policy/commands/user_rules.ts";
import { programName } from "../../../policy/commands/words.ts";
import { wrappedCommands } from "../../../policy/commands/wrappers.ts";
import { argumentsOf, isKnown, type Shell, UNKNOWN, valueOf, variableKey } from "./expand.ts";
import { gitTargets } from "./git_targets.ts";
import { projectScript } from "./project_scripts.ts";
import { type RemoteHarm, remoteHarm, withoutRunner } from "./remote.ts";
import { changeShell, copyOf, setVariable } from "./shell_state.ts";
import {
  changesOperands,
  foundBy,
  has,
  namedOrHere,
  namedOutputs,
  POSIX_DESTROYERS,
  type Target,
  targetAt,
} from "./targets.ts";
import {
  CMD_DESTROYERS,
  listedBy,
  POWERSHELL_DESTROYERS,
  REMOVE_ITEM,
  WINDOWS_PROGRAMS,
} from "./windows_targets.ts";

/** A command as words or as a script, and where it starts. */
export interface Invocation {
  command: string[] | Script;
  cwd: string;
  env: Environment;
}

/** What one of a script's commands puts at stake. */
export interface Danger {
  targets: Target[];
  remote?: RemoteHarm;
  isAllowed: boolean;
}

const MAX_NESTING = 16;
/** Loops could otherwise multiply the steps without end. */
const MAX_REPEATS = 2000;
const MAX_PROJECT_SCRIPTS = 50;
const DESTROYERS = { posix: POSIX_DESTROYERS, cmd: CMD_DESTROYERS, powershell: POWERSHELL_DESTROYERS };

/** How a command was reached. */
interface Route {
  depth: number;
  /** It, or a command that runs it, is in allow_commands. */
  isAllowed: boolean;
  /** The paths that are piped to it or found for it, as by `find | xargs rm`. */
  listed?: () => Target[];
  /** The text that it reads, from a here-document or `echo`. */
  input?: string;
}

export async function dangersOf(
  { command, cwd, env }: Invocation,
  home: string,
  allowRules: string[] = [],
): Promise<Danger[]> {
  const variables = new Map(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined ? [] : [[variableKey(name, "posix"), value]]
    ),
  );
  if (!variables.has("HOME")) variables.set("HOME", home);
  const shell: Shell = {
    dialect: "posix",
    cwd,
    home,
    variables,
    unset: "",
    earlier: [],
    listings: new Map(),
  };
  const follower = new Follower(allowRules);
  const route = { depth: 0, isAllowed: false };
  await (Array.isArray(command)
    ? follower.command(command, shell, route)
    : follower.script(command, shell, route));
  return follower.dangers;
}

class Follower {
  readonly dangers: Danger[] = [];
  readonly #pacer = new Pacer();
  /** The lists of paths that the script has taken into words or variables, as by `$(find ...)` or `| while read`. */
  readonly #captured: (() => Target[])[] = [];
  #repeats = 0;
  #projectScripts = 0;

  constructor(private readonly allowRules: string[]) {}

  async script(script: Script, shell: Shell, route: Route): Promise<void> {
    await this.#steps(parseScript(script).steps, { ...copyOf(shell), dialect: script.dialect }, route);
  }

  /** Returns what the last step lists. */
  async #steps(steps: Step[], shell: Shell, route: Route): Promise<Route["listed"]> {
    let [listed, output]: Route["listed"][] = [route.listed];
    for (const [at, step] of steps.entries()) {
      if (this.#pacer.isOver) await this.#pacer.pass();
      const before = steps[at - 1];
      if (step.group) await this.#group(step.group, before, shell, route);
      const words = await this.#expand(step, shell, route);
      const input = inputOf(step, before);
      if (input && readsScriptFromInput(words)) {
        await this.command(["sh", "-c", valueOf(input, shell)], shell, route);
      }
      // Assignments before a command hold for that command alone.
      const own = words.length > 0 && step.assignments.length > 0 ? copyOf(shell) : shell;
      for (const { name, value } of step.assignments) setVariable(own, name, valueOf(value, own));
      if (!changeShell(words, step, shell)) {
        await this.command(words, own, { ...route, listed, input: input && valueOf(input, shell) });
      }
      if (listed && /^(read|mapfile|readarray)$/.test(words[0])) this.#captured.push(listed);
      output = listingBy(words, shell, listed);
      listed = step.link === "|" ? output : route.listed;
    }
    return output;
  }

  /** The step's arguments. On the way it follows the commands in its words, and notes its redirections. */
  async #expand(step: Step, shell: Shell, route: Route): Promise<string[]> {
    const { words, assignments, redirections } = step;
    const all = [
      ...words,
      ...assignments.map(({ value }) => value),
      ...redirections.map(({ target }) => target),
    ];
    for (const inner of all.flatMap(stepsInWord)) {
      const output = await this.#steps(inner, shell.dialect === "posix" ? copyOf(shell) : shell, route);
      if (output) this.#captured.push(output);
    }
    const expanded: string[][] = [];
    for (const word of words) {
      if (this.#pacer.isOver) await this.#pacer.pass();
      expanded.push(argumentsOf(word, shell));
    }
    const args = expanded.flat();
    const targets = redirections.filter(writesFile).flatMap(({ operator, target }) =>
      targetAt(valueOf(target, shell), />>|<>/.test(operator) ? "maybe" : "overwrite", shell)
    );
    if (targets.length > 0) this.dangers.push({ targets, isAllowed: this.#allows(args, route) });
    return args;
  }

  /** The body of `for NAME in ...` is followed once for each value. */
  async #group(
    { steps, kind }: NonNullable<Step["group"]>,
    before: Step | undefined,
    shell: Shell,
    route: Route,
  ): Promise<void> {
    // A function is followed where it is defined, and its variables may be set before it is called.
    if (kind === "function") {
      return void await this.#steps(steps, { ...copyOf(shell), unset: UNKNOWN }, route);
    }
    const [keyword, name, , ...items] = before?.words ?? [];
    if (!name || textOf(keyword) !== "for") {
      return void await this.#steps(steps, kind === "subshell" ? copyOf(shell) : shell, route);
    }
    const values = items.flatMap((word) => argumentsOf(word, shell));
    this.#repeats += values.length;
    for (const value of values.length > 0 && this.#repeats < MAX_REPEATS ? values : [UNKNOWN]) {
      setVariable(shell, textOf(name), value);
      await this.#steps(steps, shell, route);
    }
  }

  async command(words: string[], shell: Shell, outer: Route): Promise<void> {
    if (words.length === 0 || outer.depth > MAX_NESTING) return;
    const route = { ...outer, depth: outer.depth + 1, isAllowed: this.#allows(words, outer) };
    const script = scriptOf(words);
    if (script) return await this.script(script, shell, route);
    const kept = projectScript(words, shell);
    if (kept) {
      // A makefile may call itself many times over.
      if (++this.#projectScripts > MAX_PROJECT_SCRIPTS) return;
      return await this.script(kept.script, { ...shell, cwd: kept.cwd }, route);
    }
    const [name, ...args] = withoutRunner(words);
    const find = DESTROYERS[shell.dialect].get(name) ?? POSIX_DESTROYERS.get(name) ??
      WINDOWS_PROGRAMS.get(name) ??
      (name === "git" ? gitTargets : namedOutputs);
    const removes = shell.dialect === "powershell" ? REMOVE_ITEM.split(" ").includes(name) : name === "rm";
    const targets = [...find(args, shell), ...removes && route.listed?.() || []];
    if (changesOperands(name, args)) {
      // An argument that cannot be known may be any path that the script has listed.
      const lists = [
        ...args.every(isKnown) ? [] : this.#captured.splice(0),
        ...!removes && route.listed ? [route.listed] : [],
      ];
      targets.push(...lists.flatMap((list) => unsure(list())));
    }
    const remote = remoteHarm([name, ...args], route.input);
    if (targets.length > 0 || remote) this.dangers.push({ targets, remote, isAllowed: route.isAllowed });
    const listed = name === "find" ? listingBy(words, shell) : route.listed;
    for (const inner of wrappedCommands(words)) await this.command(inner, shell, { ...route, listed });
  }

  #allows(words: string[], { isAllowed }: Route): boolean {
    const spellings = words.length > 0 ? [words, withoutRunner(words)] : [];
    return isAllowed || spellings.some((each) => this.allowRules.some((rule) => matchesRule(each, rule)));
  }
}

/** What a command lists for the next one in a pipe. A filter passes on some of what it got. */
function listingBy([program = "", ...args]: string[], now: Shell, piped?: Route["listed"]): Route["listed"] {
  const [name, shell] = [programName(program), { ...now }];
  if (shell.dialect === "powershell" && /^(get-childitem|gci|dir|ls)$/.test(name)) {
    return () => listedBy(args, shell);
  }
  if (name === "find") return () => foundBy(args, shell);
  if (name === "ls" || (/^(grep|rg)$/.test(name) && has(args, /^(-[a-zA-Z]*[lL]|--files)/))) {
    return () => [...namedOrHere(args, shell), ...unsure(piped?.() ?? [])];
  }
  return piped && (() => unsure(piped()));
}

/** Which of these a command will touch cannot be told, so their size is no reason to ask. */
function unsure(targets: Target[]): Target[] {
  return targets.map((target) => ({ ...target, effect: "maybe", mayLose: true }));
}
