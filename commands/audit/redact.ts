// What of a command or a URL may be kept. Anything that could be content or a secret is left out.
import { shorten } from "../../policy/_base/text.ts";

const HIDDEN = "***";
const MAX_WORDS = 40;
const SECRET_OPTION =
  /^-.*(pass|pwd|secret|token|key|auth|credential|cookie|header|data|body|user)|^-[uHd]$/i;
const TOKEN =
  /^(gh[pousr]_|github_pat_|glpat-|sk-|xox.-|AKIA|eyJ)|^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+=]{24,}$/;
const PLAIN = /^[\p{L}\p{N}_@%+:,./\\~*^-]+$|^[\d&|<>;]{1,4}$/u;
/** Their arguments are text that is bound for a file. */
const TAKES_CONTENT =
  /(^|[\\/])(echo|printf|g?sed|[gmn]?awk|perl|(set|add)-content|out-file|new-item|ni|write-output)(\.exe)?$|<</i;

/** A URL without its credentials, query and fragment. `data:` and the like keep only their scheme. */
export function redactUrl(url: string): string {
  const opaque = url.match(/^\s*(data|javascript|mailto):/i);
  if (opaque) return `${opaque[1]}:${HIDDEN}`;
  return shorten(url.replace(/^([\w+.-]+:\/\/)?[^/]*@/, "$1").replace(/[?#;].*/s, ""), 200);
}

export function redactUrlsIn(text: string): string {
  return text.replace(/\b(?:[a-z][\w+.-]{1,20}:\/\/|data:|javascript:)\S+/gi, redactUrl);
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
    if (secrets.some((secret) => word.includes(secret))) return HIDDEN;
    if (at > 0 && SECRET_OPTION.test(words[at - 1]) && !words[at - 1].includes("=")) return HIDDEN;
    return redactWord(word, at === 0);
  });
  return shorten([...shown, ...shown.length < all.length ? [HIDDEN] : []].join(" "), 400);
}

function redactWord(word: string, isProgram: boolean): string {
  if (/^[\w+.-]+:\/\/\S+$/.test(word)) return redactUrl(word);
  // How database clients take a password.
  if (/^-p./.test(word)) return `-p${HIDDEN}`;
  const assigned = word.match(/^[\w.:/-]+=/);
  if (assigned) return assigned[0] + HIDDEN;
  const bare = isProgram ? word.replace(/["']/g, "") : word;
  const isPathWithSpaces = isProgram && /^([A-Za-z]:)?[\\/][\p{L}\p{N}_ ()./\\-]+$/u.test(bare);
  if (isPathWithSpaces) return bare;
  return PLAIN.test(bare) && !TOKEN.test(bare) && !/:[^/]*@/.test(bare) ? bare : HIDDEN;
}
