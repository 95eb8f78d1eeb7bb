// The same work at its usual size and at ten times that.
import assert from "node:assert/strict";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, timed } from "../sampling.ts";
import { assertAllHits, NEEDLE, RenameTree, SEARCHED_FILES, searchTree, sourceText } from "../trees.ts";
import { runWithPeak, usageOf } from "../usage.ts";

/** Ten times the time, and a fifth more for noise. */
const LINEAR = 12;
const FLAT = 1.5;

interface Sample {
  ms: number;
  peakMb: number;
}

async function tenfold(
  rig: Rig,
  work: string,
  usualCount: number,
  sideFor: (count: number) => () => Sample | Promise<Sample>,
): Promise<[time: Measurement, memory: Measurement]> {
  const [usual, large] = await interleave(rig, 3, [sideFor(usualCount), sideFor(usualCount * 10)]);
  const files = (count: number): string => `${count.toLocaleString("en-US")} files`;
  const compared = (key: keyof Sample): Pick<Measurement, "ours" | "beside"> => ({
    ours: large.map((sample) => sample[key]),
    beside: { name: files(usualCount), samples: usual.map((sample) => sample[key]) },
  });
  return [
    { work: `${work}, ${files(usualCount * 10)}`, unit: "ms", ...compared("ms"), most: LINEAR },
    { work: "Its peak memory", unit: "MB", ...compared("peakMb"), most: FLAT },
  ];
}

/**
 * One call to a new server, whose peak memory is then that call's. The same call on a folder of one file
 * comes first, so that the time of loading the tool does not flatter the ratio.
 */
async function overMcp(
  rig: Rig,
  folder: string,
  tool: string,
  args: { old?: string; [name: string]: unknown },
): Promise<Sample & { reply: string }> {
  const tiny = rig.folder({ "a.ts": sourceText(0, args.old ?? NEEDLE) });
  await using server = await rig.serve(folder, "--no-rules", "--allow-dir", tiny, "--max-output", "1000000");
  await server.call(tool, { ...args, path: tiny });
  const [ms, reply] = await timed(() => server.call(tool, args));
  return { ms, reply, peakMb: usageOf(server.pid).peakMb };
}

export function scaleSearch(rig: Rig): Promise<Measurement[]> {
  return tenfold(rig, "Search over MCP", SEARCHED_FILES, (count) => async () => {
    const args = { query: NEEDLE, max_matches: 10_000, timeout_sec: 600 };
    const sample = await overMcp(rig, searchTree(rig, count), "fs_search_text", args);
    assertAllHits(sample.reply, count);
    return sample;
  });
}

export async function scaleList(rig: Rig): Promise<Measurement[]> {
  const filesIn = (listing: string): number => new Set(listing.match(/file\d+\.ts/g)).size;
  const firstPage = await tenfold(
    rig,
    "List the first 1,000 over MCP",
    SEARCHED_FILES,
    (count) => async () => {
      const sample = await overMcp(rig, searchTree(rig, count), "fs_list_files", { recursive: true });
      assert.equal(filesIn(sample.reply), 1000);
      return sample;
    },
  );
  const whole = await tenfold(rig, "List all, whole process", SEARCHED_FILES, (count) => () => {
    const words = [...rig.program, "fs-list-files", "--recursive"];
    const { stdout, ...sample } = runWithPeak(rig, words, searchTree(rig, count));
    assert.equal(filesIn(stdout), count);
    return sample;
  });
  return [...firstPage, ...whole];
}

export async function scaleReplace(rig: Rig): Promise<Measurement[]> {
  const [time, memory] = await tenfold(rig, "Replace over MCP", 1000, (count) => {
    const tree = new RenameTree(rig, count);
    return () =>
      tree.rename((from, to) => overMcp(rig, tree.root, "fs_replace_batch", { old: from, new: to }));
  });
  return [time, memory, { work: memory.work, unit: "MB", ours: memory.ours, most: 300 }];
}
