// Whether a script provably changes no file. A program that is not listed here, or any doubt, means that it may.
import { parseScript, type Script } from "../../../policy/commands/script_reader.ts";
import { everyStep, type Step, textOf, writesFile } from "../../../policy/commands/steps.ts";
import { wrappedCommands } from "../../../policy/commands/wrappers.ts";

type Test = (args: string[]) => boolean;

const namesIn = (text: string): Set<string> => new Set(text.split(/\s+/));
const without = (options: RegExp): Test => (args) => !args.some((word) => options.test(word));
const operandsOf = (args: string[]): string[] => args.filter((word) => !word.startsWith("-"));

/** No argument makes these write. */
const ALWAYS = namesIn(
  `: [ [[ basename cat cd cmp column comm cut df diff dirname du echo egrep exit false fgrep fold for grep head id
  jq ls md5sum nl nproc od paste popd printenv printf ps pushd pwd readlink realpath rev seq sha1sum sha256sum
  shasum sleep stat strings tac tail test tr true type uname wc whereis which whoami`,
);
const ALWAYS_ON_WINDOWS = namesIn(
  `dir findstr format-list format-table gc gci get-childitem get-command get-content get-date get-item get-location
  measure-object out-null out-string resolve-path select select-object select-string set-location sls sort-object
  test-path write-host write-output`,
);
const GIT_READS = namesIn(
  `blame cat-file check-ignore count-objects describe diff diff-tree for-each-ref grep log ls-files ls-tree
  merge-base name-rev rev-list rev-parse shortlog show show-ref status version`,
);
/** With other arguments these change something. */
const GIT_LISTINGS =
  /^((branch|tag|remote)( (-[alrv]+|--all|--list|--show-current))*|(stash|worktree) list|reflog( -\d+)?|config (--get \S+|--list|-l))$/;
const SED_ADDRESS = String.raw`(\d+|\$|/[^/\\]*/)`;
const SED_PRINTS = new RegExp(`^((${SED_ADDRESS}(,(${SED_ADDRESS}|\\+\\d+))?)?[pq=](; *|$))+$`);

const DEPENDING_ON_ARGUMENTS = new Map<string, Test>(Object.entries({
  awk: (args) => without(/^-[^Fv]|[>|@]|system/)(args),
  command: ([option]) => /^-[vV]$/.test(option),
  date: (args) => args.every((word) => /^(\+|-u$)/.test(word)),
  fd: without(/^(-[a-zA-Z]*[xX]|--exec)/),
  file: without(/^(-[a-zA-Z]*C|--comp)/),
  find: without(/^-(delete|exec|ok|fprint|fls)/),
  git: gitOnlyReads,
  rg: without(/^--(pre|hostname-bin)\b/),
  sed: (args) => without(/^-(?![nEr]+$)/)(args) && SED_PRINTS.test(operandsOf(args)[0] ?? ""),
  sort: without(/^(-[a-zA-Z]*o|--o|--co|\/o)/i),
  tree: without(/^-[a-zA-Z]*[oR]/),
  uniq: (args) => args.every((word) => /^--?\w/.test(word)),
  // The words that it adds could be options.
  xargs: (args) => wrappedCommands(["xargs", ...args]).every(([program]) => ALWAYS.has(program)),
}));

const HARMLESS_VARIABLE = /^(LC_\w+|LANG|TZ|NO_COLOR|COLUMNS)$/;

export function onlyReads(script: Script): boolean {
  const { steps, isUnderstood } = parseScript(script);
  return isUnderstood && everyStep(steps).every((step) => stepOnlyReads(step, script.dialect !== "posix"));
}

function stepOnlyReads({ assignments, words, redirections }: Step, isWindows: boolean): boolean {
  if (redirections.some(writesFile) || assignments.some(({ name }) => !HARMLESS_VARIABLE.test(name))) {
    return false;
  }
  if (words.length === 0) return true;
  const [program, ...args] = words.map(textOf);
  const name = isWindows ? program.toLowerCase() : program.replace(/^(\/usr)?\/bin\//, "");
  // In cmd, `for` runs quoted text. In PowerShell, brackets may call a method.
  if (isWindows && (name === "for" || words.flat().some(({ kind }) => kind === "commands"))) return false;
  if (ALWAYS.has(name) || (isWindows && ALWAYS_ON_WINDOWS.has(name))) return true;
  const isSpelledOut = words.every((word) => word.every(({ kind }) => kind === "text"));
  return isSpelledOut && (DEPENDING_ON_ARGUMENTS.get(name)?.(args) ?? false);
}

function gitOnlyReads(args: string[]): boolean {
  let at = 0;
  while (/^(-C|--no-pager|-P|--no-optional-locks)$/.test(args[at])) at += args[at] === "-C" ? 2 : 1;
  const words = args.slice(at);
  return GIT_LISTINGS.test(words.join(" ")) ||
    (GIT_READS.has(words[0]) && without(/^(--out|--ext|--open|-[a-zA-Z]*O)/)(words));
}
