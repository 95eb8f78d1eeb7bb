// What the files were when the work began, for telling new problems from old ones.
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
  return filesOf(bodies.flat()).filter(({ path, before, after }) =>
    (before || after) && !ctx.paths.isDenied(path)
  )
    .map(({ path, before, after }) => ({
      path,
      from: before && before.path !== path ? before.path : undefined,
      // A file that was only moved has its bytes still.
      read: before &&
        (before.read === after?.read ? () => Deno.readFile(path).catch(() => undefined) : before.read),
    }));
}
