// Which files a live process has open for writing. Replacing one would send its later writes to a deleted file.
import { once } from "#base/async/once.ts";
import { namesIn } from "#base/files/entries.ts";
import { IS_LINUX, IS_MACOS } from "#base/system/platform.ts";
import { runProgram } from "../../process/mod.ts";
import { isHeldForWriting } from "../../transaction/internals.ts";

const ACCESS_BITS = 3;
const LSOF_TIMEOUT_MS = 20_000;

/** Gives the process that writes to a file, as "node (pid 123)", or undefined. It looks once, when first asked. */
export function writersOfFiles(): (path: string) => Promise<string | undefined> {
  const table = once(() =>
    IS_LINUX ? Promise.resolve(fromProc()) : IS_MACOS ? fromLsof() : Promise.resolve(undefined)
  );
  return async (path) =>
    (await table())?.get(path) ?? (isHeldForWriting(path) ? "another program" : undefined);
}

/** A process may end at any moment, and another user's cannot be looked at. */
function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function fromProc(): Map<string, string> {
  const writers = new Map<string, string>();
  for (const pid of namesIn("/proc").filter((name) => /^\d+$/.test(name) && Number(name) !== Deno.pid)) {
    for (const descriptor of orNothing(() => namesIn(`/proc/${pid}/fd`)) ?? []) {
      const path = orNothing(() => Deno.readLinkSync(`/proc/${pid}/fd/${descriptor}`));
      if (!path?.startsWith("/") || /^\/(proc|sys|dev\/(?!shm))/.test(path) || writers.has(path)) continue;
      const flags = orNothing(() => Deno.readTextFileSync(`/proc/${pid}/fdinfo/${descriptor}`))?.match(
        /^flags:\s*(\d+)/m,
      );
      if (!flags || !(parseInt(flags[1], 8) & ACCESS_BITS)) continue;
      writers.set(path, `${orNothing(() => Deno.readTextFileSync(`/proc/${pid}/comm`).trim())} (pid ${pid})`);
    }
  }
  return writers;
}

/** Each line is a letter and a value: the pid, the command, and for each file its access and its name. */
async function fromLsof(): Promise<Map<string, string>> {
  const command = ["/usr/sbin/lsof", "-nP", "-w", "-u", String(Deno.uid()), "-F", "pcan"];
  const { stdout } = await runProgram({ command, cwd: "/" }, { timeoutMs: LSOF_TIMEOUT_MS });
  const writers = new Map<string, string>();
  const last: Record<string, string> = {};
  for (const line of stdout.split("\n")) {
    last[line[0]] = line.slice(1);
    if (line[0] === "n" && /[wu]/.test(last.a) && Number(last.p) !== Deno.pid) {
      writers.set(last.n, `${last.c} (pid ${last.p})`);
    }
  }
  return writers;
}
