// What a process uses, as Linux reports it. Memory is resident memory, in MB of a million bytes.
import { join } from "node:path";
import type { Finished, Rig } from "./rig.ts";

const MB_PER_KIB = 1024 / 1e6;

export function usageOf(pid: number): { mb: number; peakMb: number; handles: number } {
  const status = Deno.readTextFileSync(`/proc/${pid}/status`);
  const read = (key: string): number => Number(status.match(`${key}:\\s*(\\d+)`)![1]) * MB_PER_KIB;
  return {
    mb: read("VmRSS"),
    peakMb: read("VmHWM"),
    handles: [...Deno.readDirSync(`/proc/${pid}/fd`)].length,
  };
}

/** Runs a whole process under GNU time, as /proc has nothing to say once it has ended. */
export function runWithPeak(rig: Rig, words: string[], cwd: string): Finished & { peakMb: number } {
  const report = join(rig.folder(), "peak");
  const finished = rig.run(["time", "--format=%M", `--output=${report}`, ...words], cwd);
  return { ...finished, peakMb: Number(Deno.readTextFileSync(report)) * MB_PER_KIB };
}
