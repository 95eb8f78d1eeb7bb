// The command policy steers an agent toward the file tools. It is no sandbox: any interpreter gets past it.
import { type Objection, objectionTo, operatorInList, operatorInString } from "./commands/operators.ts";
import { readScript, scriptOf } from "./commands/scripts.ts";
import { objectionByRule } from "./commands/user_rules.ts";
import { objectionToUtility } from "./commands/utilities.ts";
import { type Dialect, splitWords } from "./commands/words.ts";
import { wrappedCommands } from "./commands/wrappers.ts";
import { ToolError } from "./_base/errors.ts";
import { IS_WINDOWS } from "./_base/platform.ts";
import type { Settings } from "./settings.ts";

/** A command that a caller wants to run. */
export interface CommandRequest {
  tool: string;
  command: string | string[];
  reason?: string;
  shell?: boolean;
  /** Which of several it is, such as `commands[2]`. */
  place?: string;
}

const MAX_NESTING = 16;

/** The argument vector to run. Throws a refusal that says what to use instead. */
export function vetCommand(
  { tool, command, reason = "", shell, place: item }: CommandRequest,
  { denyCommands }: Pick<Settings, "denyCommands">,
  dialect: Dialect = IS_WINDOWS ? "windows" : "posix",
): string[] {
  const place = item ? ` in ${item}` : "";
  const refuse = ({ cause, next }: Objection, where = place): never => {
    const rest = item ? `${next} Nothing was run.` : next;
    throw new ToolError("refused", `${tool} blocked by policy: ${cause}${where}.`, rest);
  };
  if (reason.trim() === "") {
    refuse({ cause: "reason is blank", next: "Say in a few words why the command must run." }, "");
  }
  if (shell) {
    refuse({
      cause: "shell: true is not allowed",
      next: "Pass the program and its arguments, without shell.",
    });
  }
  const words = wordsOf(command, dialect, place);
  const operator = typeof command === "string"
    ? operatorInString(command.trim(), dialect)
    : operatorInList(words);
  if (operator) {
    const { cause, next } = objectionTo(operator);
    refuse({ cause, next: `${next} If it is an argument, quote it in a command string.` });
  }
  const objection = judge(words, (each) => objectionByRule(each, denyCommands, dialect), 0);
  return objection ? refuse(objection) : words;
}

function wordsOf(command: string | string[], dialect: Dialect, place: string): string[] {
  const reject = (fault: string, next?: string): never => {
    throw new ToolError("invalid_arguments", `The command${place} ${fault}.`, next);
  };
  if ([command].flat().some((text) => text.includes("\0"))) reject("holds a NUL character");
  const words = (typeof command === "string" ? splitWords(command, dialect) : command) ??
    reject("leaves a quote open or ends in a backslash", "Close it, or pass the command as a list of words.");
  return words[0]?.trim() ? words : reject("names no program");
}

/** Looks at a command and at all that it would run through wrappers and shells. */
function judge(
  command: string[],
  byUserRule: (command: string[]) => Objection | undefined,
  depth: number,
): Objection | undefined {
  if (command.length === 0) return undefined;
  if (depth > MAX_NESTING) {
    return { cause: `it nests over ${MAX_NESTING} wrappers or shells`, next: "Run the program itself." };
  }
  const own = byUserRule(command) ?? objectionToUtility(command);
  if (own) return own;
  const script = scriptOf(command);
  const { operator, commands } = script ? readScript(script) : { commands: wrappedCommands(command) };
  if (operator) return objectionTo(operator);
  for (const inner of commands) {
    // Between a script's steps, echo only reports: there is no redirection for it to write a file with.
    const onlyReports = commands.length > 1 && inner[0] === "echo";
    const objection = onlyReports ? byUserRule(inner) : judge(inner, byUserRule, depth + 1);
    if (objection) return objection;
  }
  return undefined;
}
