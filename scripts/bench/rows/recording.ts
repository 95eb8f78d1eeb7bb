// What it costs to record a command for undo, in repositories made of real npm packages.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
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
const TIMES_GIT_STATUS = 2.5;
export const MOST_MB = 300;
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

async function measureIn(rig: Rig, repository: string): Promise<Measurement[]> {
  const count = rig.run(["git", "ls-files"], repository).stdout.split("\n").length - 1;
  const files = `${count.toLocaleString("en-US")} files`;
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

  const [recorded, unrecorded, git] = await interleave(rig, 21, [
    () => run(true),
    () => run(false),
    () => rig.run(["git", "status"], repository).ms,
  ]);
  const { peakMb } = usageOf(server.pid);
  return [
    {
      work: `Added by recording a command that changes nothing, ${files}`,
      unit: "ms",
      ours: recorded.map((ms) => ms - median(unrecorded)),
      beside: { name: "`git status`", samples: git },
      most: TIMES_GIT_STATUS,
    },
    { work: "The server's peak memory", unit: "MB", ours: [peakMb], most: MOST_MB },
  ];
}

export async function recording(rig: Rig): Promise<Measurement[]> {
  const [small] = await measureIn(rig, repositoryOf(rig, "small", SMALL));
  const large = await measureIn(rig, repositoryOf(rig, "large", LARGE));
  const beside = { name: "The small one", samples: small.ours };
  return [small, ...large, {
    ...large[0],
    work: "Added by recording, in the large repository",
    beside,
    most: LINEAR,
  }];
}
