import { join } from "node:path";
import { isMissing } from "#base/errors.ts";
import { removeIfThere } from "./apply.ts";
import { hashText } from "./content.ts";
import { JOURNAL_KEEPS } from "./limits.ts";
import { JOURNAL_FORMAT, readSummary, type Summary } from "./record.ts";
import { journalFolder, namesIn, underWayFolder } from "./under_way.ts";
import { forgetDeadWriters } from "./writer.ts";
import { lstat } from "#base/files/entries.ts";

const SUFFIX = ".change";
const DAY_MS = 24 * 60 * 60 * 1000;

export interface FiledRecord {
  summary: Summary;
  file: string;
}

/** The journal's files: a folder of records for each workspace, and the changes under way. */
export class Journal {
  readonly folder: string;
  readonly underWay: string;

  constructor(readonly stateDir: string) {
    this.folder = journalFolder(stateDir);
    this.underWay = underWayFolder(stateDir);
  }

  /** Where a change keeps another name for each hard-linked file that it deletes, so that undo can link it again. */
  linksFolder(id = ""): string {
    return join(this.folder, "links", id);
  }

  /** Moves the record of a change that has ended into the history. */
  file(record: string, { id, workspace }: Summary): void {
    const folder = this.#folderOf(workspace);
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

  /** A workspace's changes, newest first. */
  history(workspace: string): Generator<FiledRecord> {
    return recordsIn(this.#folderOf(workspace));
  }

  /** The history that holds this change, whichever workspace it belongs to. */
  historyWith(id: string): Generator<FiledRecord> | undefined {
    const folder = this.#workspaceFolders().find((each) => idsIn(each).includes(id));
    return folder === undefined ? undefined : recordsIn(folder);
  }

  /** The record files of the wanted ids in every workspace that has had a change since `time`, by id. */
  filedSince(time: number, isWanted: (id: string) => boolean): [id: string, file: string][] {
    const folders = this.#workspaceFolders().filter((each) => (lstat(each)?.mtime?.getTime() ?? 0) >= time);
    return folders.flatMap((folder) =>
      idsIn(folder).filter(isWanted).map((id): [string, string] => [id, join(folder, id + SUFFIX)])
    );
  }

  /** Drops the oldest changes beyond the limits. */
  prune(): void {
    const records = this.#workspaceFolders().flatMap((folder) =>
      idsIn(folder).map((id) => ({ id, file: join(folder, id + SUFFIX) }))
    );
    let bytes = 0;
    records.sort((a, b) => a.id < b.id ? 1 : -1).forEach(({ id, file }, index) => {
      // Another process may be pruning too.
      const { size = 0, mtime = new Date(0) } = lstat(file) ?? {};
      bytes += size;
      const isFresh = Date.now() - mtime!.getTime() < JOURNAL_KEEPS.days * DAY_MS;
      if (isFresh && bytes <= JOURNAL_KEEPS.bytes && index < JOURNAL_KEEPS.changes) return;
      this.drop(file, id);
    });
    forgetDeadWriters(this.stateDir);
  }

  #folderOf(workspace: string): string {
    return join(this.folder, "workspaces", hashText(workspace));
  }

  #workspaceFolders(): string[] {
    const parent = join(this.folder, "workspaces");
    return namesIn(parent).map((name) => join(parent, name));
  }
}

function* recordsIn(folder: string): Generator<FiledRecord> {
  for (const id of idsIn(folder).sort().reverse()) {
    const file = join(folder, id + SUFFIX);
    const summary = readSummary(file) ?? (lstat(file) && damagedSummary(id));
    if (summary) yield { summary, file };
  }
}

function idsIn(folder: string): string[] {
  return namesIn(folder).filter((name) => name.endsWith(SUFFIX)).map((name) => name.slice(0, -SUFFIX.length));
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
