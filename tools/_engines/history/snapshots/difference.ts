import { isWithin } from "#base/files/location.ts";
import type { State } from "../../transaction/steps.ts";

/** How one path changed. Lists of these have each folder before what it holds. */
export interface Difference {
  path: string;
  before: State;
  after: State;
}

/** What has changed, but cannot be restored. */
export interface BeyondUndo {
  unrecorded: string[];
  /** The repositories whose HEAD has moved. */
  movedHeads: string[];
}

export interface ChangedPath {
  path: string;
  status: "added" | "deleted" | "modified";
}

export function statusOf(before: State, after: State): ChangedPath["status"] {
  return before.kind === "absent" ? "added" : after.kind === "absent" ? "deleted" : "modified";
}

/** The paths worth naming: a folder that came or went is implied by what it holds. */
export function changedPathsOf(differences: Difference[]): ChangedPath[] {
  return differences.flatMap(({ path, before, after }, index) => {
    const status = statusOf(before, after);
    const next = differences[index + 1];
    return status !== "modified" && next && isWithin(next.path, path) ? [] : { path, status };
  });
}
