// What the files were when the work began, for telling new problems from old ones.
import { lstat } from "#base/files/entries.ts";
import type { Context } from "../../tool.ts";
import { originOf } from "../transaction/internals.ts";
import type { Change } from "./change.ts";
import { catchUp } from "./client_calls.ts";
import { filesOf } from "./diff/files.ts";
import { listChanges } from "./list.ts";

/** On the CLI there is no conversation, and a pause this long between two changes ends a piece of work. */
const PAUSE_MS = 60 * 60 * 1000;
const MAX_CHANGES = 1000;

export interface EarlierFile {
  path: string;
  /** Where it was then, if it has been moved. */
  from?: string;
  /** Absent if there was no file. It gives undefined if the bytes were not kept. */
  read?: () => Promise<Uint8Array | undefined>;
}

/**
 * Each file that recorded changes have touched since the work began. Over MCP that is this conversation's first
 * change. On the CLI it is the first after an hour without any, or after a commit.
 */
export async function contentAtStart(ctx: Context): Promise<EarlierFile[]> {
  await catchUp(ctx);
  const own = [ctx.actor?.conversation, originOf(ctx).actor.conversation];
  const startedAt = ctx.actor ? performance.timeOrigin : 0;
  const changes: Change[] = [];
  for (
    const change of listChanges(ctx.settings).filter(({ kind }) => kind !== "checkpoint").take(MAX_CHANGES)
  ) {
    const time = Date.parse(change.time);
    const isEarlierWork = ctx.actor
      ? time < startedAt && !own.includes(change.actor?.conversation ?? "")
      : Date.parse(changes.at(-1)?.time ?? change.time) - time > PAUSE_MS ||
        (change.path_count === 0 && change.git?.some((each) => each.includes("->")));
    if (isEarlierWork) break;
    changes.push(change);
  }
  const bodies = await Promise.all(
    changes.toReversed().map((change) => Promise.try(change.read).catch(() => [])),
  );
  const onDisk = (path: string) => () => Deno.readFile(path).catch(() => undefined);
  const files = filesOf(bodies.flat()).filter(({ before, after }) => before || after)
    .map(({ path, before, after }): EarlierFile => ({
      path,
      from: before && before.path !== path ? before.path : undefined,
      // A file that was only moved has its bytes still.
      read: before && (before.read === after?.read ? onDisk(path) : before.read),
    }));
  // An edit that was undone leaves a file with a new time and its old bytes.
  const touched = new Set(bodies.flat().flatMap(({ steps }) => steps.map(({ path }) => path)));
  const unchanged = [...touched.difference(new Set(files.map(({ path }) => path)))].filter((path) =>
    lstat(path)?.isFile
  );
  return [...files, ...unchanged.map((path) => ({ path, read: onDisk(path) }))].filter(({ path }) =>
    !ctx.paths.isDenied(path)
  );
}
