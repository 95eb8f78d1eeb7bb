// A recorded change as a list of files, each with a way to get its bytes from before and after.
import { join } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { utf8 } from "#base/text/strings.ts";
import {
  bytesOf,
  type Digest,
  digestOf,
  type FileRange,
  headHash,
  sameDigest,
} from "../../../_engines/transaction/content.ts";
import type { FiledRecord, Journal } from "../../../_engines/transaction/journal.ts";
import { readChange, readWholeChange, requireIntact } from "../../../_engines/transaction/record.ts";
import {
  type ChangedPath,
  changedPathsOf,
  type Difference,
} from "../../../_engines/history/snapshots/difference.ts";
import { MAX_RECORDED_FILE } from "../../../_engines/history/snapshots/limits.ts";
import {
  modeOf,
  newBytesOf,
  oldBytesOf,
  type Put,
  type Rename,
  type Rewrite,
  type State,
} from "../../../_engines/transaction/steps.ts";
import { namesIn } from "../../../_engines/transaction/under_way.ts";

/** A file or a link at one moment. `read` gives undefined if the bytes are too many or were not kept. */
export interface Version {
  path: string;
  mode: number | "link";
  read(): Promise<Uint8Array | undefined>;
}

/** A folder has neither version. */
export interface ChangedFile {
  path: string;
  status: ChangedPath["status"] | "renamed";
  before?: Version;
  after?: Version;
}

/** Finds bytes by their digest. */
export type ContentSource = (wanted: Digest, path: string) => Promise<Uint8Array | undefined>;

function versionOf(path: string, state: State, source: ContentSource): Version | undefined {
  if (state.kind === "link") return { path, mode: "link", read: () => Promise.resolve(utf8(state.target)) };
  if (state.kind !== "file") return undefined;
  return {
    path,
    mode: state.mode,
    read: async () => state.size > MAX_RECORDED_FILE ? undefined : await source(state, path),
  };
}

/** The file as it is now, if it still holds those bytes. */
export const fromDisk: ContentSource = async (wanted, path) => {
  const info = lstat(path);
  if (!info?.isFile || info.size !== wanted.size) return undefined;
  const bytes = await bytesOf({ file: path, offset: 0, size: info.size });
  return sameDigest(await digestOf(bytes), wanted) ? bytes : undefined;
};

export function filesOfDifferences(differences: Difference[], source: ContentSource): ChangedFile[] {
  const named = new Map(changedPathsOf(differences).map(({ path, status }) => [path, status]));
  return differences.filter(({ path }) => named.has(path)).map(({ path, before, after }) => ({
    path,
    status: named.get(path)!,
    before: versionOf(path, before, source),
    after: versionOf(path, after, source),
  }));
}

/** A record keeps the new bytes only of small files. A later edit of a large one has kept them as its old bytes. */
function fromLaterEdits(journal: Journal, { summary }: FiledRecord): ContentSource {
  let kept: Map<string, FileRange> | undefined;
  return async (wanted) => {
    if (!kept) {
      kept = new Map();
      for (const later of journal.history(summary.workspace)) {
        if (later.summary.id <= summary.id) break;
        const change = readChange(later.file);
        change?.steps.forEach((step, index) =>
          kept!.set(oldBytesOf(step)?.hash ?? "", change.stored[index][0])
        );
      }
    }
    const range = kept.get(wanted.hash);
    return range && sameDigest(await digestOf(range), wanted) ? await bytesOf(range) : undefined;
  };
}

