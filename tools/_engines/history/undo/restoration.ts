// Plans to put entries back into their earlier states. It is the only code that does so, whatever was recorded.
import { basename, dirname } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { systemCode, ToolError } from "#base/errors.ts";
import { entryLocation } from "#base/files/location.ts";
import { WORKSPACE_SETTINGS_FILE } from "#base/files/places.ts";
import { bytesOf, type Plan, removeTree } from "../../transaction/mod.ts";
import {
  ABSENT,
  digestOf,
  type FileState,
  folded,
  MAX_INLINE_FILE,
  onlyChangesCase,
  sameContent,
  sameMode,
  sameState,
  type State,
  stateOf,
} from "../../transaction/internals.ts";
import type { EntryStep } from "../change.ts";
import { holdsNoData } from "../databases.ts";
import { merge } from "../diff/merge.ts";
import type { Findings } from "./findings.ts";
import { mergeIndex } from "./index_merge.ts";

const OWNER_MAY_CHANGE = 0o700;

export interface RestoreOptions {
  force: boolean;
  signal: AbortSignal;
  writerOf(path: string): Promise<string | undefined>;
  /** Whether the path can be left as it is without loss, when it cannot be restored without harm. */
  mayStay(step: EntryStep): Promise<boolean>;
  /** Whether what is at the path now is nobody's work. */
  mayGo(path: string, now: State): boolean;
}

export function requireNoNewLink(plan: Plan, path: string): void {
  try {
    if (plan.isReplaced(path) || entryLocation(path) === path) return;
  } catch (error) {
    if (systemCode(error) !== "ELOOP") throw error;
  }
  const cause = `A folder above ${plan.paths.show(path)} has become a symbolic link since.`;
  throw new ToolError("conflict", cause, "Put the folder back first.");
}

export class Restoration {
  /** The modes that folders get last of all, as a read-only one must be opened to change what it holds. */
  readonly #finalModes = new Map<string, number>();
  /** What has been removed, by its folded name. */
  readonly #removed = new Map<string, string>();
  readonly #pacer: Pacer;

  constructor(
    private readonly plan: Plan,
    private readonly found: Findings,
    private readonly options: RestoreOptions,
  ) {
    this.#pacer = new Pacer(options.signal);
  }

  /** There is one step for a path, and each folder comes before what it holds. */
  async restore(steps: EntryStep[]): Promise<void> {
    const toPut = new Map<EntryStep, EntryStep | undefined>();
    // What is in the way goes first, from the inside out. Only then can a path below a new link be looked at.
    for (const step of steps.toReversed()) {
      if (step.after.kind !== "absent") toPut.set(step, await this.#clear(step));
    }
    for (const step of steps) {
      if (this.found.conflicts.size > 0 && !this.options.force && this.#isBelowConflict(step.path)) continue;
      const wanted = step.after.kind === "absent" ? await this.#clear(step) : toPut.get(step);
      if (!wanted) continue;
      await this.#put(wanted);
      if (!step.incidental && !step.stays) this.found.restored.add(step.path);
    }
    for (const [path, mode] of [...this.#finalModes].sort(([a], [b]) => b.length - a.length)) {
      const now = await this.plan.state(path);
      if (now.kind === "directory" && now.mode !== mode) await this.plan.put(path, { ...now, mode });
    }
    this.#finalModes.clear();
  }

  /** Notes a conflict, and says whether to go ahead anyway. */
  overrides(path: string): boolean {
    if (!this.found.conflicts.has(path)) this.found.conflicts.set(path, undefined);
    return this.options.force;
  }

  #isBelowConflict(path: string): boolean {
    for (let at = dirname(path); at !== dirname(at); at = dirname(at)) {
      if (this.found.conflicts.has(at)) return true;
    }
    return false;
  }

  /** Decides what the path is to become, and removes what is there if that is of another kind. Undefined if it stays. */
  async #clear(step: EntryStep): Promise<EntryStep | undefined> {
    const { plan, found, options } = this;
    const { path, before, after } = step;
    if (this.#pacer.isOver) await this.#pacer.pass();
    requireNoNewLink(plan, path);
    const otherSpelling = this.#removed.get(folded(path));
    if (otherSpelling && onlyChangesCase({ from: otherSpelling, path })) plan.assumeRemoved(path);
    // A workspace's settings can only take rights away, so bringing back a missing file of them grants nothing.
    const isLostSettings = basename(path) === WORKSPACE_SETTINGS_FILE && !plan.exists(path);
    plan.paths.checkReal(isLostSettings ? dirname(path) : path, "write");
    const now = await this.#stateUnopened(path);
    if (
      sameState(now, before) ||
      (now.kind === "directory" && before.kind === "directory" && after.kind === "absent")
    ) return;
    if (step.stays && now.kind !== "absent") return;
    const isOccupied = now.kind === "directory" && before.kind !== "directory" &&
      plan.namesIn(path).length > 0;
    if (
      before.kind === "absent" && after.kind === "directory" &&
      (isOccupied || (step.incidental && now.kind !== "directory"))
    ) {
      if (!step.incidental) found.occupied.push(path);
      return;
    }

    // A new entry's mode is the file system's choice, so only a mode that the change kept or set is compared.
    const isUntouched = !isOccupied && sameContent(now, after) &&
      (before.kind !== after.kind || sameMode(now, after));
    const writer = now.kind === "file" ? await options.writerOf(path) : undefined;
    if ((writer || !isUntouched) && await options.mayStay(step)) return void found.logs.push(path);
    if (writer) return void found.inUse.set(path, writer);
    const wanted = isUntouched ? step : await this.#aroundLaterEdits(step, now) ??
      (options.mayGo(path, now) || this.overrides(path) ? step : undefined);
    if (!wanted || sameState(now, wanted.before)) return;
    if (now.kind === "absent" || now.kind === wanted.before.kind) return wanted;
    await this.#open(dirname(path));
    if (isOccupied) await removeTree(plan, path, options.signal);
    else await plan.put(path, ABSENT);
    this.#removed.set(folded(path), path);
    return wanted;
  }

  /** The step with a `before` that keeps what has been done to the file since, if there is one. */
  async #aroundLaterEdits(step: EntryStep, now: State): Promise<EntryStep | undefined> {
    const { path, before, after } = step;
    if (now.kind === "file" && holdsNoData(path, now.size) && step.isOfDatabase) return step;
    const index = basename(path) === "index" ? await mergeIndex(this.plan, step, now) : undefined;
    if (index) {
      return index === "as before"
        ? step
        : index === "conflict"
        ? undefined
        : await this.#withBytes(step, now, index);
    }
    if (before.kind !== "file" || after.kind !== "file" || now.kind !== "file") return undefined;
    const mode = before.mode === after.mode ? now.mode : before.mode;
    if (sameContent(now, after) || sameContent(now, before)) return { ...step, before: { ...before, mode } };
    // A step that changed only the mode stored no bytes, so whatever the file holds now stays.
    if (sameContent(before, after) && !step.isOfDatabase) return { ...step, before: { ...now, mode } };
    if (step.isOfDatabase || Math.max(before.size, after.size, now.size) > MAX_INLINE_FILE) return undefined;
    const contents = [await step.newContent(), await step.oldContent(), await this.plan.contentOf(path)];
    if (contents.includes(undefined)) return undefined;
    const [base, ours, theirs] = await Promise.all(contents.map((content) => bytesOf(content!)));
    const merged = merge(base, ours, theirs);
    if (merged instanceof Uint8Array) {
      this.found.merged.add(path);
      return await this.#withBytes(step, { ...now, mode }, merged);
    }
    if (!this.found.conflicts.has(path)) this.found.conflicts.set(path, merged);
  }

  async #withBytes(step: EntryStep, like: State, bytes: Uint8Array): Promise<EntryStep> {
    const before: FileState = {
      mode: 0o644,
      ...like,
      kind: "file",
      mtime: undefined,
      ...await digestOf(bytes),
    };
    return { ...step, before, oldContent: () => Promise.resolve(bytes), linkTo: undefined };
  }

