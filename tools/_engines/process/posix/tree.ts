import { IS_LINUX } from "#base/system/platform.ts";
import { sleep } from "#base/async/waiting.ts";
import type { TreeControl } from "../backend.ts";
import { watchTree } from "./watchdog.ts";

const GRACE_MS = 1000;
const WAIT_AFTER_KILL_MS = 2000;

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  session: number;
}

export const POSIX_TREES: TreeControl = {
  endTree,
  // Listing every process takes longer than a short command, so it needs a sign of life.
  endLeftovers: async (root, pipesAreHeld) =>
    (pipesAreHeld || send(-root, 0)) && await endTree(root, GRACE_MS),
  watchTree,
};

async function endTree(root: number, graceMs: number): Promise<boolean> {
  let members = await findMembers(root, [root]);
  const wasRunning = members.length > 0;
  for (const [signal, waitMs] of [["SIGTERM", graceMs], ["SIGKILL", WAIT_AFTER_KILL_MS]] as const) {
    send(-root, signal);
    // Many programs take a second SIGTERM as an order to skip their clean-up.
    for (const { pid, group } of members) if (group !== root) send(pid, signal);
    const deadline = performance.now() + waitMs;
    for (
      let pause = 5;
      members.length > 0 && performance.now() < deadline;
      pause = Math.min(pause * 2, 100)
    ) {
      await sleep(pause);
      members = await findMembers(root, members.map(({ pid }) => pid));
    }
    if (members.length === 0) break;
  }
  // Reaches the group even where the system would not list its processes.
  send(-root, "SIGKILL");
  return wasRunning;
}

export function send(target: number, signal: Deno.Signal | 0): boolean {
  try {
    Deno.kill(target, signal);
    return true;
  } catch {
    return false;
  }
}

/** The root's group and session, the processes already known, and every descendant of those. */
async function findMembers(root: number, known: number[]): Promise<ProcessRow[]> {
  const rows = IS_LINUX ? rowsFromProc() : await rowsFromPs();
  // Where the system will not list its processes, as in a sandbox, the group can still be asked whether it lives.
  if (rows.length === 0) return send(-root, 0) ? [{ pid: root, parent: 0, group: root, session: root }] : [];
  const children = Map.groupBy(rows, (row) => row.parent);
  const members = new Set(
    rows.filter(({ pid, group, session }) => group === root || session === root || known.includes(pid)),
  );
  for (const { pid } of members) for (const child of children.get(pid) ?? []) members.add(child);
  return [...members];
}

/** On Linux, a process's oldest child. */
export function firstChildOf(pid: number): number | undefined {
  const children = attempt(() => Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`), "");
  return Number.parseInt(children) || undefined;
}

/**
 * On Linux, the processes in the first session that a descendant has started, without its leader. In Codex's sandbox
 * those are the program and its children. The leader passes on what it is sent, so they would get a signal twice.
 */
export function innerProcessesOf(root: number): number[] {
  const children = Map.groupBy(IS_LINUX ? rowsFromProc() : [], (row) => row.parent);
  const descendants = [...children.get(root) ?? []];
  for (const { pid } of descendants) descendants.push(...children.get(pid) ?? []);
  const leader = descendants.find(({ session }) => session !== root)?.pid;
  return descendants.filter(({ pid, session }) => session === leader && pid !== leader).map(({ pid }) => pid);
}

/** Zombies are left out: they run no more, and in a container nobody may ever collect them. */
function rowsFromProc(): ProcessRow[] {
  return attempt(() => [...Deno.readDirSync("/proc")], []).flatMap(({ name }) => {
    const stat = /^\d/.test(name) && attempt(() => Deno.readTextFileSync(`/proc/${name}/stat`), "");
    if (!stat) return [];
    const [state, ...numbers] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 4);
    const [parent, group, session] = numbers.map(Number);
    return state === "Z" ? [] : [{ pid: Number(name), parent, group, session }];
  });
}

async function rowsFromPs(): Promise<ProcessRow[]> {
  const table = await output("/bin/ps", ["-axo", "pid=,ppid=,pgid=,stat="]) ?? "";
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]/gm)].map((row) => {
    const [pid, parent, group] = row.slice(1).map(Number);
    return { pid, parent, group, session: group };
  });
}

function attempt<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

/** What a system program prints, or undefined if it fails. */
async function output(program: string, args: string[]): Promise<string | undefined> {
  try {
    const { success, stdout } = await new Deno.Command(program, { args, stdin: "null" }).output();
    return success ? new TextDecoder().decode(stdout) : undefined;
  } catch {
    return undefined;
  }
}
