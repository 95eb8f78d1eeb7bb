import { parseScript, type Script } from "./script_reader.ts";
import { everyStep, type Step, textOf, type Word, writesFile } from "./steps.ts";
import { programName } from "./words.ts";
import { wrappedCommands } from "./wrappers.ts";

const POSIX_SHELLS = /^((ba|da|a|z|k|mk|c|tc)?sh|fish)$/;
const POWERSHELL_VALUED = /^-(ex\w*|ep|w|wi\w*|wd|wo\w*|o|of|ou\w*|in\w*|if|v|ve\w*|conf\w*|se\w*)$/i;

/** The script string that the command gives to a shell. A script file is a program like any other. */
export function scriptOf([program, ...args]: string[]): Script | undefined {
  const name = programName(program);
  if (name === "eval") return { text: args.join(" "), dialect: "posix" };
  if (name === "cmd") return cmdScript(args);
  if (name === "powershell" || name === "pwsh") return powershellScript(args);
  // A user's name may stand before the options of su.
  if (name === "su") return posixScript(args.slice(args.findIndex((word) => /^-(\w*c|-command)/.test(word))));
  return POSIX_SHELLS.test(name) ? posixScript(args) : undefined;
}

function posixScript(args: string[]): Script | undefined {
  let takesString = false;
  for (let at = 0; at < args.length; at++) {
    const word = args[at];
    if (word.startsWith("--command=")) return { text: word.slice("--command=".length), dialect: "posix" };
    if (!/^[-+]/.test(word)) return takesString ? { text: word, dialect: "posix" } : undefined;
    takesString ||= /^(-(?=.*c)[a-zA-Z]+|--command)$/.test(word);
    if (/^([-+][a-zA-Z]*[oO]|--rcfile|--init-file)$/.test(word)) at++;
  }
  return undefined;
}

function cmdScript(args: string[]): Script | undefined {
  const flag = /^(\/\w)*\/{1,2}[ckr]/i;
  const at = args.findIndex((word) => flag.test(word));
  if (at < 0) return undefined;
  const words = [args[at].replace(flag, ""), ...args.slice(at + 1)].filter(Boolean);
  // A word with a space reaches cmd.exe in quotes. It takes them off the first, unless that is a program's path.
  const keepsQuotes = (word: string, at: number): boolean => at > 0 || /^(\w:|\.*)\\/.test(word);
  const quoted = words.map((word, at) =>
    words.length > 1 && /\s/.test(word) && keepsQuotes(word, at) ? `"${word}"` : word
  );
  return { text: quoted.join(" "), dialect: "cmd" };
}

function powershellScript(args: string[]): Script | undefined {
  const script = (text: string): Script => ({ text, dialect: "powershell" });
  for (let at = 0; at < args.length; at++) {
    const word = args[at].toLowerCase().replace(/^(--|\/)/, "-");
    const abbreviates = (option: string): boolean => word.length > 1 && option.startsWith(word);
    if (!word.startsWith("-")) return script(args.slice(at).join(" "));
    if (abbreviates("-file")) return undefined;
    if (abbreviates("-command")) return script(args.slice(at + 1).join(" "));
    if (abbreviates("-encodedcommand") || word === "-ec") return script(fromEncoded(args[at + 1] ?? ""));
    if (POWERSHELL_VALUED.test(word)) at++;
  }
  return undefined;
}

function fromEncoded(base64: string): string {
  try {
    return new TextDecoder("utf-16le").decode(Uint8Array.fromBase64(base64));
  } catch {
    return "";
  }
}

/** Whether the command is a shell that takes its script from its input. */
export function readsScriptFromInput([program = "", ...args]: string[]): boolean {
  if (POSIX_SHELLS.test(programName(program))) {
    return args.includes("-s") || args.every((word) => word.startsWith("-"));
  }
  return /^(sudo|env)$/.test(program) &&
    wrappedCommands([program, ...args.slice(0, 20)]).some(readsScriptFromInput);
}

/** The text that a step gets as its input, where the script spells it out. `before` is the step before it. */
export function inputOf(step: Step, before: Step | undefined): Word | undefined {
  const hereText = ({ redirections }: Step): Word | undefined =>
    redirections.find(({ operator }) => operator.includes("<<"))?.target;
  if (before?.link !== "|") return hereText(step);
  const isEcho = before.words.length === 2 && textOf(before.words[0]) === "echo";
  return hereText(step) ?? (isEcho ? before.words[1] : hereText(before));
}

/** A script's commands as plain words, and its first pipe or redirection that has to do with a file. */
export function readScript(script: Script): { operator?: string; commands: string[][] } {
  const steps = everyStep(parseScript(script).steps);
  const commands = steps.flatMap((step, at) => {
    if (step.words.length === 0) return [];
    const words = step.words.map(textOf);
    const input = inputOf(step, steps[at - 1]);
    return input && readsScriptFromInput(words) ? [words, ["sh", "-c", textOf(input)]] : [words];
  });
  return { operator: steps.values().map(operatorOf).find(Boolean), commands };
}

function operatorOf({ redirections, link }: Step): string | undefined {
  const redirection = redirections.find((each) =>
    writesFile(each) || (each.operator.includes("<") && !/^(\/dev\/null|nul)$/i.test(textOf(each.target)))
  );
  return redirection?.operator ?? (/^\|&?$/.test(link) ? "|" : undefined);
}