  /** What is at the path, with the mode that a folder had before it was opened. */
  async #stateUnopened(path: string): Promise<State> {
    const now = await this.plan.state(path);
    return now.kind === "directory" ? { ...now, mode: this.#finalModes.get(path) ?? now.mode } : now;
  }

  async #put(step: EntryStep): Promise<void> {
    const { path, before: wanted, incidental } = step;
    if (this.#pacer.isOver) await this.#pacer.pass();
    if (wanted.kind === "absent" || wanted.kind === "special") return;
    if (!this.plan.exists(path) || wanted.kind !== "directory") {
      await this.plan.makeFolder(dirname(path), true);
      await this.#open(dirname(path));
    }
    if (wanted.kind === "file") return await this.#putFile(step, wanted);
    if (wanted.kind !== "directory") return await this.plan.put(path, wanted);
    await this.plan.put(path, { ...wanted, mode: wanted.mode | OWNER_MAY_CHANGE }, { incidental });
    this.#finalModes.set(path, wanted.mode);
  }

  async #putFile(
    { path, after, oldContent, linkTo, stays, breaksLinks }: EntryStep,
    wanted: FileState,
  ): Promise<void> {
    const now = await this.plan.state(path);
    // A file with hard links would be written in place, and so change under its other names too.
    if (now.kind === "file" && now.shared && breaksLinks) await this.plan.put(path, ABSENT);
    else if (now.kind === "file" && sameContent(now, wanted)) {
      return await this.plan.put(path, { ...now, mode: wanted.mode });
    }
    // An edit that is taken back gets a new time, or build tools would not notice it.
    const keepsTime = after.kind !== "file" || basename(path) === "index";
    const { attributes, extended } = now as Partial<FileState>;
    const state = { attributes, extended, ...wanted, mtime: keepsTime ? wanted.mtime : undefined };
    const mayLink = linkTo !== undefined && sameContent(await stateOf(linkTo), wanted);
    await this.plan.put(path, state, {
      content: await oldContent(),
      linkTo: mayLink ? linkTo : undefined,
      stays,
    });
  }

  async #open(folder: string): Promise<void> {
    if (this.#finalModes.has(folder)) return;
    const now = await this.plan.state(folder);
    if (now.kind !== "directory" || (now.mode & OWNER_MAY_CHANGE) === OWNER_MAY_CHANGE) return;
    await this.plan.put(folder, { ...now, mode: now.mode | OWNER_MAY_CHANGE });
    this.#finalModes.set(folder, now.mode);
  }
}
