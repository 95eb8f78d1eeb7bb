// Expands a word as its shell would: variables, `~`, braces and globs. It runs nothing.
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { withDriveLetter } from "#base/files/location.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Piece, Step, Word } from "../../../policy/commands/steps.ts";
import type { ShellDialect } from "../../../policy/commands/words.ts";
import { escapeGlob, globMatcher } from "../../../policy/globs.ts";
import { entriesOf, lookAt } from "./disk.ts";

/** Stands for a value that only running the script would tell. No real word holds this character. */
export const UNKNOWN = "\0";

/** What a shell knows at one point of a script. */
export interface Shell {
  dialect: ShellDialect;
  /** May be `UNKNOWN`. */
  cwd: string;
  /** The folders that it was in before, the latest last. */
  earlier: string[];
  home: string;
  /** By `variableKey`. */
  variables: Map<string, string>;
  /** What a variable that nothing has set stands for: nothing, or `UNKNOWN` once another file may have set it. */
  unset: string;
  /** The folders that globs have listed so far in the whole script, and those that it makes. */
  listings: Map<string, Deno.DirEntry[]>;
}

const MAX_ALTERNATIVES = 256;
const MAX_FOLDERS_GLOBBED = 5000;
const WILDCARD = /[*?]|\[.+\]/;
const MAX_WORD_LENGTH = 1024 * 1024;
/** Variables that shells set by themselves. */
const SHELLS_OWN =
  /^(\W|\d+|_|RANDOM|E?UID|PPID|OLDPWD|HOSTNAME|OSTYPE|SECONDS|REPLY|OPTARG|BASH\w*|PSSCRIPTROOT)?$/;

export const isKnown = (text: string): boolean => !text.includes(UNKNOWN);

/** Windows ignores the case of names. PowerShell's own variables are taken for the environment's. */
export function variableKey(name: string, dialect: ShellDialect): string {
  return dialect === "posix" && !IS_WINDOWS ? name : name.toUpperCase().replace(/^ENV:/, "");
}

/** The absolute path that an argument names, if it can be known. */
export function pathOf(argument: string, { cwd, dialect }: Shell): string | undefined {
  const path = IS_WINDOWS
    ? withDriveLetter(argument)
    : dialect === "posix"
    ? argument
    : argument.replaceAll("\\", "/");
  if (path === "" || !isKnown(path) || !(isKnown(cwd) || isAbsolute(path))) return undefined;
  return isKnown(cwd) ? resolve(cwd, path) : resolve(path);
}

// Quoted characters must not act in the later stages. They are moved into a private range of Unicode meanwhile.
const PRIVATE_RANGE = 0xf0000;
const shielded = (text: string): string =>
  text.replace(/[ \t\n*?[\]{},~]/g, (char) => String.fromCodePoint(PRIVATE_RANGE + char.charCodeAt(0)));
/** Keeps `""` from vanishing when the word is split. */
const EMPTY = "\u{f0080}";

function unshielded(text: string, spell: (char: string) => string = String): string {
  return text.replaceAll(EMPTY, "")
    .replace(
      /[\u{f0000}-\u{f007f}]/gu,
      (char) => spell(String.fromCharCode(char.codePointAt(0)! - PRIVATE_RANGE)),
    );
}

/** The word as one value, as in an assignment. */
export function valueOf(word: Word, shell: Shell): string {
  return unshielded(withHome(joined(word, shell), shell));
}

/** The arguments that a word becomes. On Windows each command expands its own wildcards. */
export function argumentsOf(word: Word, shell: Shell): string[] {
  if (word.length === 1 && word[0].kind === "text" && /^[^*?\]{~]+$/.test(word[0].text)) {
    return [word[0].text];
  }
  if (shell.dialect !== "posix") return [valueOf(word, shell)];
  return joined(word, shell).split(/[ \t\n]+/).filter(Boolean).flatMap(withBraces)
    .flatMap((field) => matchesOf(withHome(field, shell), shell));
}

/** What a pattern matches, for a command that expands it by itself. */
export function expandPattern(pattern: string, shell: Shell): string[] {
  if (shell.dialect === "posix") return withBraces(pattern).flatMap((each) => matchesOf(each, shell));
  const slashed = pattern.replaceAll("\\", "/").replace(/\*\.\*$/, "*");
  if (shell.dialect === "cmd") return matchesOf(slashed.replace(/[[\]]/g, shielded), shell);
  return matchesOf(withHome(slashed, shell), shell);
}

function joined(word: Word, shell: Shell): string {
  const text = word.map((piece) => {
    const value = piece.kind === "text"
      ? piece.text
      : piece.kind === "variable"
      ? variableValue(piece, shell)
      : outputOf(piece.steps, shell);
    return piece.isQuoted ? shielded(value) || EMPTY : value;
  }).join("");
  return text.length > MAX_WORD_LENGTH ? UNKNOWN : text;
}

