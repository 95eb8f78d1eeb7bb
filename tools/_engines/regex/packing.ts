// Matches travel from a worker as one string and one array. A million objects would stop the receiver for seconds.
import { Pacer } from "#base/async/waiting.ts";
import type { Splice } from "../text/mod.ts";

export interface PackedMatches {
  /** How many each text has. */
  counts: number[];
  /** For each match its start, its end, and the length of its part of `replacements`. */
  numbers: Uint32Array;
  replacements: string;
}

export function pack(found: Splice[][]): PackedMatches {
  const all = found.flat();
  const numbers = new Uint32Array(3 * all.length);
  all.forEach(({ start, end, text }, index) => numbers.set([start, end, text.length], 3 * index));
  return {
    counts: found.map(({ length }) => length),
    numbers,
    replacements: all.map(({ text }) => text).join(""),
  };
}

export async function unpack(
  { counts, numbers, replacements }: PackedMatches,
  signal: AbortSignal,
): Promise<Splice[][]> {
  const pacer = new Pacer(signal);
  const found: Splice[][] = [];
  let [next, offset] = [0, 0];
  for (const count of counts) {
    const splices: Splice[] = [];
    while (splices.length < count) {
      const [start, end, length] = numbers.subarray(next, next += 3);
      splices.push({ start, end, text: replacements.slice(offset, offset += length) });
      if (pacer.isOver) await pacer.pass();
    }
    found.push(splices);
  }
  return found;
}
