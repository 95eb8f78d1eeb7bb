// The command policy steers an agent toward the file tools. It is no sandbox: any interpreter gets past it.
import { type Objection, objectionTo, operatorInList, operatorInString } from "./commands/operators.ts";
import type { Script } from "./commands/script_reader.ts";
import { readScript, scriptOf } from "./commands/scripts.ts";
import { mayExpand, throughShell } from "./commands/shell.ts";
import { objectionByRule } from "./commands/user_rules.ts";
import { objectionToUtility } from "./commands/utilities.ts";
import { type Dialect, splitWords } from "./commands/words.ts";
import { wrappedCommands } from "./commands/wrappers.ts";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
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
/** No system starts a longer command. */
const MAX_COMMAND_LENGTH = 2 * 1024 * 1024;
const ABOUT_THE_SETTING = "The user can permit this with the setting allow_shell.";

interface Rules {
  allowShell: boolean;
  byUser(command: string[]): Objection | undefined;
}

/** The argument vector to run. Throws a refusal that says what to use instead. */
export function vetCommand(
  { tool, command, reason = "", shell, place: item }: CommandRequest,
  { denyCommands, allowShell }: Pick<Settings, "denyCommands" | "allowShell">,
  dialect: Dialect = IS_WINDOWS ? "windows" : "posix",
): string[] {
  const place = item ? ` in ${item}` : "";
  const refuse = ({ cause, next }: Objection, where = place): never => {
    const rest = item ? advice`${next} Nothing was run.` : next;
    throw new ToolError("refused", `${tool} blocked by policy: ${cause}${where}.`, rest);
  };
  const reject = (fault: string, next?: string): never => {
    throw new ToolError("invalid_arguments", `The command${place} ${fault}.`, next);
  };
  if (reason.trim() === "") {
    refuse({ cause: "reason is blank", next: "Say in a few words why the command must run." }, "");
  }
  if (shell && !allowShell) {
    const next = "Pass the program and its arguments, without shell.";
    refuse(namingTheSetting({ cause: "shell: true is not allowed", next }));
  }
  const text = [command].flat().join(" ");
  if (text.length > MAX_COMMAND_LENGTH) reject("is longer than 2 MiB", "Put it in a script file.");
  if (text.includes("\0")) reject("holds a NUL character");
  if (text.trim() === "") reject("names no program");

  const isString = typeof command === "string";
  const operator = isString ? operatorInString(command.trim(), dialect) : operatorInList(command);
  // Unasked, an item of a list never becomes an operator: `["grep", ">", "page.html"]` would empty the file.
  const usesShell = allowShell &&
    (shell || isString && (operator !== undefined || mayExpand(command, dialect)));
  const words = usesShell
    ? throughShell(command, dialect)
    : isString
    ? splitWords(command, dialect)
    : command;
  if (!words) {
    return reject(
      "leaves a quote open or ends in a backslash",
      "Close it, or pass the command as a list of words.",
    );
  }
  if (!words[0]?.trim()) reject("names no program");
  if (operator && !usesShell) {
    const { cause, next } = objectionTo(operator);
    const ifArgument = "If it is an argument, quote it in a command string.";
    refuse(
      allowShell
        ? { cause, next: advice`Pass ${{ args: { shell: true } }} for a shell to act on it. ${ifArgument}` }
        : namingTheSetting({ cause, next: advice`${next} ${ifArgument}` }),
    );
  }
  const objection = judge(words, {
    allowShell,
    byUser: (each) => objectionByRule(each, denyCommands, dialect),
  }, 0);
  return objection ? refuse(objection) : words;
}

/** Throws a refusal if the user's rules deny any part of a script that a client's own shell is to run. */
export function vetScript(script: Script, denyCommands: string[]): void {
  if (denyCommands.length === 0) return;
  const byUser = (each: string[]) => objectionByRule(each, denyCommands);
  for (const command of readScript(script).commands) {
    const objection = judge(command, { allowShell: true, byUser }, 1);
    if (objection) {
      throw new ToolError("refused", `The command is blocked by policy: ${objection.cause}.`, objection.next);
    }
  }
}

function namingTheSetting({ cause, next }: Objection): Objection {
  return { cause, next: advice`${next} ${ABOUT_THE_SETTING}` };
}

/** Looks at a command and at all that it would run through wrappers and shells. */
function judge(command: string[], rules: Rules, depth: number): Objection | undefined {
  if (command.length === 0) return undefined;
  if (depth > MAX_NESTING) {
    return { cause: `it nests over ${MAX_NESTING} wrappers or shells`, next: "Run the program itself." };
  }
  const denial = rules.byUser(command);
  if (denial) return denial;
  const script = scriptOf(command);
  const { operator, commands } = script ? readScript(script) : { commands: wrappedCommands(command) };
  const needsShell = !rules.allowShell &&
    (objectionToUtility(command) ?? (operator && objectionTo(operator)));
  if (needsShell) return namingTheSetting(needsShell);
  for (const inner of commands) {
    // Between a script's steps, echo only reports: there is no redirection for it to write a file with.
    const onlyReports = commands.length > 1 && inner[0] === "echo";
    const objection = onlyReports ? rules.byUser(inner) : judge(inner, rules, depth + 1);
    if (objection) return objection;
  }
  return undefined;
}
