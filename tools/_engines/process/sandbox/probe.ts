import { IS_LINUX } from "#base/system/platform.ts";
import { shorten } from "#base/text/strings.ts";
import { findProgram } from "../find_program.ts";

const PROBE_MS = 20_000;
const ENV = "/usr/bin/env";

/**
 * bubblewrap's own processes share the program's group, and take it down at once when a signal ends them. So they
 * ignore these, and the program alone decides what Ctrl+C or a polite stop does.
 */
const SIGNALS = "HUP,INT,QUIT,TERM,USR1,USR2";

/** Without its capability to mount, root cannot undo the sandbox by accident. It keeps the others, such as chown. */
const EVERYDAY = ["--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc", "--cap-drop", "CAP_SYS_ADMIN"];

const STRICT = [
  ["--dev", "/dev", "--proc", "/proc"],
  ["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"],
].flat();

/** It can be listed but not entered, so that git does not take the tracked files below it for deleted. */
export function folderCover(path: string): string[] {
  return ["--perms", "0444", "--tmpfs", path, "--remount-ro", path];
}

/** Every flag that a real command may get besides, as a bubblewrap before 0.5 lacks one of them. */
const SAMPLE_MOUNTS = [...folderCover("/tmp"), "--setenv", "A", "", "--chdir", "/"];

/** The words around a sandbox's mounts: `[...start, ...mounts, "--", ...beforeCommand, ...command]`. */
export interface Bubblewrap {
  start: string[];
  beforeCommand: string[];
}

export interface Isolation {
  /** The command sees no other process, and only the basic devices. */
  isStrict: boolean;
  isOffline: boolean;
}

const probed = new Map<string, Promise<Bubblewrap | Obstacle>>();

/** Why no sandbox can be made, as a clause, and the cure. */
export interface Obstacle {
  why: string;
  cure: string;
}

/** A bubblewrap in one of the folders that has passed a real run, or why there is none. */
export async function findBubblewrap(
  folders: string[],
  { isStrict, isOffline }: Isolation,
): Promise<Bubblewrap | Obstacle> {
  if (!IS_LINUX) return { why: "outside Codex it exists only for Linux", cure: "" };
  const program = findProgram("bwrap", {}, { folders });
  if (!program) return { why: "bubblewrap (bwrap) is not on PATH", cure: "Install the bubblewrap package." };
  const start = [
    ...[program, "--ro-bind", "/", "/"],
    ...isStrict ? STRICT : EVERYDAY,
    ...isOffline ? ["--unshare-net"] : [],
  ];
  const key = start.join(" ");
  if (!probed.has(key)) probed.set(key, probe(start));
  const found = await probed.get(key)!;
  // No command runs until the user has mended it, and that must not need a restart.
  if ("why" in found && isStrict) probed.delete(key);
  return found;
}

async function probe(start: string[]): Promise<Bubblewrap | Obstacle> {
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
    const command = [...form.beforeCommand, "/bin/sh", "-c", ":"];
    complaint = await complaintOf([...form.start, ...SAMPLE_MOUNTS, "--", ...command]);
    if (complaint === undefined) return form;
  }
  return {
    why: `bubblewrap fails here (${complaint})`,
    cure: /unknown option/i.test(complaint!)
      ? "Install bubblewrap 0.5 or later."
      : "It needs user namespaces: a container must allow them, and Ubuntu 24.04 or later needs an AppArmor " +
        "profile for bwrap.",
  };
}

/** What a trial run says if it fails. */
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
