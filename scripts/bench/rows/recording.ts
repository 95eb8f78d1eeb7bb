// What it costs to record a command for undo, in repositories made of real npm packages.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { sleep } from "#base/async/waiting.ts";
import { kept } from "../kept.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, median, timed } from "../sampling.ts";
import { usageOf } from "../usage.ts";

const SMALL = ["date-fns@4.1.0"];
export const LARGE = [
  ...SMALL,
  "@mui/icons-material@5.16.7",
  "@angular/common@17.3.12",
  "core-js@3.39.0",
  "rxjs@7.8.2",
  "aws-sdk@2.1692.0",
];
const TIMES_GIT_STATUS = 4;
/** Ten times the time, and a fifth more for noise. */
const LINEAR = 12;
/** Both git and a snapshot read a file again while it is newer than this. */
export const SETTLING_MS = 2500;

export function repositoryOf(rig: Rig, name: string, packages: string[]): string {
  const folder = kept(rig.cache, `repository-${name}-v1`, (prefix) => {
    const quietly = [
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--no-update-notifier",
      "--legacy-peer-deps",
    ];
    execFileSync("npm", ["install", ...quietly, "--loglevel=error", "--prefix", prefix, ...packages], {
      cwd: prefix,
    });
    const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
    for (const words of [["init"], ["add", "--all"], ["commit", "--message=all"]]) {
      execFileSync("git", [...identity, ...words], { cwd: join(prefix, "node_modules"), stdio: "ignore" });
    }
  });
  return join(folder, "node_modules");
}

function sizesOfFiles(folder: string): number[] {
  return (readdirSync(folder, { recursive: true }) as string[]).filter((name) => !name.startsWith(".git/"))
    .map((name) => Deno.lstatSync(join(folder, name))).filter(({ isFile }) => isFile).map(({ size }) => size);
}

const megabytes = (sizes: number[]): number => sizes.reduce((sum, size) => sum + size, 0) / 1e6;

async function measureIn(rig: Rig, repository: string): Promise<Measurement[]> {
  const sizes = sizesOfFiles(repository);
  const files = `${sizes.length.toLocaleString("en-US")} files`;
  const stores = join(rig.env.CODEXTOOLS_STATE_DIR, "snapshots");
  await Deno.remove(stores, { recursive: true }).catch(() => {});
  await sleep(SETTLING_MS);
  await using server = await rig.serve(repository, "--no-rules");
  const run = async (record: boolean): Promise<number> => {
    const [ms, reply] = await timed(() =>
      server.call("proc_run", { command: ["true"], reason: "measure", record })
    );
    assert.doesNotMatch(reply, /Warning|change_id/);
    return ms;
  };
  await run(false);

  let isRecording = true;
  const first = run(true).finally(() => isRecording = false);
  let longestWait = 0;
  for (; isRecording; await sleep(20)) {
    longestWait = Math.max(longestWait, (await timed(() => server.request("ping")))[0]);
  }
  const [recorded, unrecorded, git] = await interleave(rig, 21, [
    () => run(true),
    () => run(false),
    () => rig.run(["git", "status"], repository).ms,
  ]);
  return [
    {
      work: `Added by recording a command that changes nothing, ${files}`,
      unit: "ms",
      ours: recorded.map((ms) => ms - median(unrecorded)),
      beside: { name: "`git status`", samples: git },
      most: TIMES_GIT_STATUS,
    },
    { work: `The first recorded command, ${files}`, unit: "ms", ours: [await first] },
    { work: "The longest wait for a ping meanwhile", unit: "ms", ours: [longestWait] },
    {
      work: "The store",
      unit: "MB",
      ours: [megabytes(sizesOfFiles(stores))],
      beside: { name: "The files", samples: [megabytes(sizes)] },
    },
    { work: "The server's peak memory", unit: "MB", ours: [usageOf(server.pid).peakMb] },
  ];
}

export async function recording(rig: Rig): Promise<Measurement[]> {
  const small = await measureIn(rig, repositoryOf(rig, "small", SMALL));
  const large = await measureIn(rig, repositoryOf(rig, "large", LARGE));
  const beside = { name: "The small one", samples: small[0].ours };
  return [...small, ...large, {
    ...large[0],
    work: "Added by recording, in the large repository",
    beside,
    most: LINEAR,
  }];
}
