import { basename, dirname, join } from "node:path";
import { systemCode, ToolError } from "#base/errors.ts";
import { USER_ID } from "#base/system/platform.ts";
import type { Access, PathPolicy } from "../../../policy/paths.ts";
import { formatBytes } from "#base/text/strings.ts";
import { lstat, requireFile } from "#base/files/entries.ts";
import { asStored } from "#base/files/location.ts";
import { UMASK } from "./apply.ts";
import { bytesOf, type Content, digestOf, headHash } from "./content.ts";
import { MAX_CHANGE, MAX_EDITED_FILE } from "./limits.ts";
import type { Spool } from "./spool.ts";
import {
  ABSENT,
  type FileState,
  fingerprintOf,
  onlyChangesCase,
  type PlannedStep,
  type Put,
  type State,
  stateOf,
  storedSizes,
} from "./steps.ts";
import { inodeOf } from "./hard_links.ts";

/** What the plan knows of one path. */
interface PlannedEntry {
  state: State;
  seen?: Deno.FileInfo | null;
  /** The planned step that leaves it in this state. */
  planned?: PlannedStep;
}

export function tooLargeToRecord(): ToolError {
  const limit = `${formatBytes(MAX_CHANGE.bytes)} of old content or ${MAX_CHANGE.entries} entries`;
  const next = "Nothing was changed. Pass permanent: true to do it without undo.";
  return new ToolError("too_large", `This change is too large to record for undo: over ${limit}.`, next);
}

/**
 * Works a change out without touching anything. It answers as if its steps had been taken,
 * so that later steps build on earlier ones. Every path that it changes passes the policy.
 */
export class Plan {
  readonly steps: PlannedStep[] = [];
  /** Paths to remove for good once the change is whole. */
  readonly discards: string[] = [];
  /** The change that this one takes back. */
  undoes?: { id: string; workspace: string; part?: string[] };
  /** The checkpoint that this change goes back to. */
  returnsTo?: string;
  readonly #entries = new Map<string, PlannedEntry>();
  /** Folders that this plan moves or deletes, so the disk is out of date below them. */
  readonly #replaced = new Set<string>();
  readonly #namesByInode = new Map<string, string>();
  #recordedBytes = 0;

  constructor(readonly paths: PathPolicy, readonly permanent: boolean, private readonly spool: Spool) {}

  get isUndo(): boolean {
    return this.undoes !== undefined || this.returnsTo !== undefined;
  }

