import type { Rig } from "./rig.ts";

export async function timed<Value>(work: () => Promise<Value>): Promise<[ms: number, value: Value]> {
  const started = performance.now();
  const value = await work();
  return [performance.now() - started, value];
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Runs the sides in turns and returns each one's samples. The side that goes first rotates, so that neither
 * load nor order favours one. Further rounds come first, a tenth as many, and are thrown away: they warm
 * the page cache, V8's code cache and the JIT compiler.
 */
export async function interleave<Sample>(
  rig: Rig,
  usualRounds: number,
  sides: ((round: number) => Sample | Promise<Sample>)[],
): Promise<Sample[][]> {
  const rounds = rig.rounds ?? usualRounds;
  const warmUps = Math.ceil(rounds / 10);
  const samples = sides.map((): Sample[] => []);
  for (let round = 0; round < warmUps + rounds; round++) {
    for (const turn of sides.keys()) {
      const side = (round + turn) % sides.length;
      samples[side].push(await sides[side](round));
    }
  }
  return samples.map((taken) => taken.slice(warmUps));
}
