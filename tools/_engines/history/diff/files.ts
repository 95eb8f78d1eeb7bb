// Changes as a list of files, each with a way to get its bytes from before and after.
import { dirname, join, sep } from "node:path";
import { lstat, namesIn } from "#base/files/entries.ts";
import { utf8 } from "#base/text/strings.ts";
import { bytesOf } from "../../transaction/mod.ts";
import { headHash, MAX_INLINE_FILE, modeOf, type Rename, type State } from "../../transaction/internals.ts";
import type { ChangeBody, EntryStep, LazyContent, TailStep } from "../change.ts";
import { databaseOf } from "../databases.ts";
import { merge } from "./merge.ts";

/** A file or a link at one moment. */
export interface Version {
  path: string;
  mode: number | "link";
  /** Absent where it is not known without reading. */
  hash?: string;
  size?: number;
  /** The encoding that an edit named for it. */
  encoding?: string;
  /** Undefined if the bytes are too many or were not kept. */
  read(): Promise<Uint8Array | undefined>;
}

/** A folder has neither version. */
export interface ChangedFile {
  path: string;
  status: "added" | "deleted" | "modified" | "renamed";
  before?: Version;
  after?: Version;
}

interface Net {
  existed: boolean;
  exists: boolean;
  before?: Version;
  after?: Version;
}

/** Stands for the bytes of a file that was only moved or given another mode. A patch needs none to show that. */
function noBytes(): Promise<Uint8Array> {
  return Promise.resolve(new Uint8Array());
}

async function smallBytes(size: number, content: LazyContent): Promise<Uint8Array | undefined> {
  const found = size > MAX_INLINE_FILE ? undefined : await content();
  return found && await bytesOf(found);
}

function versionOf(path: string, state: State, content: LazyContent): Version | undefined {
  if (state.kind === "link") {
    return {
      path,
      mode: "link",
      hash: state.target,
      read: () => Promise.resolve(utf8(state.target)),
    };
  }
  if (state.kind !== "file") return undefined;
  const { mode, hash, size, encoding } = state;
  return { path, mode, hash, size, encoding, read: () => smallBytes(size, content) };
}

/** The first version with an edit that someone else made between two changes, so that no diff shows it as theirs. */
function withEditBetween(first: Version, left: Version, found: Version): Version {
  async function read(): Promise<Uint8Array | undefined> {
    const [base, ours, theirs] = await Promise.all([left, first, found].map((version) => version.read()));
    const merged = base && ours && theirs && merge(base, ours, theirs);
    return merged instanceof Uint8Array ? merged : ours;
  }
  return { ...first, hash: undefined, read };
}

