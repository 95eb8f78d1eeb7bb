// A command's change or a checkpoint, on disk: a line of JSON (the summary), a second one (the body), and the
// hash of both. The contents that it refers to are in the workspace's pack.
import { join } from "node:path";
import { hashText } from "../../transaction/content.ts";
import { damagedSummary } from "../../transaction/journal.ts";
import { damagedRecord, readSummary, type Summary } from "../../transaction/record.ts";
import { namesIn } from "../../transaction/under_way.ts";
import type { BeyondUndo, Difference } from "./difference.ts";

/** It is part of the store's path, so that versions with different formats never meet. */
export const SNAPSHOT_FORMAT = 1;

const ID = /^[0-9a-z]+$/;

export interface SnapshotSummary extends Summary {
  kind: "command" | "checkpoint";
  /** The command, or the checkpoint's name. */
  label: string;
  /** The process that ran the command was killed, and a later one made this record. */
  interrupted?: boolean;
}

export interface SnapshotBody extends Partial<BeyondUndo> {
  /** A checkpoint's snapshot. */
  tree?: string;
  /** What a command changed. */
  differences: Difference[];
  /** What was last written after an interrupted command had ended, and so may not be its work. */
  writtenLater?: Difference[];
}

export function storesFolder(stateDir: string): string {
  return join(stateDir, "snapshots", `v${SNAPSHOT_FORMAT}`);
}

export function storeFolder(stateDir: string, workspace: string): string {
  return join(storesFolder(stateDir), hashText(workspace));
}

/** The records of one store. They appear by a rename, so reading them takes no lock. */
export class SnapshotRecords {
  readonly #folder: string;

  constructor(store: string) {
    this.#folder = join(store, "records");
  }

  /** Newest first. */
  ids(): string[] {
    return namesIn(this.#folder).filter((name) => ID.test(name)).sort().reverse();
  }

  /** Newest first. */
  *summaries(): Generator<SnapshotSummary> {
    for (const id of this.ids()) yield this.summary(id);
  }

  summary(id: string): SnapshotSummary {
    const summary = readSummary(join(this.#folder, id)) as SnapshotSummary | undefined;
    return summary?.id === id ? summary : { ...damagedSummary(id), kind: "command", label: "" };
  }

  body(id: string): SnapshotBody {
    const [summary, body, hash] = Deno.readTextFileSync(join(this.#folder, id)).split("\n");
    if (hash === hashText(summary + body)) return JSON.parse(body);
    throw damagedRecord(id, "it does not match its checksum");
  }

  add(summary: SnapshotSummary, body: SnapshotBody): void {
    const lines = [JSON.stringify(summary), JSON.stringify(body)];
    const draft = join(this.#folder, "record.new");
    Deno.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(draft, [...lines, hashText(lines.join(""))].join("\n"), { mode: 0o600 });
    Deno.renameSync(draft, join(this.#folder, summary.id));
  }

  remove(id: string): void {
    Deno.removeSync(join(this.#folder, id));
  }
}
