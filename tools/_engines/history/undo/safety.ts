// Takes out of a set of steps what could not be restored without harm, before any of it is planned.
import { basename } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { WORKSPACE_SETTINGS_FILE } from "#base/files/places.ts";
import { bytesOf, type Plan } from "../../transaction/mod.ts";
import { ABSENT, type Content, sameContent } from "../../transaction/internals.ts";
import type { EntryStep } from "../change.ts";
import { databaseOf, filesOfDatabase } from "../databases.ts";
import { startsAsDatabase } from "../snapshots/frames.ts";
import type { Findings } from "./findings.ts";
import type { RestoreOptions } from "./restoration.ts";

const HEADER_BYTES = 16;
const nothing = (): Promise<undefined> => Promise.resolve(undefined);

/** A path below a link that the change made may lead anywhere, or in a loop. */
function lstat(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

async function holdsDatabase(content: Content | undefined): Promise<boolean> {
  const start = content instanceof Uint8Array || !content
    ? content
    : await bytesOf({ ...content, size: HEADER_BYTES });
  return start !== undefined && startsAsDatabase(start);
}

export interface SafetyOptions extends Pick<RestoreOptions, "force" | "signal" | "writerOf"> {
  /** When the change was made. */
  time: number;
  onlyCopies: Set<string>;
}

/** The steps that may be taken, with all of each database's files or none. */
export async function safeSteps(
  given: EntryStep[],
  plan: Plan,
  found: Findings,
  options: SafetyOptions,
): Promise<EntryStep[]> {
  const steps = new Map(given.map((step) => [step.path, step]));
  const lost = new Set<string>();
  const pacer = new Pacer(options.signal);
  for (const step of given) {
    if (pacer.isOver) await pacer.pass();
    const { path, before, after } = step;
    if (step.breaksLinks && basename(path) === WORKSPACE_SETTINGS_FILE && plan.exists(path)) {
      found.unsafe.push(path);
      steps.delete(path);
    } else if (
      before.kind === "file" && (step.breaksLinks || !sameContent(before, after)) && !await step.oldContent()
    ) {
      const now = plan.isReplaced(path) || lstat(path)?.isFile ? await plan.state(path) : ABSENT;
      if (!sameContent(now, before)) lost.add(path);
      else steps.set(path, { ...step, breaksLinks: false });
    }
  }

  for (const database of new Set(given.map(({ path }) => databaseOf(path)))) {
    const files = filesOfDatabase(database);
    if (!files.slice(1).some((path) => steps.has(path) || lstat(path))) continue;
    const main = steps.get(database);
    const isOnDisk = lstat(database)?.isFile &&
      await holdsDatabase({ file: database, offset: 0, size: HEADER_BYTES });
    if (!isOnDisk && !await holdsDatabase(await main?.oldContent())) continue;
    if (!main || files.some((path) => lost.has(path))) {
      (main ? found.lost : found.unsafe).push(database);
      for (const path of files) steps.delete(path) && lost.delete(path);
      continue;
    }
    for (const path of files) {
      const writer = await options.writerOf(path);
      if (writer) found.inUse.set(database, writer);
      // A log that the database has got since does not fit the old one.
      const isNewer = (lstat(path)?.mtime?.getTime() ?? 0) > options.time;
      const step = steps.get(path) ??
        (isNewer &&
          {
            op: "put" as const,
            path,
            before: ABSENT,
            after: ABSENT,
            oldContent: nothing,
            newContent: nothing,
          });
      if (step) steps.set(path, { ...step, isOfDatabase: true });
    }
  }

  for (const path of lost) steps.delete(path) && found.lost.push(path);
  for (const { path, before, after } of options.force ? [] : [...steps.values()]) {
    // What cannot come back may live on in a file that the change added.
    const isNew = before.kind === "absent" && after.kind === "file" && !path.includes(".git/") &&
      !steps.get(path)!.isOfDatabase;
    if (options.onlyCopies.has(databaseOf(path)) || (isNew && lost.size > 0)) {
      steps.delete(path) && found.onlyCopies.push(path);
    }
  }
  return [...steps.values()];
}
