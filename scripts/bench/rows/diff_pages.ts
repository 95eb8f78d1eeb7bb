// A running server works a large diff out once, and gives its later pages from that.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, median, timed } from "../sampling.ts";

/** Each takes 100 bytes and is in the diff twice, as removed and as added. */
const LINES = 150_000;
const LATER_PAGES = 20;

function table(word: string): string {
  return Array.from({ length: LINES }, (_, line) => `${`${line},${word},`.padEnd(99, "x")}\n`).join("");
}

export async function diffPages(rig: Rig): Promise<Measurement[]> {
  const folder = rig.folder({ "orders.csv": table("open") });
  rig.run([...rig.program, "fs-checkpoint", "before"], folder);
  Deno.writeTextFileSync(join(folder, "orders.csv"), table("paid"));
  // This stores the new version, which would otherwise add to the first page's time and flatter the ratio.
  rig.run([...rig.program, "fs-checkpoint", "after"], folder);
  const [samples] = await interleave(rig, 3, [async () => {
    await using server = await rig.serve(folder, "--no-rules", "--format", "json");
    const times: number[] = [];
    let [patch, cursor] = ["", undefined as string | undefined];
    while (times.length <= LATER_PAGES) {
      const [ms, reply] = await timed(() => server.call("fs_diff", { since: "before", cursor }));
      const page = JSON.parse(reply);
      times.push(ms);
      [patch, cursor] = [patch + page.diff, page.next_cursor];
    }
    const shown = [...patch.matchAll(/^-(\d+),open,/gm)].map(([, line]) => Number(line));
    assert.ok(
      shown.length > times.length && shown.every((line, at) => line === at),
      "The pages do not join.",
    );
    return { first: times[0], later: median(times.slice(1)) };
  }]);
  return [{
    work: "A later page of a 30 MB diff",
    unit: "ms",
    ours: samples.map(({ later }) => later),
    beside: { name: "its first page", samples: samples.map(({ first }) => first) },
    most: 0.1,
  }];
}
