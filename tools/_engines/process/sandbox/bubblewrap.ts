// Turns a launch into one that runs in bubblewrap.
import { join } from "node:path";
import { stat } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import { USER_ID } from "#base/system/platform.ts";
import type { Launch, SandboxScope } from "../launch.ts";
import { everydayPlaces, type Places, strictPlaces } from "./places.ts";
import { type Bubblewrap, folderCover } from "./probe.ts";
import { sshSettingsMounts } from "./ssh_settings.ts";

/** These would load the caller's code into bubblewrap itself, before the sandbox stands. */
export const LOADER_VARIABLE = /^(LD_|GCONV_PATH$|GLIBC_TUNABLES$)/;

/** With these, root could enter the cover of a denied folder and find it empty. */
const PERMISSIONS_BIND_ROOT = ["--cap-drop", "CAP_DAC_OVERRIDE", "--cap-drop", "CAP_DAC_READ_SEARCH"];

export async function inBubblewrap(
  launch: Launch,
  scope: SandboxScope,
  { start, beforeCommand }: Bubblewrap,
): Promise<Launch> {
  const { command, cwd = Deno.cwd(), env = Deno.env.toObject() } = launch;
  const { settings } = scope;
  const isStrict = settings.sandbox !== "auto";
  const places = isStrict ? await strictPlaces(scope) : await everydayPlaces(launch, scope);
  const keepsTemp = !isStrict || (env.TMPDIR && places.writable.some((each) => isWithin(env.TMPDIR!, each)));
  const variables = Object.entries({
    // Some versions of Chromium do not start unless they can write crash reports, which they keep in ~/.config.
    BREAKPAD_DUMP_LOCATION: join(settings.scratchDir, "crash-reports"),
    ...env,
    ...!keepsTemp && { TMPDIR: settings.scratchDir },
  });
  const forLoader = variables.filter(([name]) => LOADER_VARIABLE.test(name));
  const hidesProjectFolder = places.denied.some((path) =>
    settings.roots.some((root) => isWithin(path, root)) && stat(path)?.isDirectory
  );
  return {
    ...launch,
    env: Object.fromEntries(variables.filter((variable) => !forLoader.includes(variable))),
    command: [
      ...start,
      ...USER_ID === 0 && hidesProjectFolder ? PERMISSIONS_BIND_ROOT : [],
      ...mountsFor(places),
      ...USER_ID !== 0 && !isStrict ? sshSettingsMounts(settings) : [],
      ...forLoader.flatMap(([name, value]) => ["--setenv", name, value ?? ""]),
      ...["--chdir", cwd, "--"],
      // `env` would take such a name for a variable or an option.
      ...beforeCommand.length > 0 && /^-|=/.test(command[0])
        ? [...beforeCommand, "/bin/sh", "-c", 'exec "$0" "$@"']
        : beforeCommand,
      ...command,
    ],
  };
}

/** A mount that changes nothing is left out: each costs time, and no rename or hard link can cross one. */
function mountsFor({ writable, readOnly, denied, pinned = [] }: Places): string[] {
  const flags = new Map([
    ...writable.map((path) => [path, "--bind"] as const),
    ...readOnly.map((path) => [path, "--ro-bind"] as const),
  ]);
  const mounts: [flag: string, path: string][] = [];
  for (const [path, flag] of [...flags].sort(([a], [b]) => a.length - b.length)) {
    const around = mounts.findLast(([, folder]) => isWithin(path, folder))?.[0] ?? "--ro-bind";
    if (flag !== around || pinned.includes(path)) mounts.push([flag, path]);
  }
  return [
    ...mounts.flatMap(([flag, path]) => [flag, path, path]),
    // Opening either cover is "Permission denied".
    ...denied.flatMap((path) =>
      stat(path)?.isDirectory ? folderCover(path) : ["--ro-bind", "/dev/null", path]
    ),
  ];
}
