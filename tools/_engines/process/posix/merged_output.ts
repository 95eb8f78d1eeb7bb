import { Socket } from "node:net";
import { commandOptions, type Spawned, type SpawnOptions } from "../backend.ts";
import type { Launch } from "../launch.ts";
import { libc } from "#base/system/libc.ts";
import { closeOnExec, emptyStream, streamOf } from "./descriptors.ts";

/** Gives stdout and stderr one pipe, as `2>&1` does. With two, the order of their lines cannot be known. */
export function spawnMerged(launch: Launch, options: SpawnOptions): Spawned {
  const ends = new Int32Array(2);
  if (libc().pipe(ends) !== 0) throw new Error("too many files are open");
  const [readEnd, writeEnd] = ends;
  ends.forEach(closeOnExec);
  const [program, ...args] = launch.command;
  // Deno takes a descriptor here, though its types do not say so.
  const pipe = writeEnd as unknown as "piped";
  try {
    const child = new Deno.Command(program, {
      ...commandOptions(launch, options),
      args,
      stdout: pipe,
      stderr: pipe,
      detached: options.lifetime !== "plain",
    }).spawn();
    return {
      pid: child.pid,
      get stdin() {
        return child.stdin;
      },
      stdout: streamOf(new Socket({ fd: readEnd, readable: true, writable: false })),
      stderr: emptyStream(),
      status: child.status,
      kill: (signal) => child.kill(signal),
    };
  } catch (error) {
    libc().close(readEnd);
    throw error;
  } finally {
    libc().close(writeEnd);
  }
}