/** The net effect of a tool's steps. `elsewhere` is asked for bytes that neither the journal nor the disk has. */
export function filesOfEdit(record: FiledRecord, journal: Journal, elsewhere: ContentSource): ChangedFile[] {
  const { id } = record.summary;
  const { steps, stored, inEffect } = readWholeChange(record.file, id);
  const later = fromLaterEdits(journal, record);
  const search: ContentSource = async (wanted, path) =>
    await fromDisk(wanted, path) ?? await later(wanted, path) ?? await elsewhere(wanted, path);
  const sourceOf = (range: FileRange, kept: Digest | undefined): ContentSource =>
    !kept ? search : async () => {
      await requireIntact(range, kept, id);
      return await bytesOf(range);
    };
  /** By the path that each has after the steps so far. */
  const files = new Map<string, { existed: boolean; exists: boolean; before?: Version; after?: Version }>();

  function note(path: string, existed: boolean, exists: boolean, before?: Version, after?: Version): void {
    const earlier = files.get(path) ?? { existed, before };
    // A file that was only moved so far has shown no bytes yet, and this step has its old ones.
    const needsBytes = earlier.before?.read === noBytes && before;
    const first = needsBytes ? { ...before, path: earlier.before!.path } : earlier.before;
    files.set(path, { existed: earlier.existed, before: first, exists, after });
  }
  function put(step: Put, [old, fresh]: FileRange[]): void {
    const { path, before, after } = step;
    const [first, second] = [
      versionOf(path, before, sourceOf(old, oldBytesOf(step))),
      versionOf(path, after, sourceOf(fresh, newBytesOf(step))),
    ];
    // A step that sets only the mode keeps no bytes, and a patch needs none to show it.
    const isModeOnly = before.kind === "file" && !oldBytesOf(step);
    const read = files.get(path)?.after?.read ?? noBytes;
    const versions = isModeOnly ? [{ ...first!, read }, { ...second!, read }] : [first, second];
    note(path, before.kind !== "absent", after.kind !== "absent", versions[0], versions[1]);
  }
  function rewrite({ path, offset, head, before, after }: Rewrite, [old, fresh]: FileRange[]): void {
    const side = (range: FileRange, tail: Digest): Version => ({
      path,
      mode: modeNow(path),
      async read() {
        if (offset + tail.size > MAX_RECORDED_FILE) return undefined;
        const start = await unchangedStart(path, offset, head);
        const end = (await sourceOf(range, tail)(tail, path))!;
        return start && await new Blob([start, end] as BlobPart[]).bytes();
      },
    });
    note(path, true, true, side(old, before), side(fresh, after));
  }
  function rename({ from, path, fingerprint }: Rename): void {
    // A move keeps no list of what it moved, so a folder's files are those that it holds now.
    const inside = fingerprint === "directory" ? filesBelow(path) : [""];
    for (const rest of inside) {
      const moved = files.get(from + rest);
      const unchanged = { path: from + rest, mode: modeNow(path + rest), read: noBytes };
      const after = { ...moved?.after ?? unchanged, path: path + rest };
      if (files.get(path + rest)?.before) {
        // Git takes no rename onto a name that the same patch deletes, so this needs the moved bytes.
        const read = async () => await search(digestIn(fingerprint), path + rest);
        note(from + rest, true, false, { ...unchanged, read });
        note(path + rest, true, true, undefined, after.read === noBytes ? { ...after, read } : after);
      } else {
        files.delete(from + rest);
        files.set(path + rest, { existed: true, before: unchanged, ...moved, exists: true, after });
      }
    }
    if (inside.length === 0) {
      note(from, true, false);
      note(path, false, true);
    }
  }

  steps.forEach((step, index) => {
    if (!inEffect[index]) return;
    if (step.op === "rename") rename(step);
    else if (step.op === "rewrite") rewrite(step, stored[index]);
    else if (!step.incidental) put(step, stored[index]);
  });
  return [...files].filter(([, { existed, exists }]) => existed || exists).map(
    ([path, file]): ChangedFile => {
      const { existed, exists, after } = file;
      const isRenamed = file.before && after && file.before.path !== path;
      const status = !existed ? "added" : !exists ? "deleted" : isRenamed ? "renamed" : "modified";
      return { path, status, before: file.before, after };
    },
  ).sort((a, b) => a.path < b.path ? -1 : 1);
}

/** A file's fingerprint covers its first megabyte, so for a larger one this matches nothing. */
function digestIn(fingerprint: string): Digest {
  const [, size, hash = "none"] = fingerprint.split(" ");
  return { size: Number(size), hash };
}

function noBytes(): Promise<Uint8Array> {
  return Promise.resolve(new Uint8Array());
}

function modeNow(path: string): Version["mode"] {
  const info = lstat(path);
  return info?.isSymlink ? "link" : info ? modeOf(info) : 0o644;
}

/** What an append left as it was, if the file still starts with that. */
async function unchangedStart(path: string, size: number, head: string): Promise<Uint8Array | undefined> {
  if (size === 0) return new Uint8Array();
  const info = lstat(path);
  const isThere = info?.isFile && info.size >= size && await headHash(path, size) === head;
  return isThere ? await bytesOf({ file: path, offset: 0, size }) : undefined;
}

/** Each as the text to add to the folder's path. */
function filesBelow(folder: string, path: string = folder): string[] {
  if (!lstat(path)?.isDirectory) return path === folder ? [] : [path.slice(folder.length)];
  return namesIn(path).flatMap((name) => filesBelow(folder, join(path, name)));
}
