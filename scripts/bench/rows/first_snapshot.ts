// The first snapshot of a project stores every file, as `git add` into a new repository does.
import assert from "node:assert/strict";
import { join } from "node:path";
import { removeIfThere } from "#base/files/entries.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, timed } from "../sampling.ts";
import { usageOf } from "../usage.ts";
import { LARGE, MOST_MB, repositoryOf } from "./recording.ts";

export async function firstSnapshot(rig: Rig): Promise<Measurement[]> {
  const repository = repositoryOf(rig, "large", LARGE);
  const peaks: number[] = [];
  const [ours, samples] = await interleave(rig, 3, [
    async () => {
      removeIfThere(join(rig.env.CODEXTOOLS_STATE_DIR, "snapshots"), true);
      await using server = await rig.serve(repository, "--no-rules");
      const [ms, reply] = await timed(() =>
        server.call("proc_run", { command: ["true"], reason: "measure" })
      );
      peaks.push(usageOf(server.pid).peakMb);
      assert.doesNotMatch(reply, /Warning/);
      assert.match(rig.run([...rig.program, "storage"], repository).stdout, /\d\d\S* Mi?B +\S+node_modules/);
      return ms;
    },
    () => {
      const fresh = rig.folder();
      const git = ["git", `--git-dir=${fresh}`, `--work-tree=${repository}`];
      rig.run([...git, "init", "--quiet"], repository);
      const { ms } = rig.run([...git, "add", "-A"], repository);
      assert.ok(rig.run([...git, "ls-files"], repository).stdout.split("\n").length > 49_000);
      removeIfThere(fresh, true);
      return ms;
    },
  ]);
  const beside = { name: "`git add -A` into a new repository", samples };
  return [{ work: "The first recorded command, 50,000 files", unit: "ms", ours, beside, most: 0.5 }, {
    work: "The server's peak memory",
    unit: "MB",
    ours: peaks,
    most: MOST_MB,
  }];
}
