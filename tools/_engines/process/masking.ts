// Hides the secrets that inherited variables hold in a program's output, before a reply, a log or a screen gets it.
// Nothing else is masked, as output is often a file's content, which a caller may write back.
import type { Environment } from "#base/files/places.ts";
import { MASK, maskSecrets, secretValues } from "#base/secrets.ts";
import { utf8 } from "#base/text/strings.ts";
import type { Sink } from "./child.ts";
import type { Channel } from "../../tool.ts";

/**
 * A chunk that ends in this much of a secret's start waits for the next one. A shorter start is passed on, as a
 * prompt that happens to end in a secret's first letter must be seen at once.
 */
const HELD_FROM = 4;

export interface MaskingSink {
  sink: Sink;
  /** Passes on the last bytes, once the output has ended. */
  flush(): Promise<void>;
}

/** The parts of a value that the masking rule hides, such as the password in a DATABASE_URL. */
function hiddenPartsOf(value: string): string[] {
  const masked = maskSecrets(value);
  if (masked === value) return [];
  const shown = masked.split(MASK);
  const parts: string[] = [];
  let at = shown[0].length;
  for (const next of shown.slice(1)) {
    const end = next === "" ? value.length : value.indexOf(next, at + 1);
    if (end < 0) break;
    parts.push(value.slice(at, end));
    at = end + next.length;
  }
  // A password that is also the name of its user or database is no secret, and to mask it would garble a log.
  return parts.filter((part) => !masked.includes(part));
}

/** The longest comes first. */
function inheritedSecrets(env: Environment): string[] {
  const parts = Object.values(env).flatMap((value) => value ? hiddenPartsOf(value) : []);
  return secretValues({ ...env, SECRET: [env.SECRET ?? "", ...parts].join("\n") });
}

export async function maskingSink(sink: Sink, env: Environment): Promise<MaskingSink> {
  const values = inheritedSecrets(env);
  if (values.length === 0) return { sink, flush: () => Promise.resolve() };
  const { Buffer } = await import("node:buffer");
  // One character for each byte, so that output in any encoding, or in none, passes unchanged.
  const asText = (bytes: Uint8Array): string =>
    Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const pass = (channel: Channel, text: string) =>
    text === "" ? undefined : sink(channel, Buffer.from(text, "latin1"));
  const secrets = values.map((value) => asText(utf8(value)));
  const streams = { stdout: new MaskedStream(secrets), stderr: new MaskedStream(secrets) };
  return {
    sink: (channel, chunk) => pass(channel, streams[channel].next(asText(chunk))),
    async flush() {
      for (const channel of ["stdout", "stderr"] as const) {
        await pass(channel, streams[channel].next("", true));
      }
    },
  };
}

class MaskedStream {
  readonly #pattern: RegExp;
  /** The end of the stream so far, if a secret starts that way, and how much of it has been passed on. */
  #open = "";
  #passed = 0;

  /** The longest secret comes first. */
  constructor(private readonly secrets: string[]) {
    this.#pattern = new RegExp(secrets.map(RegExp.escape).join("|"), "g");
  }

  next(chunk: string, isLast = false): string {
    const text = this.#open + chunk;
    const openFrom = isLast ? text.length : this.#startOfOpenEnd(text);
    let [masked, at, maskedTo] = ["", this.#passed, 0];
    for (const { index, 0: secret } of text.matchAll(this.#pattern)) {
      if (index >= openFrom) break;
      masked += text.slice(at, index) + MASK;
      at = maskedTo = index + secret.length;
    }
    const from = Math.max(openFrom, maskedTo);
    const end = text.length - from >= HELD_FROM ? Math.max(from, at) : text.length;
    [this.#open, this.#passed] = [text.slice(from), end - from];
    return masked + text.slice(at, end);
  }

  #startOfOpenEnd(text: string): number {
    for (let at = Math.max(0, text.length - this.secrets[0].length + 1); at < text.length; at++) {
      const rest = text.slice(at);
      if (this.secrets.some((secret) => secret.length > rest.length && secret.startsWith(rest))) return at;
    }
    return text.length;
  }
}
