// A command's change or a checkpoint, on disk: a line of JSON (the summary), a second one (the body), and the
// hash of both. The contents that it refers to are in the project's store.
import { join } from "node:path";
import { isMissing, ToolError } from "#base/errors.ts";
import { namesIn, removeIfThere } from "#base/files/entries.ts";
import { replaceText } from "#base/files/flush.ts";
import type { RefChanges } from "../../git/state/mod.ts";
import {
  damagedRecord,
  damagedSummary,
  hashText,
  readSummary,
  type State,
  type Summary,
} from "../../transaction/internals.ts";
import type { TreeEntry } from "./tree.ts";

export const SNAPSHOT_FORMAT = 2;

export interface SnapshotSummary extends Summary {
  /** An "edit" was made by a client's own tool. */
  kind: "command" | "checkpoint" | "edit";
  /** The command, or the checkpoint's name. */
  label: string;
  /** Why the command was run. */
  reason?: string;
  /** What it did to git, in words. */
  git?: string[];
  /** The id that was taken when the command began. */
  startId?: string;
  /** Nobody saw the command end, and a later call made this record. */
  interrupted?: boolean;
  /** Another command ran at the same time, and may have the same changes in its record. */
  shared?: boolean;
  /** It spans a time in which a person may have edited too, so it is undone only when it is named. */
  mayHoldOthers?: boolean;
}

/** How one path changed. Lists of these have each folder before what it holds. */
export interface Difference {
  path: string;
  before: State;
  after: State;
}

/** What changed in one git folder. */
export interface RepositoryChange extends RefChanges {
  path: string;
  /** The index, the settings, and a merge or rebase under way. */
  files: Difference[];
  /** Set if the folder was made, removed or replaced. It is then restored whole, and the above are empty. */
  whole?: { before?: TreeEntry; after?: TreeEntry };
  /** The folder that had the objects, and its listing from before. */
  objects?: { path: string; listing: string };
  /** Objects are gone that no new pack explains. */
  lostObjects?: boolean;
  /** HEAD's value and its commit afterwards. */
  head?: string;
  commit?: string;
  /** When the last of its files was written. */
  changedAt: number;
}

/** What differs between two snapshots. */
export interface Comparison {
  differences: Difference[];
  repositories: RepositoryChange[];
  /** What has changed, but is not in the earlier snapshot. */
  unrecorded: string[];
  /** The caches that are gone. */
  lostCaches: string[];
  /** New files that may be the only copy of something unrecorded. Only a forced undo removes them. */
  onlyCopies: string[];
}

export interface SnapshotBody extends Partial<Comparison> {
  /** A checkpoint's snapshot. */
  tree?: string;
  differences: Difference[];
  /** What was last written after an interrupted command had ended, and so may not be its work. */
  writtenLater?: Difference[];
  repositoriesWrittenLater?: RepositoryChange[];
  /** Format 1 kept nothing of git but which repositories' HEAD had moved. */
  movedHeads?: string[];
}

/** "v1" is the version of the folder's layout. Each record has a format of its own. */
export function storesFolder(stateDir: string): string {
  return join(stateDir, "snapshots", "v1");
}

/** The records of one store. They appear by a rename, so reading them takes no lock. */
export class SnapshotRecords {
  readonly #folder: string;

  constructor(store: string) {
    this.#folder = join(store, "records");
  }

  /** Newest first. */
  ids(): string[] {
    return namesIn(this.#folder).filter((name) => /^[0-9a-z]+$/.test(name)).sort().reverse();
  }

  summary(id: string): SnapshotSummary {
    const summary = readSummary(join(this.#folder, id)) as SnapshotSummary | undefined;
    return summary?.id === id ? summary : { ...damagedSummary(id), kind: "command", label: "" };
  }

  body(id: string): SnapshotBody {
    const [summary, body, hash] = Deno.readTextFileSync(join(this.#folder, id)).split("\n");
    if (hash !== hashText(summary + body)) throw damagedRecord(id, "it does not match its checksum");
    if (JSON.parse(summary).format <= SNAPSHOT_FORMAT) return JSON.parse(body);
    throw new ToolError(
      "unsupported",
      `Change ${id} was recorded by a newer codextools.`,
      "Use that version.",
    );
  }

  add(summary: SnapshotSummary, body: SnapshotBody): void {
    const lines = [JSON.stringify(summary), JSON.stringify(body)];
    replaceText(join(this.#folder, summary.id), [...lines, hashText(lines.join(""))].join("\n"));
  }

  /** Changes what a summary says. A record that is gone or damaged stays so. */
  amend(id: string, facts: Partial<SnapshotSummary>): void {
    try {
      this.add({ ...this.summary(id), ...facts }, this.body(id));
    } catch (error) {
      if (!(error instanceof ToolError) && !isMissing(error)) throw error;
    }
  }

  remove(id: string): void {
    removeIfThere(join(this.#folder, id));
  }
}
