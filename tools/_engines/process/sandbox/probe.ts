import { ToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";
import { IS_LINUX } from "#base/system/platform.ts";
import { shorten } from "#base/text/strings.ts";
import { findProgram, pathFolders } from "../find_program.ts";

const PROBE_MS = 20_000;
const ENV = "/usr/bin/env";
const OR_TURN_OFF = 'Or the user can set sandbox to "off".';

/**
 * bubblewrap's own processes share the program's group, and take it down at once when a signal ends them. So they
 * ignore these, and the program alone decides what Ctrl+C or a polite stop does.
 */
const SIGNALS = "HUP,INT,QUIT,TERM,USR1,USR2";

const ISOLATION = [
  ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
  // Root would keep its capabilities, and could undo every mount.
  ["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"],
].flat();

/** The words around a sandbox's mounts: `[...start, ...mounts, "--", ...beforeCommand, ...command]`. */
export interface Bubblewrap {
  start: string[];
  beforeCommand: string[];
}

const working = new Map<string, Bubblewrap>();

/** A bubblewrap in one of the folders that has passed a real run. Throws if there is none. */
export async function requireBubblewrap(folders: string[], offline: boolean): Promise<Bubblewrap> {
  const unavailable = (why: string, cure: string): ToolError =>
    new ToolError("unavailable", `The sandbox is unavailable, so no command can run: ${why}.`, cure);
  if (!IS_LINUX) {
    throw unavailable("it exists only for Linux", 'The user can use a container, and set sandbox to "off".');
  }
  const program = findProgram("bwrap", {}, { folders });
  if (!program) {
    throw unavailable("bubblewrap (bwrap) is not on PATH", `Install the bubblewrap package. ${OR_TURN_OFF}`);
  }
  const key = `${offline} ${program}`;
  if (working.has(key)) return working.get(key)!;
  const start = [program, ...ISOLATION, ...offline ? ["--unshare-net"] : []];
  const forms: Bubblewrap[] = [
    {
      start: [ENV, `--ignore-signal=${SIGNALS}`, ...start],
      beforeCommand: [ENV, `--default-signal=${SIGNALS}`],
    },
    // For an `env` without those options: BusyBox's, or GNU's before 8.31.
    { start, beforeCommand: [] },
  ];
  let complaint: string | undefined;
  for (const form of forms) {
    complaint = await complaintOf([...form.start, "--", ...form.beforeCommand, "/bin/sh", "-c", ":"]);
    if (complaint !== undefined) continue;
    working.set(key, form);
    return form;
  }
  throw unavailable(
    `bubblewrap fails here (${complaint})`,
    "It needs user namespaces: a container must allow them, and Ubuntu 24.04 or later needs an AppArmor " +
      `profile for bwrap. ${OR_TURN_OFF}`,
  );
}

async function complaintOf([program, ...args]: string[]): Promise<string | undefined> {
  try {
    const signal = AbortSignal.timeout(PROBE_MS);
    const options = { args, cwd: "/", clearEnv: true, stdin: "null", signal } as const;
    const { code, stderr } = await new Deno.Command(program, options).output();
    return code === 0 ? undefined : shorten(new TextDecoder().decode(stderr).trim(), 200) || `exit ${code}`;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Why the sandbox cannot run here, with the cure; undefined if it can. */
export function probeSandbox(env: Environment, offline = false): Promise<ToolError | undefined> {
  return requireBubblewrap(pathFolders(env), offline).then(() => undefined, (error: ToolError) => error);
}
