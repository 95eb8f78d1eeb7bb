// What of a command or a URL may be kept. Anything that could be content or a secret is left out.
import { shorten } from "#base/text/strings.ts";

const HIDDEN = "***";
const MAX_WORDS = 40;
const MAX_WORD_LENGTH = 1000;
/** The word after one of these is a secret. */
const SECRET_OPTION =
  /^-.*(pass|pwd|secret|token|key|auth|credential|cookie|header|data|body|user)|^-[uHdp]$|(password|secret|token|[_.-]key|apikey)$/i;
/** In a sentence, as in "with password=x". */
const NAMED_SECRET =
  /((?:pass(?:word|wd)?|pwd|secret|token|key)=|(?:password|密码)[:：] ?)(?:"[^"]*"|'[^']*'|\S+)/gi;
const KNOWN_TOKEN =
  /^(gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(live|test)_|xox.-|eyJ|ya29\.|(A[KS]IA|AIza|AKID|LTAI|npm_|hf_|dop_v1_|pypi-)[\w-]{12})/;
/** Letters of both cases with digits, or hexadecimal digits that are no git commit's 40. */
const RANDOM_TOKEN =
  /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)([\w+=]{24,}|[A-Za-z\d+/]{40}|[A-Za-z\d+/]{40,}=+)$|^(?!.{40}$)[\da-f]{32,}$/;
const PLAIN = /^[\p{L}\p{N}_@%+:,./\\~*^-]+$|^[\d&|<>;]{1,4}$/u;
/** Their arguments are text that is bound for a file. */
const TAKES_CONTENT =
  /(^|[\\/])(echo|printf|g?sed|[gmn]?awk|perl|(set|add)-content|out-file|new-item|ni|write-output)(\.exe)?$|<</i;

function isToken(word: string): boolean {
  return KNOWN_TOKEN.test(word) || RANDOM_TOKEN.test(word);
}

/** Webhooks and bots keep their token in the path. A long name made of words and short numbers is none. */
function isTokenInPath(segment: string): boolean {
  const isWordOrNumber = (part: string): boolean =>
    /^([A-Z]?[a-z]{0,19}([A-Z][a-z]{1,19}){0,6}|v?\d{1,4})$/.test(part);
  return isToken(segment) || /[\w-]{20}/.test(segment) && !segment.split(/[-_.]/).every(isWordOrNumber);
}

/** A URL without its credentials, tokens, query and fragment. `data:` and the like keep only their scheme. */
export function redactUrl(url: string): string {
  const opaque = url.match(/^\s*(data|javascript|mailto):/i);
  if (opaque) return `${opaque[1]}:${HIDDEN}`;
  const [scheme] = url.match(/^([\w+.-]+:\/\/)?/)!;
  const [host, ...path] = url.slice(scheme.length)
    .replace(/^[^/]*@/, "")
    // A password may hold a slash. After a port, as in "host:80/@scope", the same signs are a path.
    .replace(/^[^/:]*:.*[^/]@/s, `${HIDDEN}@`)
    .replace(/[?#;].*/s, "")
    .slice(0, MAX_WORD_LENGTH)
    .split("/");
  const isFile = scheme === "file://";
  const shown = path.map((segment) => !isFile && isTokenInPath(segment) ? HIDDEN : segment);
  return shorten(scheme + [host, ...shown].join("/"), 200);
}

/** A sentence without its tokens, its `secrets` and what its URLs must not keep. */
export function redactSentence(text: string, secrets: string[] = []): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
    .replace(/\b(?:[a-z][\w+.-]{1,20}:\/\/|data:|javascript:)\S+/gi, redactUrl)
    .replace(NAMED_SECRET, `$1${HIDDEN}`)
    .replace(
      /[\w+/-][\w+/=.-]{15,}/g,
      (word) => word.split("=").some(isToken) || isToken(word) ? HIDDEN : word,
    );
}

/** The program and its plain arguments. Scripts, messages, assigned values and `secrets` are hidden. */
export function redactCommand(command: string | unknown[], secrets: string[]): string {
  // A refused string was never split, and may not even be splittable.
  const all = typeof command === "string"
    ? command.slice(0, 10_000).match(/(?:"[^"]*"?|'[^']*'?|[^\s"'])+/g) ?? []
    : command.map(String);
  const words = all.slice(0, MAX_WORDS);
  const content = words.findIndex((word) => TAKES_CONTENT.test(word.replace(/["']/g, "")));
  const shown = (content < 0 ? words : words.slice(0, content + 1)).map((word, at) => {
    if (word.length > MAX_WORD_LENGTH || secrets.some((secret) => word.includes(secret))) return HIDDEN;
    if (at > 0 && SECRET_OPTION.test(words[at - 1]) && !words[at - 1].includes("=")) return HIDDEN;
    return redactWord(word, at === 0);
  });
  return shorten([...shown, ...shown.length < all.length ? [HIDDEN] : []].join(" "), 400);
}

function redactWord(word: string, isProgram: boolean): string {
  if (/^[\w+.-]+:\/\/\S+$/.test(word)) return redactUrl(word);
  // How database clients and curl take a password.
  if (/^-(p.|u.*:)/.test(word)) return word.slice(0, 2) + HIDDEN;
  const assigned = word.match(/^[\w.:/-]+=/);
  if (assigned) return assigned[0] + HIDDEN;
  const bare = isProgram ? word.replace(/["']/g, "") : word;
  const isPathWithSpaces = isProgram && /^([A-Za-z]:)?[\\/][\p{L}\p{N}_ ()./\\-]+$/u.test(bare);
  if (isPathWithSpaces) return bare;
  return PLAIN.test(bare) && !isToken(bare) && !/:.*[^/\\]@/.test(bare) ? bare : HIDDEN;
}
