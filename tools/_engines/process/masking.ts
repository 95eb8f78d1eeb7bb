// Hides the values of inherited secret variables in a program's output, before a reply, a log or a screen gets it.
// Nothing else is masked, as output is often a file's content, which a caller may write back.
import type { Environment } from "#base/files/places.ts";
import { MASK, secretValues } from "#base/secrets.ts";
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

export async function maskingSink(sink: Sink, env: Environment): Promise<MaskingSink> {
  const values = secretValues(env);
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
