import type { View } from "../../tool.ts";
import { paintDiff } from "./diff.ts";

/** A change's reply: what was done, its id for undo, and the diff if there is one. */
export function renderChange(
  done: string,
  result: { change_id: string | null; diff?: string },
  view: View,
): string {
  const id = result.change_id ? ` ${view.paint("faint", `(change_id ${result.change_id})`)}` : "";
  return [done + id, result.diff && paintDiff(result.diff, view)].filter(Boolean).join("\n");
}

const PATHS_NAMED = 8;

/** "a, b and 3 more". */
export function listPaths(paths: string[], total: number, view: View): string {
  const named = paths.slice(0, PATHS_NAMED).map(view.path);
  return named.join(", ") + (total > named.length ? ` and ${total - named.length} more` : "");
}
