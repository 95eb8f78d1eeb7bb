// Applies the one rule for secrets to addresses, headers and bodies, whose structure says what each value is called.
import { isSecretName, MASK, maskSecrets } from "#base/secrets.ts";

/** A shorter value would be found by chance in other text. */
const MIN_ECHO_LENGTH = 4;
const MAX_ECHO_LENGTH = 2000;
const PLAIN_WORD = /^[a-z]+$/;

const PARAMETER = /(?<=^|[?&#])([^\s=&?#"'<>]{1,200})=([^\s&#"'<>]+)/g;
const FORM_PART = /(; name="([^"\r\n]{1,200})"\r\n(?:.+\r\n){0,3}\r\n)([^]*?)(?=\r\n--|$)/g;
const XML_ELEMENT = /<([\w:.-]{1,100})>([^<]+)(?=<\/\1>)/g;
/** A property in the browser's preview of a logged object, which quotes neither names nor strings. */
const PREVIEWED_PROPERTY = /(?<=\{|, )([^\s:,{}"]{1,100}): (.+?)(?=, [^\s:,{}"]{1,100}: |\}(?:$|[ ,\]]))/gm;
const NO_VALUE = /^(?:undefined|null|true|false|Object|Array\(\d+\))$/;
const JSON_TOKEN = /"([^"\\\n]*(?:\\.[^"\\\n]*)*)("\s*:|"|$)|-?\d[\d.eE+-]*|[[\]{},]/gm;

/** How many times an address or JSON is looked for within another. */
const MAX_NESTING = 3;
const MAX_TYPED_SECRETS = 50;

/** What was typed into the fields for secrets, the latest last. A page may log, send or show it under any name. */
const typedSecrets = new Set<string>();

export function rememberTypedSecret(text: string): void {
  if (text.length < MIN_ECHO_LENGTH || text.length > MAX_ECHO_LENGTH) return;
  typedSecrets.delete(text);
  typedSecrets.add(text);
  if (typedSecrets.size > MAX_TYPED_SECRETS) typedSecrets.delete([...typedSecrets][0]);
}

/** A plain word, such as "admin", does not count: it is as likely to be the user's name. */
export function isTypedSecret(text: string): boolean {
  return typedSecrets.has(text) && !PLAIN_WORD.test(text);
}

/** Finds each typed secret as it is, and as JSON, an address and a form write it, but not within a longer word. */
function maskTyped(text: string): string {
  const forms = [...typedSecrets].filter(isTypedSecret).flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ "": secret }).toString().slice(1),
  ]).filter((form) => text.includes(form)).sort((a, b) => b.length - a.length);
  if (forms.length === 0) return text;
  const anyForm = forms.map((form) => RegExp.escape(form)).join("|");
  return text.replace(new RegExp(`(?<![a-zA-Z\\d])(?:${anyForm})(?![a-zA-Z\\d])`, "g"), MASK);
}

function decoded(text: string): string {
  return new URLSearchParams(`text=${text}`).get("text")!;
}

/** Masks the parts of one exchange. What it hid in one part it also hides in later ones, which may echo it. */
export class Masker {
  readonly #found = new Set<string>();

  /** With `isOff`, everything is left as it is. */
  constructor(private readonly isOff = false) {}

  url(url: string): string {
    return this.isOff ? url : maskSecrets(this.#parameters(url));
  }

  header(name: string, value: string): string {
    if (this.isOff) return value;
    // A cookie's name and attributes, and the scheme of an authorization, are what debugging needs.
    if (name === "cookie") return value.replace(/=[^;]*/g, `=${MASK}`);
    if (name === "set-cookie") return value.replace(/(?<=^[^=\n]*=)[^;\n]*/gm, MASK);
    if (!isSecretName(name)) return this.url(value);
    const [, scheme = "", secret] = value.match(
      name.endsWith("authorization") ? /^(\w+ )?([^]*)/ : /()([^]*)/,
    )!;
    return scheme + this.#hide(secret);
  }

  /** In a refusal, a sentence under a secret's name is what is wrong with it, as in `"password": "Too short"`. */
  body(text: string, { isRefusal = false } = {}): string {
    if (this.isOff) return text;
    const byName = this.#parameters(this.#json(text, isRefusal))
      .replace(FORM_PART, (whole, head, name, value) => isSecretName(name) ? head + this.#hide(value) : whole)
      .replace(
        XML_ELEMENT,
        (whole, name, value) => isSecretName(name) ? `<${name}>${this.#hide(value)}` : whole,
      );
    // A password such as "admin" must not hide the field or the path of that name.
    const echoes = [...this.#found].slice(0, 50).map((secret) =>
      PLAIN_WORD.test(secret) ? `(?<=")${secret}(?="(?!\\s*:))` : RegExp.escape(secret)
    );
    const rest = echoes.length > 0 ? byName.replace(new RegExp(echoes.join("|"), "g"), MASK) : byName;
    return maskSecrets(maskTyped(rest));
  }

  #hide(secret: string): string {
    if (secret.length >= MIN_ECHO_LENGTH && secret.length <= MAX_ECHO_LENGTH) this.#found.add(secret);
    return secret && MASK;
  }

  #parameters(text: string, depth = 0): string {
    return text.replace(PARAMETER, (whole, name: string, value: string) => {
      if (isSecretName(decoded(name))) return `${name}=${this.#hide(decoded(value))}`;
      if (typedSecrets.size > 0 && isTypedSecret(decoded(value))) return `${name}=${MASK}`;
      // A value may be an address or JSON in its turn, as that of `redirect` is.
      if (!/%3[AD]/i.test(value) || depth === MAX_NESTING) return whole;
      const inner = this.#parameters(this.#json(decoded(value), false, depth + 1), depth + 1);
      return inner === decoded(value) ? whole : `${name}=${encodeURIComponent(inner.toWellFormed())}`;
    });
  }

  /** Goes by tokens, so the text keeps its layout, and may be cut short or have JSON only in parts. */
  #json(text: string, keepsSentences: boolean, depth = 0): string {
    /** For each open bracket, whether it stands under a secret's name. */
    const open: boolean[] = [];
    let isSecret = false;
    return text.replace(JSON_TOKEN, (token, string?: string, ending?: string) => {
      if (ending?.endsWith(":")) isSecret = open.at(-1) || isSecretName(string!);
      else if (token === "{" || token === "[") open.push(isSecret);
      else if (token === "}" || token === "]" || token === ",") {
        if (token !== ",") open.pop();
        isSecret = open.at(-1) ?? false;
      } else if (isSecret && !(keepsSentences && /^\p{L}+ \p{L}|\p{sc=Han}/u.test(string ?? ""))) {
        return `"${this.#hide(string ?? token)}"`;
      } else if (string?.includes('\\":') && depth < MAX_NESTING) {
        // The string holds JSON in its turn.
        const inner = string.replace(/\\(["\\])/g, "$1");
        const masked = this.#json(inner, keepsSentences, depth + 1);
        if (masked !== inner) return `"${masked.replace(/["\\]/g, "\\$&")}${ending}`;
      }
      return token;
    });
  }
}

/** A console message or an error's text, which may hold a logged object, JSON or an address. */
export function maskLogged(text: string): string {
  const byName = maskTyped(text).replace(
    PREVIEWED_PROPERTY,
    (whole, name, value) => isSecretName(name) && !NO_VALUE.test(value) ? `${name}: ${MASK}` : whole,
  );
  return new Masker().body(byName, { isRefusal: true });
}

export function maskUrl(url: string): string {
  return /[=@]|eyJ/.test(url) ? new Masker().url(url) : url;
}
