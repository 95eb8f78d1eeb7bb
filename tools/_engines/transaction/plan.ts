import { basename, dirname, join } from "node:path";
import { systemCode, ToolError } from "#base/errors.ts";
import { USER_ID } from "#base/system/platform.ts";
import type { Access, PathPolicy } from "../../../policy/paths.ts";
import { formatBytes } from "#base/text/strings.ts";
import { advice } from "#base/advice.ts";
import { lstat, namesIn, requireFile } from "#base/files/entries.ts";
import type { RefChanges } from "../git/state/mod.ts";
import { UMASK } from "./apply.ts";
import { bytesOf, type Content, digestOf, headHash, isStamp } from "./content.ts";
import { MAX_CHANGE, MAX_EDITED_FILE, MAX_INLINE_FILE } from "./limits.ts";
import { type PlannedEntry, PlannedTree } from "./planned_tree.ts";
import type { Project } from "./project.ts";
import type { Summary } from "./record.ts";
import type { Spool } from "./spool.ts";
import {
  ABSENT,
  type FileState,
  fingerprintOf,
  oldBytesOf,
  onlyChangesCase,
  type PlannedStep,
  type Put,
  sameContent,
  type State,
  stateOf,
  storedSizes,
} from "./steps.ts";
import { inodeOf } from "./hard_links.ts";

