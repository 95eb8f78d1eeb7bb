// The one rule for what is a secret. Replies, logs, the history and the browser's network view all use it.
// It is never applied to the content of a file that a tool reads or writes.
import type { Environment } from "./files/places.ts";

/** What stands in the place of a secret. */
export const MASK = "***";

const SECRET_WORD =
  /(?:token|secret|password|passwd|passphrase|apikey|credentials?|密码|口令|密钥)$|^(?:pass|pwd|pat|auth|authorization|cookies?|jwt|bearer|signature|sig|otp|csrf|xsrf|cvv|cvc|sid|\w*sess(?:ion)?id)$/;
/** Every secret name holds one of these. It spares most names the full test. */
const NAME_HINT = /token|sec|pa[st]|pwd|key|cred|auth|cookie|jwt|bearer|si[dg]|sess|otp|srf|cv[vc]|[密口]/i;
/** A name that ends in one of these tells of a secret and holds none, as TOKEN_FILE and token_type do. */
const DESCRIBING_WORD =
  /^(?:file|path|dir|home|sock|url|uri|host|port|endpoint|type|kind|name|user|username|id|count|length|size|limit|ttl|in|at|expiry|timeout|mode|method|provider|helper|store|enabled|required|stdin|policy|version)$/;
/** With one of these before it, "key" is a term of databases, caches or keyboards. */
const ORDINARY_KEY =
  /^(?:public|pub|primary|foreign|sort|partition|cache|row|object|idempotency|socket|project|meta|ctrl|alt|shift|hot)$/;

/** Whether a variable, a header, a query key or a field of this name holds a secret. */
export function isSecretName(name: string): boolean {
  if (!NAME_HINT.test(name)) return false;
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase().match(/\p{L}+/gu) ?? [];
  const last = words.at(-1) ?? "";
  if (last === "session" || last === "id" && words.at(-2) === "session") {
    return !/^(xdg|desktop|i?term|wt)$/.test(words[0]!);
  }
  if (last === "key") return words.length > 1 && !ORDINARY_KEY.test(words.at(-2)!);
  if (DESCRIBING_WORD.test(last) || words[0] === "access" && words[1] === "control") return false;
  return words.some((word) => SECRET_WORD.test(word));
}

/** A shorter value, such as "1", would hide every word that happens to hold it. */
const MIN_VALUE_LENGTH = 6;
/** Longer than the names of types with a digit, such as Uint8Array. */
const MIN_TOKEN_LENGTH = 16;
/** Paths, switches and the passwords of tutorials. To mask "postgres" would garble a log and protect nothing. */
const NO_SECRET =
  /^(?:~?\/[\w.-]+\/[\w./ -]*$|[a-z]:\\|(?:postgres|password|secret|example|changeme|default|enabled|disabled|required)$)/i;

/** The values of the environment's secret variables, line by line, the longest first. */
export function secretValues(env: Environment): string[] {
  const values = Object.entries(env).flatMap(([name, value]) =>
    value && name !== "PWD" && !/SESSION(_ID)?$/.test(name) && isSecretName(name) ? value.split(/\r?\n/) : []
  );
  return [...new Set(values)].filter((value) => value.length >= MIN_VALUE_LENGTH && !NO_SECRET.test(value))
    .sort((one, other) => other.length - one.length);
}

/** Tokens that their issuers give a prefix. */
const KNOWN_TOKEN =
  /\b(?:(?:gh[pousr]_|github_pat_|glpat-|[sr]k_(?:live|test)_|xox[a-z]-|ya29\.|AIza|dop_v1_|pypi-Ag)[\w-]{16,}|(?<!-)sk-(?=[\w-]{0,60}\d)[\w-]{20,}|(?:A[KS]IA|AKID|LTAI)[A-Za-z\d]{12,}|(?:npm|hf)_[A-Za-z\d]{30,}|(?<!-)eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]*)/g;
const URL_PASSWORD = /(:\/\/[^\s/:@"']{0,200}:)(?![$%{<])[^\s/"']{1,500}(?=@)/g;
const AUTHORIZATION =
  /(\b(?:Bearer|[Aa]uthorization: (?:Basic|[Tt]oken)) )(?=[\w.~+/-]{0,100}[\d=])[\w.~+/=-]{8,}/g;
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)((?:\r?\n[A-Za-z\d+/=]{1,100}(?=\r?\n|$))+)/g;
const SPOKEN_PASSWORD = /(\b[Pp]assword(?::| is) ?|(?:密码|口令|密钥)[:：是为] ?)(?=[!-~]{0,60}\d)[!-~]{4,}/g;
/** `NAME=value`, `Name: value` and `"name": "value"`. It starts at the sign, which is much faster than to try each word. */
const ASSIGNMENT =
  /(?:=|: |": ?(?="))(?<=([?&]?)([\w-]{2,64})(?:=|: |": ?))("[^"\n]{1,2000}"|'[^'\n]{1,2000}'|[^\s"'&;,=()[\]{}<>]{1,2000}=*(?![^\s"'&;,)\]}]))/g;

/**
 * Free text, such as a prompt, a command line or output, without its secrets: the values of `env`'s secret
 * variables, well-known tokens, passwords in URLs, and what is assigned to a secret's name. The text keeps its
 * lines, so a stream may be masked in pieces that end at line ends.
 */
export function maskSecrets(text: string, env: Environment = {}): string {
  return secretValues(env).reduce((rest, value) => rest.replaceAll(value, MASK), text)
    .replace(KNOWN_TOKEN, MASK)
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(AUTHORIZATION, `$1${MASK}`)
    .replace(PRIVATE_KEY, (_, begin: string, lines: string) => begin + lines.replace(/\S+/g, MASK))
    .replace(SPOKEN_PASSWORD, `$1${MASK}`)
    .replace(ASSIGNMENT, maskAssignment);
}

/** Output often quotes source code, where `token=token` must stay as it is. */
function maskAssignment(whole: string, querySign: string, name: string, written: string): string {
  const quote = /^["']/.test(written) ? written[0] : "";
  const value = quote ? written.slice(1, -1) : written;
  const isSecret = name !== "PWD" && isSecretName(name) &&
    looksLikeValue(
      value,
      querySign !== "" || name.startsWith("-") || name === name.toUpperCase(),
      whole[0] === ":",
    );
  if (!isSecret && !quote) return whole;
  // Quotes may hold assignments of their own, as in "url": "/login?token=x".
  const masked = isSecret ? MASK : value.replace(ASSIGNMENT, maskAssignment);
  return whole.slice(0, -written.length) + quote + masked + quote;
}

/** `isSetting` is true for a query key, an option or a variable. After a colon, source code has its types. */
function looksLikeValue(value: string, isSetting: boolean, followsColon: boolean): boolean {
  if (/^[$%<{]|^(\d{1,3}|true|false|null|none)$/i.test(value) || NO_SECRET.test(value)) return false;
  if (isSetting && !followsColon) return true;
  return /\d/.test(value) &&
    value.length >= (followsColon && !isSetting ? MIN_TOKEN_LENGTH : MIN_VALUE_LENGTH);
}