/** The net effect of some changes, given oldest first. Git's own files are left out. */
export function filesOf(bodies: ChangeBody[]): ChangedFile[] {
  /** By the path that each has after the steps so far. */
  const files = new Map<string, Net>();

  function note(path: string, existed: boolean, exists: boolean, before?: Version, after?: Version): void {
    const earlier: Net = files.get(path) ?? { existed, exists, before };
    let first = earlier.before;
    // A file that was only moved so far has shown no bytes yet, and this step has its old ones.
    if (first?.read === noBytes && before) first = { ...before, path: first.path, mode: first.mode };
    else if (first && earlier.after?.hash && before?.hash && earlier.after.hash !== before.hash) {
      first = withEditBetween(first, earlier.after, before);
    }
    files.set(path, { existed: earlier.existed, before: first, exists, after });
  }

  function put({ path, before, after, oldContent, newContent }: EntryStep): void {
    let sides = [versionOf(path, before, oldContent), versionOf(path, after, newContent)];
    if (sides[0] && sides[0].hash === sides[1]?.hash) {
      const read = files.get(path)?.after?.read ?? noBytes;
      sides = sides.map((side) => ({ ...side!, read }));
    }
    note(path, before.kind !== "absent", after.kind !== "absent", sides[0], sides[1]);
  }

  function rewrite({ path, offset, head, before, after, oldContent, newContent }: TailStep): void {
    const known = files.get(path)?.after;
    const side = (size: number, content: LazyContent): Version => ({
      path,
      mode: modeNow(path),
      size: offset + size,
      async read() {
        const end = await smallBytes(offset + size, content);
        const start = end &&
          (offset === 0 ? new Uint8Array() : await unchangedStart(path, offset, head, known));
        return start && await new Blob([start, end] as BlobPart[]).bytes();
      },
    });
    note(path, true, true, side(before.size, oldContent), side(after.size, newContent));
  }

  function rename({ from, path, fingerprint }: Rename): void {
    // A move keeps no list of what it moved, so a folder's files are those that it holds now or were changed in it.
    const changedInside = (): string[] =>
      [...files].filter(([each, { after }]) => after && each.startsWith(from + sep)).map(([each]) =>
        each.slice(from.length)
      );
    const inside = fingerprint === "directory"
      ? [...new Set([...filesBelow(path), ...changedInside()])]
      : [""];
    for (const rest of inside) {
      const moved = files.get(from + rest);
      const unchanged = { path: from + rest, mode: modeNow(path + rest), read: noBytes };
      const after = { ...moved?.after ?? unchanged, path: path + rest };
      if (files.get(path + rest)?.before) {
        // Git takes no rename onto a name that the same patch deletes, so this needs the moved bytes.
        const [, size, head] = fingerprint.split(" ");
        const read = (): Promise<Uint8Array | undefined> => unchangedStart(path + rest, Number(size), head);
        note(from + rest, true, false, moved?.after ?? { ...unchanged, read });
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

  for (const step of bodies.flatMap(({ steps }) => steps)) {
    if (step.path.includes(`${sep}.git${sep}`)) continue;
    if (step.op === "rename") rename(step);
    else if (step.op === "rewrite") rewrite(step);
    else if (!step.incidental) put(step);
  }
  const parents = new Set(files.keys().map((path) => dirname(path)));
  return [...files].flatMap(([path, { existed, exists, before, after }]): ChangedFile[] => {
    const isRenamed = before && after && before.path !== path;
    const isSame = !isRenamed && before?.hash !== undefined && before.hash === after?.hash &&
      before.mode === after.mode;
    const isImplied = !before && !after && existed !== exists && parents.has(path);
    const isOfDatabase = databaseOf(path) !== path && files.has(databaseOf(path));
    const isDatabaseItself = isSame && files.has(`${path}-wal`);
    if ((!existed && !exists) || (isSame && !isDatabaseItself) || isImplied || isOfDatabase) return [];
    return [{
      path,
      status: !existed ? "added" : !exists ? "deleted" : isRenamed ? "renamed" : "modified",
      before,
      after,
    }];
  }).sort((a, b) => a.path < b.path ? -1 : 1);
}

function modeNow(path: string): Version["mode"] {
  const info = lstat(path);
  return info?.isSymlink ? "link" : info ? modeOf(info) : 0o644;
}

/** What a step left as it was, if an earlier version or the file itself still starts with that. */
async function unchangedStart(
  path: string,
  size: number,
  head: string,
  earlier?: Version,
): Promise<Uint8Array | undefined> {
  const info = lstat(path);
  const onDisk = info?.isFile && info.size >= size && size <= MAX_INLINE_FILE
    ? { file: path, offset: 0, size }
    : undefined;
  for (const source of [(await earlier?.read())?.subarray(0, size), onDisk]) {
    if (source && await headHash(source, size) === head) return await bytesOf(source);
  }
}

/** Each as the text to add to the folder's path. */
function filesBelow(folder: string, path: string = folder): string[] {
  if (!lstat(path)?.isDirectory) return path === folder ? [] : [path.slice(folder.length)];
  return namesIn(path).flatMap((name) => filesBelow(folder, join(path, name)));
}