export function tooLargeToRecord(): ToolError {
  const limit = `${MAX_CHANGE.entries} entries, or ${formatBytes(MAX_CHANGE.bytes)} overwritten in place`;
  const next = advice`Nothing was changed. Do it in parts, or pass ${{
    args: { permanent: true },
  }} to do without undo.`;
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
  /** Set if this change is an undo. `paths` are those worth naming. */
  undo?: Pick<Summary, "takesBack" | "returnsTo" | "places" | "paths"> & { project: Project };
  readonly #tree = new PlannedTree();
  readonly #namesByInode = new Map<string, string>();
  #recordedBytes = 0;

  constructor(readonly paths: PathPolicy, readonly permanent: boolean, private readonly spool: Spool) {}

  get isUndo(): boolean {
    return this.undo !== undefined;
  }

  get isOverLimit(): boolean {
    return !this.permanent &&
      (this.#recordedBytes > MAX_CHANGE.bytes || this.steps.length >= MAX_CHANGE.entries);
  }

  /** Checks a path and gives its real location. The methods that take `real` expect one. */
  locate(path: string, access: Access): string {
    if (!this.#tree.get(path) && !this.isReplaced(path)) return this.paths.check(path, access);
    if (this.#tree.get(path)?.state.kind === "link") return this.paths.check(path, access);
    this.paths.checkReal(path, access);
    return path;
  }

  /** Whether an earlier step has removed, made or moved this path or a folder above it. */
  isReplaced(real: string): boolean {
    return this.#tree.onDisk(real) !== real;
  }

  async state(real: string): Promise<State> {
    return (await this.#entry(real)).state;
  }

  /** As `state`, without reading a file. */
  exists(real: string): boolean {
    const known = this.#tree.get(real);
    return known ? known.state.kind !== "absent" : this.#infoOf(real) !== undefined;
  }

  /** The bytes that the file would have by now. */
  async contentOf(real: string): Promise<Content> {
    const { state, content } = await this.#entry(real);
    return content ??
      { file: this.#tree.onDisk(real)!, offset: 0, size: (state as FileState).size, isWholeFile: true };
  }

  /**
   * A file's bytes, with the planned edits. `real` is where to write them back:
   * for a file with several hard links it is the same whichever name was given.
   */
  async readFile(path: string): Promise<{ real: string; bytes: Uint8Array }> {
    let real = this.locate(path, "read");
    const info = this.#tree.get(real)?.content || this.isReplaced(real) ? undefined : lstat(real);
    if (info && (info.nlink ?? 1) > 1) {
      const inode = inodeOf(info);
      this.#namesByInode.set(inode, real = this.#namesByInode.get(inode) ?? real);
    }
    const content = this.#tree.get(real)?.content;
    if (content) return { real, bytes: await bytesOf(content) };
    if (requireFile(info, this.paths.show(path)).size > MAX_EDITED_FILE) {
      const cause = `${this.paths.show(path)} is over ${
        formatBytes(MAX_EDITED_FILE)
      }, the limit for editing.`;
      throw new ToolError("too_large", cause);
    }
    const bytes = Deno.readFileSync(real);
    if (!this.#tree.get(real)) {
      this.#tree.set(real, { state: await stateOf(real, info, bytes), seen: info });
    }
    return { real, bytes };
  }

  /** Creates or replaces a file, and its parents. Links, the mode and the owner stay. */
  async writeFile(
    path: string,
    content: Content,
    wanted: Partial<Pick<FileState, "mode" | "mtime" | "encoding">> = {},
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
    extras: Pick<PlannedStep, "content" | "linkTo"> & Pick<Put, "incidental" | "stays"> = {},
  ): Promise<void> {
    const { linkTo, incidental, stays } = extras;
    const entry = await this.#entry(real);
    const { state, seen, planned: earlier } = entry;
    if (state.kind !== after.kind && state.kind !== "absent" && after.kind !== "absent") {
      await this.put(real, ABSENT);
      return this.put(real, after, extras);
    }
    const isModeOnly = after.kind === "file" && !extras.content && sameContent(state, after);
    // A file that only this plan has written is not on disk to be recorded, so the two steps become one.
    const merges = earlier?.step.op === "put" && state.kind === "file";
    const content = extras.content instanceof Uint8Array
      ? this.spool.keep(extras.content, merges ? earlier.content : undefined)
      : extras.content ?? (isModeOnly ? entry.content : undefined);
    const old = state.kind === "file" && (entry.content || this.isReplaced(real))
      ? await this.contentOf(real)
      : undefined;
    const planned = merges
      ? Object.assign(earlier, { step: { ...earlier.step, after }, content, linkTo })
      : this.#add({
        step: { op: "put", path: real, before: state, after, incidental, stays },
        content,
        old,
        linkTo,
        // What a step has moved is not yet at this path when the replacements are written.
        seen: this.isReplaced(real) ? undefined : seen,
      });
    this.#tree.set(real, { state: after, content, planned });
    if (state.kind !== after.kind && (state.kind !== "absent" || after.kind !== "file")) {
      this.#tree.replace(real);
    }
  }

  /** Renames an entry to a free name whose parent is there. */
  async rename(from: string, to: string): Promise<void> {
    const info = this.#tree.get(from)?.content ? undefined : this.#infoOf(from);
    const fingerprint = await this.fingerprintOf(from);
    const isFreeOnDisk = !this.isReplaced(to) && !onlyChangesCase({ from, path: to });
    this.#add({
      step: { op: "rename", from, path: to, fingerprint, ino: info?.ino ?? undefined },
      seen: isFreeOnDisk ? null : undefined,
    });
    this.#tree.move(from, to, fingerprint === "directory");
  }

  /** Tells cheaply whether a moved entry is still what was moved. */
  async fingerprintOf(real: string): Promise<string> {
    const known = this.#tree.get(real);
    if (!known?.content && (!known || known.state.kind === "file")) {
      return await fingerprintOf(this.#tree.onDisk(real) ?? real);
    }
    const { state, content } = known;
    if (state.kind !== "file") return state.kind === "link" ? `link ${state.target}` : state.kind;
    return `file ${state.size} ${await headHash(content!, state.size)}`;
  }

  /** Git does this last, when the objects and files that the refs need are in place. */
  moveRefs(gitFolder: string, changes: RefChanges): void {
    this.#add({ step: { op: "refs", path: gitFolder, ...changes } });
  }

  /** Removes an entry with all below it, unrecorded. Until the change is whole it only moves aside. */
  async discard(real: string): Promise<void> {
    const aside = join(dirname(real), `.codextools-${crypto.randomUUID()}.tmp`);
    await this.rename(real, aside);
    this.discards.push(aside);
  }

  /** For a name that an earlier step has removed in another spelling, on a volume that ignores case. */
  assumeRemoved(real: string): void {
    this.#tree.set(real, { state: ABSENT });
    this.#tree.replace(real);
  }

  /** The names that a folder would hold by now. */
  namesIn(real: string): string[] {
    const onDisk = this.#infoOf(real)?.isDirectory ? namesIn(this.#tree.onDisk(real)!) : [];
    return [...new Set([...onDisk, ...this.#tree.addedTo(real)])].filter((name) =>
      this.exists(join(real, name))
    )
      .sort();
  }

  #infoOf(real: string): Deno.FileInfo | undefined {
    const onDisk = this.#tree.onDisk(real);
    return onDisk === undefined ? undefined : lstat(onDisk);
  }

  async #entry(real: string): Promise<PlannedEntry> {
    let entry = this.#tree.get(real);
    if (entry) return entry;
    const onDisk = this.#tree.onDisk(real);
    if (onDisk === undefined) return { state: ABSENT };
    const info = lstat(onDisk);
    this.#tree.set(real, entry = { state: await stateOf(onDisk, info), seen: info ?? null });
    return entry;
  }

  #add(planned: PlannedStep): PlannedStep {
    const { step } = planned;
    const old = oldBytesOf(step);
    if (old && step.op === "put" && (!planned.old || ("file" in planned.old && planned.old.isWholeFile))) {
      const isLarge = old.size > MAX_INLINE_FILE || this.#recordedBytes + old.size > MAX_CHANGE.bytes;
      step.held = isLarge || isStamp(old) || undefined;
    }
    this.#recordedBytes += Math.max(...storedSizes(step));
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
