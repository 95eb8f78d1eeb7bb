// What of a command, a URL or a sentence may be stored, in the audit log and in the history's labels.
// No list of secret options is ever complete, so a command keeps only the words that are known to be harmless.
import type { Environment } from "#base/files/places.ts";
import { isSecretName, MASK, maskSecrets } from "#base/secrets.ts";
import { shorten } from "#base/text/strings.ts";

const MAX_WORDS = 40;
const MAX_WORD_LENGTH = 1000;

const wordsOf = (text: string): Set<string> => new Set(text.split(/\s+/));

/** Their arguments are paths and revisions. */
const PLAIN_PROGRAMS = wordsOf(`rm rmdir mv cp ln mkdir touch chmod chown ls cat head tail wc find diff cd tar
  truncate tee sleep kill del rd move copy dir remove-item move-item copy-item git tsc eslint prettier ruff black
  mypy gofmt rustfmt gcc g++ cc clang javac`);
/** Their arguments are targets and packages, up to the first option: a project can add options of its own. */
const TASK_RUNNERS = wordsOf("npm pip pip3 cargo go make ninja mvn gradle gradlew jest vitest pytest");
/** From one of these on, even such a program takes values of any kind, or hands them to another program. */
const TAKES_ANY_VALUE = wordsOf("config login set run exec dlx start -exec -c -m --message");
/** They start the command that follows them. */
const WRAPPERS = wordsOf("sudo env time nohup nice xargs npx bunx uvx");
/** Subcommands and script names that are harmless after any program. */
const COMMON_WORDS = wordsOf(`add all apply auth bench build check clean clone compose config configure create
  delete deploy describe destroy dev diff down eval exec fetch fix fmt format generate get help info init inspect
  install lint list log login logout logs migrate new plan pr prune ps publish pull push release remove reset
  restart restore rm run secret serve set show start status stop sync test typecheck uninstall up update upgrade
  version watch pip pytest unittest venv . ..`);

const OPERATOR = /^(?:&&?|\|\|?|;)$/;
const REDIRECTION = /^[\d&]?(?:>>?|<)(?:&\d)?$/;
const PLAIN_WORD = /^[\p{L}\p{N}_@%+:,./\\~*^-]+$/u;
const PROGRAM_PATH = /^([A-Za-z]:)?[\\/][\p{L}\p{N}_@ ()./\\-]+$/u;
const SOURCE_FILE =
  /^[\p{L}\p{N}_./\\-]+\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|c|h|cpp|sh|ps1|bat|sql|json|ya?ml|toml|xml|md|txt|csv|html|css)$/u;
/** Letters of both cases with digits, or hexadecimal digits that are no git commit's 40. */
const RANDOM_TOKEN =
  /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)([\w+=]{24,}|[A-Za-z\d+/]{40}|[A-Za-z\d+/]{40,}=+)$|^(?!.{40}$)[\da-f]{32,}$/;

