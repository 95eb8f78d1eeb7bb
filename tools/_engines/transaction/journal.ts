import { join } from "node:path";
import { isMissing } from "#base/errors.ts";
import { lstat, namesIn, removeIfThere } from "#base/files/entries.ts";
import { ownBytesBelow } from "./held_files.ts";
import { projectAt } from "./project.ts";
import { JOURNAL_FORMAT, type Summary } from "./record.ts";
import { recordsToDrop } from "./retention.ts";
import { journalFolder, underWayFolder } from "./under_way.ts";
import { forgetDeadWriters } from "./writer.ts";

const SUFFIX = ".change";
/** A folder's time may be rounded down by this much. */
const TIME_STEP_MS = 2000;

export interface FiledRecord {
  id: string;
  file: string;
}

/** The journal's files: a folder of records for each project, and the changes under way. */
export class Journal {
  readonly folder: string;
  readonly underWay: string;

  constructor(readonly stateDir: string) {
    this.folder = journalFolder(stateDir);
    this.underWay = underWayFolder(stateDir);
  }

  /** Where a change keeps its held files, and another name for each hard-linked file that it deletes. */
  linksFolder(id = ""): string {
    return join(this.folder, "links", id);
  }

  /** Moves the record of a change that has ended into the history. */
  file(record: string, { id, workspace, project = workspace }: Summary, key?: string): void {
    const folder = this.folderOf(key ?? projectAt(this.stateDir, project).key);
    try {
      Deno.renameSync(record, join(folder, id + SUFFIX));
    } catch (error) {
      if (!isMissing(error)) throw error;
      Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
      Deno.renameSync(record, join(folder, id + SUFFIX));
    }
  }

  drop(record: string, id: string): void {
    removeIfThere(this.linksFolder(id), true);
    removeIfThere(record);
  }

  /** The keys of the projects that have records. */
  keys(): string[] {
    return namesIn(join(this.folder, "workspaces"));
  }

  folderOf(key: string): string {
    return join(this.folder, "workspaces", key);
  }

  /** A project's records, newest first. */
  records(key: string): FiledRecord[] {
    const folder = this.folderOf(key);
    return namesIn(folder).filter((name) => name.endsWith(SUFFIX)).sort().reverse()
      .map((name) => ({ id: name.slice(0, -SUFFIX.length), file: join(folder, name) }));
  }

  /** The records of every project that has had a change since about this time. */
  recordsSince(time: number): FiledRecord[] {
    const isRecent = (key: string): boolean =>
      (lstat(this.folderOf(key))?.mtime?.getTime() ?? 0) >= time - TIME_STEP_MS;
    return this.keys().filter(isRecent).flatMap((key) => this.records(key));
  }

  /** Drops what each project has beyond its own limits. */
  prune(): void {
    const withLinks = new Set(namesIn(this.linksFolder()));
    for (const key of this.keys()) {
      const records = this.records(key).map(({ id, file }) => {
        // Another process may be pruning too.
        const { size = 0, mtime } = lstat(file) ?? {};
        const held = withLinks.has(id) ? ownBytesBelow(this.linksFolder(id)) : 0;
        return { id, file, time: mtime?.getTime() ?? 0, bytes: size + held };
      });
      for (const { file, id } of recordsToDrop(records)) this.drop(file, id);
    }
    forgetDeadWriters(this.stateDir);
  }
}

/** A damaged record keeps its place in the history, or an undo would take the change before it instead. */
export function damagedSummary(id: string): Summary {
  const time = new Date(parseInt(id, 36) || 0).toISOString();
  return {
    format: JOURNAL_FORMAT,
    id,
    time,
    tool: "(damaged record)",
    workspace: "",
    paths: [],
    path_count: 0,
  };
}