function variableValue(
  { name, text, modifier, operand }: Piece & { kind: "variable" },
  shell: Shell,
): string {
  const key = variableKey(name, shell.dialect);
  const value = key === "PWD" || (key === "CD" && shell.dialect === "cmd")
    ? shell.cwd
    : shell.variables.get(key);
  if (value === undefined && SHELLS_OWN.test(key)) return UNKNOWN;
  if (!modifier) return value ?? (shell.dialect === "cmd" ? text : shell.unset);
  if (operand && value && /^[%#]$/.test(modifier)) return trimmed(value, modifier + valueOf(operand, shell));
  if (!operand || !/^:?[-=?+]$/.test(modifier) || !isKnown(value ?? shell.unset)) return UNKNOWN;
  const isSet = modifier.startsWith(":") ? Boolean(value) : value !== undefined;
  if (modifier.endsWith("+")) return isSet ? valueOf(operand, shell) : "";
  // With `?` the shell stops instead.
  return isSet ? value! : modifier.endsWith("?") ? UNKNOWN : withHome(valueOf(operand, shell), shell);
}

/** As `${f%.txt}` and `${f##*.}` cut a value. The pattern may be plain text, with a star at its inner end. */
function trimmed(value: string, modifier: string): string {
  const [, operator, starBefore, text, starAfter] = modifier.match(/^(%%?|##?)(\*?)([^*?[\\]+)(\*?)$/) ?? [];
  if (!text || !isKnown(value + text)) return UNKNOWN;
  const cutsEnd = operator[0] === "%";
  if (cutsEnd ? starBefore : starAfter) return UNKNOWN;
  // A doubled operator cuts as much as it can.
  const at = !starBefore && !starAfter
    ? cutsEnd ? value.length - text.length : 0
    : operator === "%" || operator === "##"
    ? value.lastIndexOf(text)
    : value.indexOf(text);
  if (at < 0 || !value.startsWith(text, at)) return value;
  return cutsEnd ? value.slice(0, at) : value.slice(at + text.length);
}

/** What nested commands print, for the few that only compute a path. */
function outputOf(steps: Step[], shell: Shell): string {
  if (steps.length !== 1 || steps[0].words.length === 0) return UNKNOWN;
  const [program, ...args] = steps[0].words.map((word) => valueOf(word, shell));
  if (/^(pwd|get-location)$/i.test(program)) return shell.cwd;
  if (!args.every(isKnown) || args.length === 0 || args[0].startsWith("-")) return UNKNOWN;
  if (program === "echo") return args.join(" ");
  if (program === "dirname") return dirname(args[0]);
  if (program === "basename") return basename(args[0], args[1]);
  if (/^join-path$/i.test(program)) return args.join("/");
  return (/^(realpath|resolve-path)$/i.test(program) && pathOf(args[0], shell)) || UNKNOWN;
}

function withHome(text: string, { dialect, home, variables }: Shell): string {
  if (dialect === "cmd" || !/^~([\\/]|$)/.test(text)) return text;
  return shielded(variables.get("HOME") ?? home) + text.slice(1);
}

function withBraces(text: string): string[] {
  const fields = [text];
  for (let at = 0; at < fields.length && fields.length < MAX_ALTERNATIVES && text.length < 4096;) {
    const [, before, choices, after] = fields[at].match(/^(.*?)\{([^{},]*,[^{}]*)\}(.*)$/s) ?? [];
    if (choices === undefined) at++;
    else fields.splice(at, 1, ...choices.split(",").map((choice) => before + choice + after));
  }
  return fields;
}

/** The paths that a glob matches, or the glob itself when there are none. */
function matchesOf(glob: string, shell: Shell): string[] {
  const firstWild = glob.length > 4096 ? -1 : glob.search(WILDCARD);
  if (firstWild < 0 || !isKnown(glob)) return [unshielded(glob)];
  const cut = glob.lastIndexOf("/", firstWild) + 1;
  const start = pathOf(unshielded(glob.slice(0, cut)) || ".", shell);
  if (!start) return [UNKNOWN];
  let paths = [start];
  const segments = glob.slice(cut).split("/").filter(Boolean);
  for (const [at, segment] of segments.entries()) {
    // In zsh, and in programs such as rimraf, `**` also stands for no folder or for several.
    if (segment === "**" && at < segments.length - 1) paths = withSubfolders(paths, shell);
    else if (!WILDCARD.test(segment)) paths = paths.map((path) => join(path, unshielded(segment)));
    else {
      const matches = globMatcher(unshielded(segment, escapeGlob));
      const showsHidden = segment.startsWith(".") || shell.dialect !== "posix";
      paths = paths.flatMap((folder) =>
        listed(folder, shell).filter(({ name }) => (showsHidden || !name.startsWith(".")) && matches(name))
          .map(({ name }) => join(folder, name))
      );
    }
  }
  const found = paths.map((path) => glob.endsWith("/") ? `${path}/` : path).filter((path) => lookAt(path));
  return found.length > 0 ? found : [unshielded(glob)];
}

function withSubfolders(tops: string[], shell: Shell): string[] {
  const folders = [...tops];
  for (const folder of folders) {
    for (const { name, isDirectory } of listed(folder, shell)) {
      if (isDirectory && !name.startsWith(".")) folders.push(join(folder, name));
    }
  }
  return folders;
}

function listed(folder: string, { listings }: Shell): Deno.DirEntry[] {
  if (!listings.has(folder) && listings.size < MAX_FOLDERS_GLOBBED) listings.set(folder, entriesOf(folder));
  return listings.get(folder) ?? [];
}
