// Checkpoints: taking one, and what differs from one.
import { ToolError } from "#base/errors.ts";
import type { Context } from "../../tool.ts";
import { originOf, projectOf } from "../transaction/internals.ts";
import { type Change, type ChangeBody, relocation } from "./change.ts";
import { compare } from "./snapshots/compare.ts";
import { bodyOfSnapshots } from "./snapshots/read.ts";
import { Recorder } from "./snapshots/recording.ts";
import { rootsOf, Store } from "./snapshots/store.ts";
import { byName, isRecorded, type Listing } from "./snapshots/tree.ts";

export interface SinceCheckpoint extends ChangeBody {
  /** The folders and files that were not looked at, such as caches. */
  skipped: string[];
}

/** Returns the checkpoint's id, and the folder that it is of. */
export function addCheckpoint(
  ctx: Context,
  name: string,
  id?: string,
): Promise<{ id: string; folder: string }> {
  const roots = rootsOf(ctx, projectOf(ctx.settings));
  if (roots.length === 0) {
    const cause =
      `The workspace ${ctx.settings.workspace} is or holds the temp or home folder, which is never recorded.`;
    throw new ToolError("unsupported", cause, "Work in a project's folder.");
  }
  const project = projectOf(ctx.settings, { register: true });
  return Recorder.use(ctx, project, ctx.signal, async (recorder) => {
    const tree = await recorder.store.capture(ctx, { roots, signal: ctx.signal });
    const facts = {
      id,
      kind: "checkpoint",
      tool: ctx.toolName,
      label: name,
      places: roots,
      ...originOf(ctx),
    } as const;
    const summary = recorder.addRecord(facts, { tree, differences: [] });
    await recorder.tidy();
    return { id: summary.id, folder: project.folder };
  });
}

/** The checkpoint's top listing, with the paths that its roots have today. */
export function topOf(checkpoint: Change, store: Store): Listing {
  const relocate = relocation(store.records.summary(checkpoint.id), checkpoint.project);
  return store.listings.read(checkpoint.read().tree!).map((entry) => ({
    ...entry,
    name: relocate(entry.name),
  })).sort(byName);
}

/** What differs from a checkpoint, whoever changed it: now, or at a later checkpoint of the same project. */
export async function sinceCheckpoint(
  checkpoint: Change,
  ctx: Context,
  until?: Change,
): Promise<SinceCheckpoint> {
  const store = Store.of(ctx.settings.stateDir, checkpoint.project.key);
  const earlier = topOf(checkpoint, store);
  const found = until
    ? await compare(store, earlier, topOf(until, store), { paths: ctx.paths })
    : await Recorder.use(ctx, checkpoint.project, ctx.signal, () =>
      store.changesSince(earlier, Date.parse(checkpoint.time), ctx, { signal: ctx.signal }));
  const skipped = store.listings.walk("", earlier)
    .filter(([, entry]) => !isRecorded(entry) && entry.kind !== "denied" && entry.value !== "special")
    .map(([path]) => path).toArray();
  return { ...bodyOfSnapshots(found, store, (path) => path), skipped };
}