/** The programs, the names of their options, and such other words as are known to be harmless. The rest is `***`. */
export function harmlessCommand(command: string | unknown[], env: Environment = {}): string {
  // A refused string was never split, and may not even be splittable.
  const all = typeof command === "string"
    ? command.slice(0, 10_000).match(/(?:"[^"]*"?|'[^']*'?|\\.|[^\s"';])+|[;\n]/gs) ?? []
    : command.map(String);
  const kept: string[] = [];
  let [expectsProgram, isPlain, name] = [true, false, ""];
  for (const [at, word] of all.entries()) {
    // What follows may be the text of a here-document or a comment.
    if (at === MAX_WORDS || word === "\n" || word.startsWith("#") || word.includes("<<")) {
      kept.push(MASK);
      break;
    }
    const before = all[at - 1] ?? "";
    if (OPERATOR.test(word) || REDIRECTION.test(word)) {
      kept.push(word);
      expectsProgram ||= typeof command === "string" && OPERATOR.test(word);
    } else if (word.length > MAX_WORD_LENGTH || RANDOM_TOKEN.test(word)) kept.push(MASK);
    else if (expectsProgram && !/^\w+=/.test(word)) {
      const program = word.replace(/["']/g, "");
      name = program.replace(/^.*[\\/]|\.(exe|cmd|bat)$/gi, "").toLowerCase();
      kept.push(isPlainWord(program) || PROGRAM_PATH.test(program) ? program : MASK);
      [expectsProgram, isPlain] = [
        WRAPPERS.has(name) && !all[at + 1]?.startsWith("-"),
        PLAIN_PROGRAMS.has(name) || TASK_RUNNERS.has(name),
      ];
    } else {
      if (word.startsWith("-") && TASK_RUNNERS.has(name)) isPlain = false;
      const followsSecretOption = /^-[^=]*$/.test(before) && isSecretName(before);
      kept.push(followsSecretOption ? MASK : harmlessArgument(word, isPlain || REDIRECTION.test(before)));
      // The word after "run" names a script.
      if (before === "run" || word !== "run" && TAKES_ANY_VALUE.has(word)) isPlain = false;
    }
  }
  return shorten(maskSecrets(kept.join(" "), env).replace(/(?<= )\*{3}(?: \*{3})+/g, MASK), 400);
}

function isPlainWord(word: string): boolean {
  return PLAIN_WORD.test(word) && !/:.*[^/\\]@/.test(word);
}

/** `isPlain` says that the program takes no secret here. */
function harmlessArgument(word: string, isPlain: boolean): string {
  if (/^[\w+.-]+:\/\/\S+$/.test(word)) return harmlessUrl(word);
  const assigned = word.match(/^[\w.-]+=(?=[^=])/);
  if (assigned) return assigned[0] + MASK;
  if (/^--[a-z-]*$|^-\w$/.test(word) || COMMON_WORDS.has(word) || SOURCE_FILE.test(word)) return word;
  const bare = word.replace(/^(["'])(.*)\1$/, "$2");
  if (isPlain && isPlainWord(bare)) return bare;
  // A value may be joined to its option, as in -pPASSWORD.
  return /^-[a-z]/i.test(word) ? word.slice(0, 2) + MASK : MASK;
}

/** Webhooks and bots keep their token in the path. A long name made of words and short numbers is none. */
function isTokenInPath(segment: string): boolean {
  const isWordOrNumber = (part: string): boolean =>
    /^([A-Z]?[a-z]{0,19}([A-Z][a-z]{1,19}){0,6}|v?\d{1,4})$/.test(part);
  return /[\w-]{20}/.test(segment) && !segment.split(/[-_.]/).every(isWordOrNumber);
}

/** A URL without its credentials, tokens, query and fragment. `data:` and the like keep only their scheme. */
export function harmlessUrl(url: string): string {
  const opaque = url.match(/^\s*(data|javascript|mailto):/i);
  if (opaque) return `${opaque[1]}:${MASK}`;
  const [scheme] = url.match(/^([\w+.-]+:\/\/)?/)!;
  const [host, ...path] = url.slice(scheme.length)
    .replace(/^[^/]*@/, "")
    // A password may hold a slash. After a port, as in "host:80/@scope", the same signs are a path.
    .replace(/^[^/:]*:.*[^/]@/s, `${MASK}@`)
    .replace(/[?#;].*/s, "")
    .slice(0, MAX_WORD_LENGTH)
    .split("/");
  const isFile = scheme === "file://";
  const shown = path.map((segment) => !isFile && isTokenInPath(segment) ? MASK : segment);
  return shorten(scheme + [host, ...shown].join("/"), 200);
}

/** A sentence, such as a call's reason, without its secrets, its random words and what its URLs must not keep. */
export function harmlessSentence(text: string, env: Environment = {}): string {
  return maskSecrets(text.replace(/\b(?:[a-z][\w+.-]{1,20}:\/\/|data:|javascript:)\S+/gi, harmlessUrl), env)
    .replace(
      /([\w-]{2,64})=("[^"]*"|'[^']*'|\S+)/g,
      (whole, name) => isSecretName(name) ? `${name}=${MASK}` : whole,
    )
    .replace(/[\w+/-]{16,}=*/g, (word) => RANDOM_TOKEN.test(word) ? MASK : word);
}
