import { isAbsolute } from "node:path";
import { isWithin, realLocation } from "#base/files/location.ts";
import { pathFolders } from "../find_program.ts";
import type { Launch, SandboxScope } from "../launch.ts";
import { mountsFor, writableFolders } from "./mounts.ts";
import { requireBubblewrap } from "./probe.ts";

/** These would load the caller's code into bubblewrap itself, before the sandbox stands. */
const LOADER_VARIABLE = /^(LD_|GCONV_PATH$|GLIBC_TUNABLES$)/;

/** The launch that runs this one inside the sandbox. Throws if there can be none. */
export async function confine(launch: Launch & { sandbox: SandboxScope }): Promise<Launch> {
  const { sandbox, command, cwd = Deno.cwd(), env = Deno.env.toObject() } = launch;
  const { settings } = sandbox;
  const writable = writableFolders(settings);
  // A command could plant its own "bwrap" in a folder such as node_modules/.bin.
  const trusted = pathFolders(sandbox.env).filter((folder) =>
    isAbsolute(folder) && !writable.some((each) => isWithin(realOrGiven(folder), each))
  );
  const { start, beforeCommand } = await requireBubblewrap(trusted, settings.sandbox === "offline");
  const keepsTemp = env.TMPDIR && writable.some((folder) => isWithin(env.TMPDIR!, folder));
  const variables = Object.entries({ ...env, TMPDIR: keepsTemp ? env.TMPDIR : settings.scratchDir });
  const forLoader = variables.filter(([name]) => LOADER_VARIABLE.test(name));
  return {
    ...launch,
    sandbox: undefined,
    env: Object.fromEntries(variables.filter((variable) => !forLoader.includes(variable))),
    command: [
      ...start,
      ...await mountsFor(sandbox),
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

function realOrGiven(folder: string): string {
  try {
    return realLocation(folder);
  } catch {
    return folder;
  }
}
