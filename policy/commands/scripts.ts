import { type Dialect, maskQuoted, programName, quotedParts, splitWords, withoutComments } from "./words.ts";
import { ASSIGNMENT } from "./wrappers.ts";

export interface Script {
  text: string;
  dialect: Dialect;
}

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
    takesString ||= /^(-[a-zA-Z]*c[a-zA-Z]*|--command)$/.test(word);
    if (/^([-+][a-zA-Z]*[oO]|--rcfile|--init-file)$/.test(word)) at++;
  }
  return undefined;
}

function cmdScript(args: string[]): Script | undefined {
  const flag = /^(\/\w)*\/{1,2}[ckr]/i;
  const at = args.findIndex((word) => flag.test(word));
  if (at < 0) return undefined;
  const words = [args[at].replace(flag, ""), ...args.slice(at + 1)].filter(Boolean);
  // Among several words, one with a space reaches cmd.exe in quotes.
  const quoted = words.map((word) => words.length > 1 && /\s/.test(word) ? `"${word}"` : word);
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

/** Arithmetic, tests and `case` patterns, in which `<`, `>` and `|` are not operators. */
const INERT = /\$?\(\([^()]*\)\)|\[\[ [^\]]* \]\]|\$\{[^{}]*\}|(?<=(?:\sin|;;)\s{1,40})[\w*.|-]+(?=\))/g;
/** Joining the two streams or discarding one touches no file. */
const HARMLESS_REDIRECTION =
  /(?:(?<!\S)[\d*]|&)?(?:>&[\d-]|(?:>>?|<) ?(?:\/dev\/null|nul|\$null)(?![\w./]))/gi;
const PIPE_OR_REDIRECTION = /(?<!\|)\|(?!\|)|(?:(?<!\S)\d|&)?(?:>>?|<<?<?)/;
const SIMPLE_COMMAND: Record<Dialect, RegExp> = {
  posix: /[^;&|\n()`]+/g,
  windows: /[^;&|\n()`]+/g,
  cmd: /[^&|\n()]+/g,
  powershell: /[^;&|\n(){}]+/g,
};
const LEADING_SYNTAX =
  /^\s*(?:@|(?:if\s+(?:not\s+)?exist\s+\S+|if|then|elif|else|do|while|until|call|start(?:\s+\/\w+)*|[!{]|\$\w+\s*=)\s+)*/i;

/** A script's commands, and its first pipe or redirection. It reads common scripts, not the whole grammar. */
export function readScript({ text: whole, dialect }: Script): { operator?: string; commands: string[][] } {
  const text = withoutComments(whole, dialect);
  const blank = (found: string): string => " ".repeat(found.length);
  let masked = maskQuoted(text, dialect).replace(HARMLESS_REDIRECTION, blank);
  if (dialect !== "cmd") masked = masked.replace(INERT, (found) => "_".repeat(found.length));
  const commands = [...masked.matchAll(SIMPLE_COMMAND[dialect])].flatMap(({ 0: found, index }) => {
    const start = index + found.match(LEADING_SYNTAX)![0].length;
    const line = text.slice(start, index + found.trimEnd().length);
    const words = splitWords(line, dialect) ?? line.split(/\s+/);
    const first = words.findIndex((word) => !ASSIGNMENT.test(word));
    return first < 0 ? [] : [words.slice(first)];
  });
  const inner = substitutionsInQuotes(text, dialect).map((each) => readScript({ text: each, dialect }));
  return {
    operator: masked.match(PIPE_OR_REDIRECTION)?.[0] ?? inner.find((each) => each.operator)?.operator,
    commands: [...commands, ...inner.flatMap((each) => each.commands)],
  };
}

function substitutionsInQuotes(text: string, dialect: Dialect): string[] {
  if (dialect === "cmd") return [];
  return quotedParts(text, dialect)
    .filter((part) => part.startsWith('"'))
    .flatMap((part) => [...part.matchAll(/(?<!\\)(?:\$\(([^()]+)\)|`([^`]+)`)/g)])
    .map((found) => found[1] ?? found[2]);
}
