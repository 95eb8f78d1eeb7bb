import { dirname } from "node:path";
import { ToolError } from "#base/errors.ts";
import { asStored, isWithin } from "#base/files/location.ts";
import { utf8 } from "#base/text/strings.ts";
import { describeLookAlike, describeTwin } from "../../../../policy/look_alike.ts";
import type { Context } from "../../../tool.ts";
import { ABSENT, modeOf, type Plan, UMASK } from "../../../_engines/transaction/mod.ts";
import { lstat, requireFile, stat } from "#base/files/entries.ts";
import { encodingFor, UTF8 } from "../../../_engines/text/mod.ts";
import type { FilePatch } from "./model.ts";
import { patchContent, type PatchedContent, type PatchOptions } from "./patch_content.ts";

export interface PatchedFile {
  path: string;
  action: "added" | "modified" | "deleted" | "renamed" | "copied";
  from?: string;
  added_lines: number;
  removed_lines: number;
  diff?: string;
}

/** What a path will hold. A link's bytes are its target. */
interface Draft {
  bytes: Uint8Array;
  isLink: boolean;
  mode?: number;
  /** Nothing may be there once the patch's removals are done. */
  isNew: boolean;
}

const LINK_MODE = 0o120000;
const MAX_TWIN_CHECKS = 50;

/**
 * Works out every file of a patch before planning any. A diff lists its files by name, not in an order
 * that could be carried out: two may swap names, or a folder may give way to a file.
 */
export class PatchPlanner {
  /** Such as which hunks were matched loosely. */
  readonly warnings: string[] = [];
  /** The bytes of the files that the patch spells out whole, by path. */
  readonly added = new Map<string, Uint8Array>();
  readonly #drafts = new Map<string, Draft>();
  readonly #removed = new Set<string>();
  /** Folders that a diff empties go too, as they do under git. */
  readonly #prunable = new Set<string>();
  /** The paths, as written, that the patch deletes or moves away. */
  readonly #vacated: Set<string>;
  /** Compared folders that the patch is applied from above, so that its new files belong in them too. */
  readonly #treesBelow: Set<string | undefined>;

  constructor(
    files: FilePatch[],
    private readonly plan: Plan,
    private readonly options: PatchOptions,
    private readonly ctx: Context,
  ) {
    const leaving = files.filter(({ from, to, keepsSource }) => from && from !== to && !keepsSource);
    this.#vacated = new Set(leaving.map(({ from }) => ctx.paths.absolute(from!)));
    const isThere = (name: string): boolean => lstat(ctx.paths.absolute(name)) !== undefined;
    const foundBelow = files.filter(({ oldTree, alternatives }) =>
      oldTree && alternatives?.findIndex(isThere) === 1
    );
    this.#treesBelow = new Set(foundBelow.map(({ oldTree }) => oldTree));
  }

  async add(file: FilePatch): Promise<PatchedFile> {
    const { from, to } = this.#pathsOf(file);
    const path = (to ?? from)!;
    const isMove = from !== undefined && to !== undefined && from !== to;
    // In a diff every rename starts from the old tree; Codex operations build on each other.
    const usesDrafts = !isMove || file.isOrdered === true;
    const followsLink = from === to && file.mode !== LINK_MODE;
    const source: Draft = from === undefined
      ? { bytes: new Uint8Array(), isLink: file.mode === LINK_MODE, isNew: true }
      : await this.#read(from, usesDrafts, followsLink, to !== undefined || file.hunks.length > 0);
    const { bytes, isEmpty, diff, warnings } = await this.#patched(
      source,
      file,
      from ?? path,
    );
    this.warnings.push(...warnings);
    if (to === undefined && !isEmpty) {
      throw new ToolError(
        "conflict",
        `${this.ctx.view.path(path)} holds more than the patch deletes, so nothing was changed.`,
      );
    }
    if (from !== undefined && from !== to && !file.keepsSource) {
      this.#remove(from, usesDrafts, !file.isOrdered);
    }
    if (to !== undefined) {
      if (from !== to && this.#drafts.has(to)) throw this.#alreadyExists(to);
      const mode = file.mode && !source.isLink
        ? withExecutable(source.mode ?? 0o666 & ~UMASK, file.mode)
        : source.mode;
      if (from === undefined || this.added.has(to)) this.added.set(to, bytes);
      this.#drafts.set(to, { ...source, bytes, mode, isNew: source.isNew || isMove });
    }
    const count = (sign: string): number =>
      file.hunks.reduce((sum, hunk) => sum + hunk.lines.filter((line) => line.sign === sign).length, 0);
    return {
      path,
      action: !from
        ? "added"
        : !to
        ? "deleted"
        : !isMove
        ? "modified"
        : file.keepsSource
        ? "copied"
        : "renamed",
      ...(isMove && { from }),
      added_lines: count("+"),
      removed_lines: count("-"),
      ...(diff && { diff }),
    };
  }

