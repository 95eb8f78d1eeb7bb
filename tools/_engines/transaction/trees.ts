import { dirname, join } from "node:path";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { Pacer } from "#base/async/waiting.ts";
import { isReadOnlyFolder, lstat, nameOfKind, UnreachableName } from "#base/files/entries.ts";
import { MAX_CHANGE } from "./limits.ts";
import { type Plan, tooLargeToRecord } from "./plan.ts";
import { ABSENT, modeOf } from "./steps.ts";

/**
 * An entry and everything below it, parents first. Links are not followed.
 * A tree that `goesWhole`, by one rename, may hold names that cannot be reached one by one.
 */
async function* walkTree(
  path: string,
  pacer: Pacer,
  goesWhole = false,
): AsyncGenerator<[string, Deno.FileInfo]> {
  for (const waiting = [path]; waiting.length > 0;) {
    if (pacer.isOver) await pacer.pass();
    const next = waiting.pop()!;
    let info: Deno.FileInfo | undefined;
    try {
      info = lstat(next);
    } catch (error) {
      if (!goesWhole || !(error instanceof UnreachableName)) throw error;
    }
    if (!info) continue;
    yield [next, info];
    if (info.isDirectory) { for (const { name } of Deno.readDirSync(next)) waiting.push(join(next, name)); }
  }
}

/** Plans to remove an entry and everything below it. */
export async function removeTree(plan: Plan, real: string, signal: AbortSignal): Promise<void> {
  const pacer = new Pacer(signal);
  const doomed: string[] = [];
  // The walk comes first, so that a tree too large to record is refused before any of it is read.
  for await (const [path, info] of walkTree(real, pacer, plan.permanent)) {
    plan.paths.checkReal(path, "write");
    // A permanent removal cannot be rolled back, so it must not get stuck half-way.
    if (plan.permanent && info.isDirectory && isReadOnlyFolder(info) && plan.namesIn(path).length > 0) {
      const next = "Nothing was changed. Change its permissions first.";
      throw new ToolError("failed", `The folder ${plan.paths.show(path)} is read-only.`, next);
    }
    if (plan.permanent || !plan.exists(path)) continue;
    if (!info.isFile && !info.isDirectory && !info.isSymlink) {
      const cause = `${plan.paths.show(path)} is ${nameOfKind(info)}, which undo could not bring back.`;
      throw new ToolError(
        "unsupported",
        cause,
        advice`Pass ${{ args: { permanent: true } }} to remove it without undo.`,
      );
    }
    if (doomed.push(path) > MAX_CHANGE.entries) throw tooLargeToRecord();
  }
  if (plan.permanent) return plan.discard(real);
  for (const path of doomed.reverse()) {
    if (pacer.isOver) await pacer.pass();
    await plan.put(path, ABSENT);
  }
}

/** Plans a copy at a free path, with modes, times and links as they are. */
export async function copyTree(
  plan: Plan,
  source: string,
  destination: string,
  signal: AbortSignal,
): Promise<void> {
  await plan.makeFolder(dirname(destination), true);
  const lockedFolders: [string, number][] = [];
  for await (const [from, info] of walkTree(source, new Pacer(signal))) {
    const to = destination + from.slice(source.length);
    plan.paths.checkReal(from, "read");
    plan.paths.checkReal(to, "write");
    const mode = modeOf(info);
    if (info.isSymlink) await plan.put(to, { kind: "link", target: Deno.readLinkSync(from) });
    else if (info.isFile) {
      await plan.writeFile(to, { file: from, offset: 0, size: info.size }, {
        mode,
        mtime: info.mtime?.getTime(),
      });
    } else if (info.isDirectory) {
      await plan.put(to, { kind: "directory", mode: mode | 0o700 });
      if ((mode & 0o700) !== 0o700) lockedFolders.push([to, mode]);
    } else {throw new ToolError(
        "unsupported",
        `${plan.paths.show(from)} is ${nameOfKind(info)}, which cannot be copied.`,
      );}
  }
  for (const [folder, mode] of lockedFolders.reverse()) await plan.put(folder, { kind: "directory", mode });
}

/** Plans a rename. A folder is walked only if a deny rule could lie inside, as moving would free it of the rule. */
export async function moveTree(
  plan: Plan,
  source: string,
  destination: string,
  signal: AbortSignal,
): Promise<void> {
  if (plan.paths.mayDenyBelow(source) || plan.paths.mayDenyBelow(destination)) {
    for await (const [from] of walkTree(source, new Pacer(signal), true)) {
      plan.paths.checkReal(from, "read");
      plan.paths.checkReal(destination + from.slice(source.length), "read");
    }
  }
  await plan.makeFolder(dirname(destination), true);
  await plan.rename(source, destination);
}
