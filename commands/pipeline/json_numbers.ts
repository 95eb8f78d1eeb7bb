// A model that means the text "1.10" may send the number 1.10, which JSON.parse turns into 1.1.
import { isTable } from "#base/values/table.ts";

/** A JSON number that JavaScript would write in another way. `coerce` takes whichever of the two a field needs. */
export class SpelledNumber {
  constructor(readonly value: number, readonly spelling: string) {}

  toJSON(): number {
    return this.value;
  }
}

/** Only a fraction, an exponent, a minus zero or a long integer has a second spelling. */
const MAY_BE_SPELLED = /[:,[]\s*(-?\d+[.eE]|-0|-?\d{16})/;

/** Undefined if the text holds no `SpelledNumber`, so that `JSON.parse` says it all. */
export function parseWithSpellings(json: string): unknown {
  if (!MAY_BE_SPELLED.test(json)) return undefined;
  return JSON.parse(
    json,
    (_, value, context?: { source?: string }) =>
      typeof value === "number" && context!.source !== String(value)
        ? new SpelledNumber(value, context!.source!)
        : value,
  );
}

/** The value as `JSON.parse` would have given it. */
export function withPlainNumbers(value: unknown): unknown {
  if (value instanceof SpelledNumber) return value.value;
  if (Array.isArray(value)) return value.map(withPlainNumbers);
  if (!isTable(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withPlainNumbers(each)]));
}

/** The text of a JSON file that holds this value, with its numbers as they were spelled. */
export function asJsonFile(value: unknown): string {
  const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };
  return JSON.stringify(value, function (key, each) {
    return this[key] instanceof SpelledNumber ? rawJSON(this[key].spelling) : each;
  }, 2) + "\n";
}

/** Puts the spellings into the arguments of the tool calls in a parsed line. The protocol's own numbers stay plain. */
export function restoreSpellings(message: unknown, line: string): void {
  type Call = { params?: { arguments?: unknown } } | null;
  const spelled = [parseWithSpellings(line)].flat() as Call[];
  if (spelled[0] === undefined) return;
  ([message].flat() as Call[]).forEach((call, index) => {
    if (isTable(call?.params?.arguments)) call.params.arguments = spelled[index]!.params!.arguments;
  });
}