  async finish(): Promise<void> {
    const { plan } = this;
    for (const path of this.#removed) await plan.put(plan.locate(path, "entry"), ABSENT);
    const written = [...this.#drafts.keys()];
    for (let folder of this.#prunable) {
      const canGo = (): boolean =>
        folder !== this.ctx.paths.base && isWithin(folder, this.ctx.paths.base) &&
        !this.ctx.settings.roots.includes(folder) &&
        plan.exists(folder) && plan.namesIn(folder).length === 0 && !written.some((path) =>
          isWithin(dirname(path), folder)
        );
      for (; canGo(); folder = dirname(folder)) await plan.put(plan.locate(folder, "entry"), ABSENT);
    }
    for (const [path, { bytes, isLink, mode, isNew }] of this.#drafts) {
      const entry = plan.locate(path, isLink || isNew ? "entry" : "write");
      if (isNew && plan.exists(entry)) throw this.#alreadyExists(path);
      // Each look reads the whole folder, so a large patch goes without.
      const twin = isNew && this.#removed.size === 0 && this.#drafts.size <= MAX_TWIN_CHECKS &&
        describeTwin(path, this.ctx.paths);
      if (twin) this.warnings.push(twin);
      if (!isLink) await plan.writeFile(entry, bytes, mode === undefined ? {} : { mode });
      else {
        await plan.makeFolder(dirname(entry), true);
        await plan.put(entry, { kind: "link", target: UTF8.decode(bytes) });
      }
    }
  }

  #pathsOf({ from, to, alternatives, oldTree }: FilePatch): { from?: string; to?: string } {
    const { paths } = this.ctx;
    if (from === undefined && this.#treesBelow.has(oldTree)) to = `${oldTree}/${to}`;
    const entryOf = (name: string | undefined): string | undefined => name && this.#entryOf(name);
    const existing = alternatives?.find((name) =>
      lstat(paths.absolute(name)) || this.#drafts.has(paths.absolute(name))
    );
    const [source, target] = (existing ? [existing, to && existing] : [from, to]).map(entryOf);
    // What goes away is recorded in the letter case that it has on disk.
    return { from: source && source !== target ? asStored(source) : source, to: target };
  }

  /** A link that gives way to a folder is not followed: what is below it goes into that folder. */
  #entryOf(name: string): string {
    const { paths } = this.ctx;
    if (!name.isWellFormed()) {
      throw new ToolError(
        "encoding",
        `The name ${name} in the patch is not valid UTF-8.`,
        "Nothing was changed.",
      );
    }
    const path = paths.absolute(name);
    for (let above = dirname(path); above !== dirname(above); above = dirname(above)) {
      if (!this.#vacated.has(above)) continue;
      const entry = this.#entryOf(above) + path.slice(above.length);
      paths.checkReal(entry, "entry");
      return entry;
    }
    return paths.check(paths.resolve(name, "entry"), "entry");
  }

  async #read(path: string, usesDrafts: boolean, followsLink: boolean, needsBytes: boolean): Promise<Draft> {
    const draft = usesDrafts ? this.#drafts.get(path) : undefined;
    if (draft) return draft;
    const info = usesDrafts && this.#removed.has(path) ? undefined : followsLink ? stat(path) : lstat(path);
    if (info?.isSymlink) return { bytes: utf8(Deno.readLinkSync(path)), isLink: true, isNew: false };
    const lookAlike = !info && describeLookAlike(path, this.ctx.paths);
    if (lookAlike) throw new ToolError("not_found", `${this.ctx.view.path(path)} does not exist.`, lookAlike);
    const mode = modeOf(requireFile(info, this.ctx.view.path(path)));
    return {
      bytes: needsBytes ? (await this.plan.readFile(path)).bytes : new Uint8Array(),
      isLink: false,
      mode,
      isNew: false,
    };
  }

  #patched(source: Draft, file: FilePatch, path: string): Promise<PatchedContent> | PatchedContent {
    const shown = this.ctx.view.path(path);
    if (file.hunks.length === 0) return { bytes: source.bytes, isEmpty: true, warnings: [] };
    if (source.isLink && file.isOrdered) {
      throw new ToolError(
        "unsupported",
        `${shown} is a symbolic link, which cannot be moved and edited at once.`,
        "Use two operations.",
      );
    }
    return patchContent(source.bytes, file, shown, {
      ...this.options,
      encoding: source.isLink ? "utf-8" : encodingFor(path, this.ctx, this.options.encoding),
    });
  }

  #remove(path: string, dropsDraft: boolean, prunes: boolean): void {
    const wasOnlyDrafted = dropsDraft && this.#drafts.get(path)?.isNew;
    if (dropsDraft) this.#drafts.delete(path);
    if (!wasOnlyDrafted) this.#removed.add(path);
    if (prunes) this.#prunable.add(dirname(path));
  }

  #alreadyExists(path: string): ToolError {
    const cause = `${this.ctx.view.path(path)} already exists, so nothing was changed.`;
    return new ToolError("conflict", cause, "Update it instead, or delete it earlier in the patch.");
  }
}

/** git records only whether a file is executable, so the other permissions stay. */
function withExecutable(mode: number, gitMode: number): number {
  return gitMode & 0o100 ? mode | (mode & 0o444) >> 2 : mode & ~0o111;
}
