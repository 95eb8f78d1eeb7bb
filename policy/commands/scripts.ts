import { type Dialect, maskQuoted, programName, quotedParts, splitWords, withoutComments } from "./words.ts";
import { ASSIGNMENT } from "./wrappers.ts";

export interface Script {
  text: string;
  dialect: Dialect;
}

interface ScriptContent {
  operator?: string;
  commands: string[][];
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
const INERT =
  /\$?\(\([^()]*\)\)|\[\[ [^\]]{0,500} \]\]|\$\{[^{}]*\}|(?<=(?:\sin|;;)\s{1,40})[\w*.|-]+(?=\))/g;
/** Joining the two streams or discarding one touches no file. */
const HARMLESS_REDIRECTION =
  /(?:(?<!\S)[\d*]|&)?(?:>&[\d-]|(?:>>?|<) ?(?:\/dev\/null|nul|\$null)(?![\w./]))/gi;
/** With its target, which is no word of the command. A `<(` begins a command instead. */
const REDIRECTION = /(?:(?<!\S)[\d*]|&)?(?:>[>|&]?|<<?[<-]?)[ \t]*[^\s;&|<>()`]+/g;
const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*['"\\]?(\w+)/;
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
export function readScript({ text, dialect }: Script): ScriptContent {
  const parts = dialect === "posix" ? cutAtHereDocuments(text) : [text];
  return joined(parts.map((part) => readPart(part, dialect)));
}

function joined(parts: ScriptContent[]): ScriptContent {
  return {
    operator: parts.find((part) => part.operator)?.operator,
    commands: parts.flatMap((part) => part.commands),
  };
}

/** A here-document is read on its own: it may be a script, and an apostrophe in it quotes nothing after it. */
function cutAtHereDocuments(text: string): string[] {
  const parts: string[][] = [[]];
  let lastLine: string | undefined;
  const lines = text.split("\n");
  const lastSeenAt = new Map(lines.map((line, at) => [line.trim(), at]));
  for (const [at, line] of lines.entries()) {
    parts.at(-1)!.push(line);
    const awaited = lastLine;
    const opened = line.match(HERE_DOCUMENT)?.[1];
    // Without its last line further down, a "<<" is part of some quoted text.
    if (awaited === undefined && opened && lastSeenAt.get(opened)! > at) lastLine = opened;
    else if (line.trim() === awaited) lastLine = undefined;
    if (lastLine !== awaited) parts.push([]);
  }
  return parts.map((part) => part.join("\n"));
}

function readPart(whole: string, dialect: Dialect): ScriptContent {
  const text = withoutComments(whole, dialect);
  const blank = (found: string): string => " ".repeat(found.length);
  let masked = maskQuoted(text, dialect);
  if (dialect !== "cmd") masked = masked.replace(INERT, (found) => "_".repeat(found.length));
  const operator = masked.replace(HARMLESS_REDIRECTION, blank).match(PIPE_OR_REDIRECTION)?.[0];
  const characters = text.split("");
  masked = masked.replace(REDIRECTION, (found, index) => {
    characters.fill(" ", index, index + found.length);
    return blank(found);
  });
  const commands = [...masked.matchAll(SIMPLE_COMMAND[dialect])].flatMap(({ 0: found, index }) => {
    const start = index + found.match(LEADING_SYNTAX)![0].length;
    const line = characters.slice(start, index + found.trimEnd().length).join("");
    const words = splitWords(line, dialect) ?? line.split(/\s+/);
    const first = words.findIndex((word) => !ASSIGNMENT.test(word));
    return first < 0 ? [] : [words.slice(first)];
  });
  const inner = substitutionsInQuotes(text, dialect).map((each) => readPart(each, dialect));
  return joined([{ operator, commands }, ...inner]);
}

function substitutionsInQuotes(text: string, dialect: Dialect): string[] {
  if (dialect === "cmd") return [];
  return quotedParts(text, dialect)
    .filter((part) => part.startsWith('"'))
    .flatMap((part) => [...part.matchAll(/(?<!\\)(?:\$\(([^()]+)\)|`([^`]+)`)/g)])
    .map((found) => found[1] ?? found[2]);
}
