import assert from "node:assert/strict";
import { join } from "node:path";
import type { BenchClient } from "../client.ts";
import { kept } from "../kept.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, median, timed } from "../sampling.ts";
import { usageOf } from "../usage.ts";

const LOG = "server.log";
const LOG_LINES = 10_000_000;
const LINES_PER_WRITE = 50_000;

/** Lines take 80 to 120 bytes, 100 on average, so none can be found by arithmetic. */
function logLines(first: number, count: number): string[] {
  return Array.from({ length: count }, (_, index) => {
    const line = first + index;
    return `2026-01-01T00:00:00Z INFO request ${line} served `.padEnd(79 + line * 7 % 41, "x");
  });
}

function writeLog(folder: string): void {
  for (let first = 1; first <= LOG_LINES; first += LINES_PER_WRITE) {
    Deno.writeTextFileSync(join(folder, LOG), `${logLines(first, LINES_PER_WRITE).join("\n")}\n`, {
      append: true,
    });
  }
}

async function readHundred(server: BenchClient, first: number): Promise<number> {
  const range = { path: LOG, start_line: first, end_line: first + 99 };
  const [ms, reply] = await timed(() => server.call("fs_read_text", range));
  assert.deepEqual(reply.match(/2026-01-01T.*/g), logLines(first, 100));
  return ms;
}

export async function log(rig: Rig): Promise<Measurement[]> {
  const folder = kept(rig.cache, "log-v1", writeLog);
  const [reads, counts] = await interleave<Record<string, number>>(rig, 7, [
    async () => {
      // A new server, so that nothing is remembered, loaded or compiled.
      await using server = await rig.serve(folder, "--no-rules");
      const first = await readHundred(server, LOG_LINES - 200);
      const later: number[] = [];
      for (const share of [0.93, 0.61, 0.87, 0.72, 0.99]) {
        later.push(await readHundred(server, Math.round(LOG_LINES * share)));
      }
      return { first, later: median(later), peakMb: usageOf(server.pid).peakMb };
    },
    () => {
      const { ms, stdout } = rig.run(["wc", "-l", LOG], folder);
      assert.equal(parseInt(stdout), LOG_LINES);
      return { ms };
    },
  ]);
  const firsts = reads.map(({ first }) => first);
  return [
    {
      work: "First read of 100 lines at the far end of a 1 GB log",
      unit: "ms",
      ours: firsts,
      beside: { name: "`wc -l`", samples: counts.map(({ ms }) => ms) },
      most: 2.5,
    },
    { work: "Its peak memory", unit: "MB", ours: reads.map(({ peakMb }) => peakMb), most: 150 },
    {
      work: "A later deep read of that log",
      unit: "ms",
      ours: reads.map(({ later }) => later),
      beside: { name: "the first read", samples: firsts },
      most: 0.05,
    },
  ];
}
