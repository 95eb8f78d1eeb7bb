// A snapshot has a move as one deleted file and one new file. If the new one has been edited since, removing it would
// lose those edits, so they go back with it to the old name.
import { bytesOf, type Plan } from "../../transaction/mod.ts";
import { digestOf, MAX_INLINE_FILE, sameContent, sameMode } from "../../transaction/internals.ts";
import type { EntryStep, FileStep } from "../change.ts";
import { filesOf } from "../diff/files.ts";
import { merge } from "../diff/merge.ts";
import { withRenames } from "../diff/renames.ts";
import type { Findings } from "./findings.ts";

/** The same steps, with later edits merged into what is restored. Where that fails, they stay and will conflict. */
export async function withEditsCarriedBack(
  steps: FileStep[],
  plan: Plan,
  found: Findings,
): Promise<FileStep[]> {
  const files = steps.filter((step): step is EntryStep => step.op === "put" && step.breaksLinks === true);
  const deleted = files.filter(({ before, after }) => before.kind === "file" && after.kind === "absent");
  if (deleted.length === 0) return steps;
  const added = files.filter(({ before, after }) => before.kind === "absent" && after.kind === "file");
  const edited = new Set<string>();
  for (const { path, after } of added) {
    const now = await plan.state(path);
    if (now.kind === "file" && now.size <= MAX_INLINE_FILE && !sameContent(now, after)) edited.add(path);
  }
  if (edited.size === 0) return steps;

  const byPath = new Map(files.map((step) => [step.path, step]));
  const replaced = new Map<FileStep, EntryStep>();
  for (
    const { status, path, before, after } of await withRenames(
      filesOf([{ steps: [...deleted, ...added], git: [] }]),
    )
  ) {
    if (status !== "renamed" || !edited.has(path) || plan.exists(before!.path)) continue;
    const [from, to] = [byPath.get(before!.path)!, byPath.get(path)!];
    const [base, old, now] = [
      await after!.read(),
      await before!.read(),
      await bytesOf(await plan.contentOf(path)),
    ];
    const merged = base && old && merge(base, old, now);
    if (!(merged instanceof Uint8Array) || from.before.kind !== "file") continue;
    const state = await plan.state(path);
    const mode = state.kind === "file" && !sameMode(state, to.after) ? state.mode : from.before.mode;
    const restored = { ...from.before, mode, mtime: undefined, ...await digestOf(merged) };
    replaced.set(from, {
      ...from,
      before: restored,
      oldContent: () => Promise.resolve(merged),
      linkTo: undefined,
    });
    replaced.set(to, { ...to, after: state });
    found.merged.add(from.path);
  }
  return steps.map((step) => replaced.get(step) ?? step);
}