  get isOverLimit(): boolean {
    return !this.permanent &&
      (this.#recordedBytes > MAX_CHANGE.bytes || this.steps.length >= MAX_CHANGE.entries);
  }

  /** Checks a path and gives its real location. The methods that take `real` expect one. */
  locate(path: string, access: Access): string {
    if (!this.#entries.has(path) && !this.isReplaced(path)) return this.paths.check(path, access);
    if (this.#entries.get(path)?.state.kind === "link") return this.paths.check(path, access);
    this.paths.checkReal(path, access);
    return path;
  }

  /** Whether an earlier step has removed or made this path or a folder above it. */
  isReplaced(real: string): boolean {
    if (this.#replaced.size === 0) return false;
    for (let at = real; at !== dirname(at); at = dirname(at)) if (this.#replaced.has(at)) return true;
    return this.#replaced.has(asStored(real));
  }

  async state(real: string): Promise<State> {
    return (await this.#entry(real)).state;
  }

  /** As `state`, without reading a file. */
  exists(real: string): boolean {
    const known = this.#entries.get(real);
    return known ? known.state.kind !== "absent" : !this.isReplaced(real) && lstat(real) !== undefined;
  }

  /**
   * A file's bytes, with the planned edits. `real` is where to write them back:
   * for a file with several hard links it is the same whichever name was given.
   */
  async readFile(path: string): Promise<{ real: string; bytes: Uint8Array }> {
    let real = this.locate(path, "read");
    const info = this.#entries.get(real)?.planned || this.isReplaced(real) ? undefined : lstat(real);
    if (info && (info.nlink ?? 1) > 1) {
      const inode = inodeOf(info);
      this.#namesByInode.set(inode, real = this.#namesByInode.get(inode) ?? real);
    }
    const content = this.#entries.get(real)?.planned?.content;
    if (content) return { real, bytes: await bytesOf(content) };
    if (requireFile(info, this.paths.show(path)).size > MAX_EDITED_FILE) {
      const cause = `${this.paths.show(path)} is over ${
        formatBytes(MAX_EDITED_FILE)
      }, the limit for editing.`;
      throw new ToolError("too_large", cause);
    }
    const bytes = Deno.readFileSync(real);
    if (!this.#entries.has(real)) {
      this.#entries.set(real, { state: await stateOf(real, info, bytes), seen: info });
    }
    return { real, bytes };
  }

  /** Creates or replaces a file, and its parents. Links, the mode and the owner stay. */
  async writeFile(
    path: string,
    content: Content,
    wanted: Partial<Pick<FileState, "mode" | "mtime">> = {},
  ): Promise<void> {
    const real = this.locate(path, "write");
    const { state, seen } = await this.#entry(real);
    if (seen) requireWritable(real, requireFile(seen, this.paths.show(path)), this.paths.show(path));
    else if (state.kind === "absent") await this.makeFolder(dirname(real), true);
    else if (state.kind !== "file") {
      throw new ToolError("conflict", `${this.paths.show(path)} is not a file.`);
    }
    const kept = state.kind === "file" ? state : { mode: 0o666 & ~UMASK };
    const after: FileState = {
      ...kept,
      kind: "file",
      mtime: undefined,
      ...wanted,
      ...await digestOf(content),
    };
    await this.put(real, after, { content });
  }

  /** Replaces an existing file's bytes from `offset` on, in place. Only those bytes are read and recorded. */
  async rewriteTail(real: string, offset: number, content: Content): Promise<void> {
    const seen = requireFile(lstat(real), this.paths.show(real));
    requireWritable(real, seen, this.paths.show(real));
    const before = await digestOf({ file: real, offset, size: seen.size - offset });
    const head = await headHash(real, offset);
    this.#add({
      step: { op: "rewrite", path: real, offset, head, before, after: await digestOf(content) },
      content,
      seen,
    });
  }

  /** Makes a folder and the ones above it, unless they are there. */
  async makeFolder(real: string, incidental = false): Promise<void> {
    const { kind } = await this.state(real);
    if (kind === "directory") return;
    if (kind !== "absent") {
      throw new ToolError("conflict", `${this.paths.show(real)} is in the way: it is not a folder.`);
    }
    // A folder "a.jar!" would answer later reads of "a.jar!/entry", as if the archive had been changed.
    if (incidental && real.endsWith("!") && lstat(real.slice(0, -1))?.isFile) {
      const cause = `The entries of ${this.paths.show(real.slice(0, -1))} can be read but not written.`;
      throw new ToolError("unsupported", cause, "Change the archive with a program such as zip or jar.");
    }
    await this.makeFolder(dirname(real), true);
    await this.put(real, { kind: "directory", mode: 0o777 & ~UMASK }, { incidental });
  }

  /** Sets one entry. Its parent must be there, and a folder that it replaces must be empty. */
  async put(
    real: string,
    after: State,
    extras: Pick<PlannedStep, "content" | "linkTo"> & Pick<Put, "incidental"> = {},
  ): Promise<void> {
    const { linkTo, incidental } = extras;
    const { state, seen, planned: earlier } = await this.#entry(real);
    if (state.kind !== after.kind && state.kind !== "absent" && after.kind !== "absent") {
      await this.put(real, ABSENT);
      return this.put(real, after, extras);
    }
    const content = extras.content instanceof Uint8Array ? this.spool.keep(extras.content) : extras.content;
    // A file that only this plan has written is not on disk to be recorded, so the two steps become one.
    const merges = earlier?.step.op === "put" && state.kind === "file";
    const planned = merges
      ? Object.assign(earlier, { step: { ...earlier.step, after }, content, linkTo })
      : this.#add({
        step: { op: "put", path: real, before: state, after, incidental },
        content,
        linkTo,
        seen,
      });
    this.#entries.set(real, { state: after, planned });
    if (state.kind !== after.kind && (state.kind !== "absent" || after.kind !== "file")) {
      this.#replaced.add(real);
    }
  }

  /** Renames an entry that is on disk to a free name whose parent is there. */
  async rename(from: string, to: string): Promise<void> {
    const seen = lstat(from);
    const isFreeOnDisk = !this.isReplaced(to) && !onlyChangesCase({ from, path: to });
    this.#add({
      step: { op: "rename", from, path: to, fingerprint: await fingerprintOf(from, seen) },
      seen: isFreeOnDisk ? null : undefined,
    });
    this.#entries.set(from, { state: ABSENT });
    this.#entries.delete(to);
    this.#replaced.add(from);
  }

  /** Removes an entry with all below it, unrecorded. Until the change is whole it only moves aside. */
  async discard(real: string): Promise<void> {
    const aside = join(dirname(real), `.codextools-${crypto.randomUUID()}.tmp`);
    await this.rename(real, aside);
    this.discards.push(aside);
  }

  /** For a name that an earlier step has removed in another spelling, on a volume that ignores case. */
  assumeRemoved(real: string): void {
    this.#entries.set(real, { state: ABSENT });
    this.#replaced.add(real);
  }

  /** The names in a folder that no step has removed. */
  namesIn(real: string): string[] {
    const onDisk = lstat(real)?.isDirectory ? [...Deno.readDirSync(real)].map((entry) => entry.name) : [];
    return onDisk.filter((name) => this.exists(join(real, name))).sort();
  }

  async #entry(real: string): Promise<PlannedEntry> {
    let entry = this.#entries.get(real);
    if (entry) return entry;
    if (this.isReplaced(real)) return { state: ABSENT };
    const info = lstat(real);
    if (info?.isFile && info.size > MAX_CHANGE.bytes && !this.permanent) throw tooLargeToRecord();
    entry = { state: await stateOf(real, info), seen: info ?? null };
    this.#entries.set(real, entry);
    return entry;
  }

  #add(planned: PlannedStep): PlannedStep {
    const [before, after] = storedSizes(planned.step);
    this.#recordedBytes += Math.max(before, after);
    if (this.isOverLimit) throw tooLargeToRecord();
    this.steps.push(planned);
    return planned;
  }
}

/** Renaming over a file needs no right to the file itself, so its protection is honoured here. */
function requireWritable(real: string, info: Deno.FileInfo, shown: string): void {
  if (info.uid === USER_ID && (info.mode ?? 0) & 0o200) return;
  try {
    Deno.openSync(real, { write: true }).close();
  } catch (error) {
    // Windows says so of a file that is open elsewhere. It may be free by the time of writing.
    if (systemCode(error) === "EBUSY") return;
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    throw new ToolError(
      "failed",
      `${shown} is read-only.`,
      `Change the permissions of ${basename(real)} first.`,
    );
  }
}
