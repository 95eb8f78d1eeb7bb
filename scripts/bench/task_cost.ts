// What a task costs a model's user: the calls, and the bytes that pass through the model's context.
import { byteLength } from "#base/text/strings.ts";
import type { BenchClient } from "./client.ts";
import type { Measurement } from "./report.ts";

export interface TaskCost {
  calls: number;
  /** Each call's name and arguments, which the model writes, and the text of its reply, which it reads. */
  bytes: number;
}

export type CountedCall = (name: string, args?: object) => Promise<string>;

/** Runs a task's script and counts what it passes to `call`. Set-up and checks use the client itself. */
export async function costOf(
  client: BenchClient,
  script: (call: CountedCall) => Promise<void>,
): Promise<TaskCost> {
  const cost = { calls: 0, bytes: 0 };
  await script(async (name, args = {}) => {
    const reply = await client.call(name, args);
    cost.calls++;
    cost.bytes += byteLength(name + JSON.stringify(args) + reply);
    return reply;
  });
  return cost;
}

/** For the calls and then the bytes: one line against the target, and one beside each peer, by its label. */
export function costLines(
  work: string,
  ours: TaskCost,
  target: TaskCost,
  peers: Record<string, TaskCost> = {},
): Measurement[] {
  return (["calls", "bytes"] as const).flatMap((unit) => {
    const line = { work, unit, ours: [ours[unit]] };
    return [
      { ...line, most: target[unit] },
      ...Object.entries(peers).map(([name, cost]) => ({ ...line, beside: { name, samples: [cost[unit]] } })),
    ];
  });
}
