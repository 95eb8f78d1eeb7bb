// The one undo planner. It takes changes back on a plan, newest first, so that many become one transaction.
import { basename, dirname } from "node:path";
import { once } from "#base/async/once.ts";
import { ToolError } from "#base/errors.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { temporaryFolder } from "#base/files/places.ts";
import type { Context } from "../../../tool.ts";
import { IgnoreRules } from "../../git/mod.ts";
import { bytesOf, moveTree, type Plan, removeTree } from "../../transaction/mod.ts";
import {
  digestOf,
  type FileState,
  headHash,
  MAX_INLINE_FILE,
  onlyChangesCase,
  type Rename,
  sameDigest,
  type State,
} from "../../transaction/internals.ts";
import type { Change, ChangeBody, EntryStep, TailStep } from "../change.ts";
import type { ChangedFile } from "../diff/files.ts";
import { bytesOfFile } from "../diff/hunks.ts";
import { merge } from "../diff/merge.ts";
import { byPlace } from "../snapshots/attribution.ts";
import { Findings } from "./findings.ts";
import { GitUndo } from "./git.ts";
import { requireNotMovedAway } from "./moved_away.ts";
import { withEditsCarriedBack } from "./moved_files.ts";
import { writersOfFiles } from "./open_files.ts";
import { requireNoNewLink, Restoration } from "./restoration.ts";
import { safeSteps } from "./safety.ts";

const joined = async (...parts: Uint8Array[]): Promise<Uint8Array> =>
  await new Blob(parts as BlobPart[]).bytes();

function startsWith(bytes: Uint8Array, start: Uint8Array): boolean {
  return start.length <= bytes.length && start.every((byte, at) => byte === bytes[at]);
}

export class Planner {
  readonly found = new Findings();
  readonly rules: () => IgnoreRules;
  readonly #restoration: Restoration;
  readonly #git: GitUndo;
  readonly #writerOf = writersOfFiles();

  /** `mayGo` says whether what is at a path now is nobody's work. */
  constructor(
    private readonly plan: Plan,
    private readonly force: boolean,
    private readonly ctx: Context,
    private readonly project: string,
    mayGo: (path: string, now: State) => boolean,
  ) {
    this.rules = once(() => new IgnoreRules(ctx.env, { from: project }));
    const temporary = [temporaryFolder(ctx.env), "/tmp"].map((folder) => realLocation(folder));
    // A file such as /tmp/out.txt is reused by other commands, also those of other projects.
    const isScratch = ({ path, breaksLinks, isOfDatabase }: EntryStep): boolean =>
      !!breaksLinks && !isOfDatabase && !force && temporary.includes(dirname(path)) &&
      dirname(path) !== project;
    const mayStay = async (step: EntryStep): Promise<boolean> =>
      (step.after.kind === "file" && isScratch(step)) || await this.#isLog(step);
    this.#restoration = new Restoration(plan, this.found, {
      force,
      signal: ctx.signal,
      writerOf: this.#writerOf,
      mayStay,
      mayGo,
    });
    this.#git = new GitUndo(plan, this.found, project);
  }

  /** Plans to take these steps of a change back. */
  async takeBack(change: Change, body: ChangeBody): Promise<void> {
    const { steps, git, onlyCopies, spareLinks } = body;
    if (!this.force && change.kind !== "checkpoint") {
      await requireNotMovedAway(change, body, this.plan, this.ctx);
    }
    /** The steps since the last rename, as one for each path. */
    let pending = new Map<string, EntryStep>();
    const add = (step: EntryStep): void => {
      const later = pending.get(step.path);
      pending.set(step.path, later ? { ...step, after: later.after, newContent: later.newContent } : step);
    };
    const flush = async (): Promise<void> => {
      const options = {
        force: this.force,
        signal: this.ctx.signal,
        writerOf: this.#writerOf,
        time: Date.parse(change.time),
        onlyCopies: new Set(onlyCopies),
      };
      const safe = await safeSteps([...pending.values()], this.plan, this.found, options);
      pending = new Map();
      await this.#restoration.restore(safe.sort(byPlace));
    };
    for (const step of git) (await this.#git.takeBack(step)).forEach(add);
    for (const step of (await withEditsCarriedBack(steps, this.plan, this.found)).toReversed()) {
      if (basename(step.path) === "index") this.#git.noteIndexWithoutObjects(dirname(step.path));
      if (step.op === "put") add(step);
      else {
        if (step.op === "rename" || pending.has(step.path)) await flush();
        const whole = step.op === "rename" ? await this.#moveBack(step) : await this.#asWholeFile(step);
        if (whole) add(whole);
      }
    }
    await flush();
    if (spareLinks) this.plan.discards.push(spareLinks);
  }

  /** Whether, after the steps planned so far, taking back the whole edit of this file would change nothing more. */
  async hasNothingLeftOf(file: ChangedFile): Promise<boolean> {
    const now = await this.plan.state(file.path);
    if (now.kind !== "file" || now.size > MAX_INLINE_FILE) return false;
    if (file.status !== "modified" || file.before?.mode !== file.after?.mode) return false;
    const sides = await bytesOfFile(file);
    const merged = sides && merge(sides[1], sides[0], await bytesOf(await this.plan.contentOf(file.path)));
    return merged instanceof Uint8Array && sameDigest(await digestOf(merged), now);
  }

  async finish(): Promise<void> {
    await this.#git.finish();
  }

  /** A dev server's log grows during every command, and must not keep the command from being undone. */
  async #isLog(
    { path, before, after, oldContent, newContent, breaksLinks, isOfDatabase }: EntryStep,
  ): Promise<boolean> {
    if (!breaksLinks || isOfDatabase || after.kind !== "file" || this.force) return false;
    // Outside the project, no ignore rule tells a log from a file such as ~/.bashrc.
    const isOutsideLog = !isWithin(path, this.project) && /\.(log|out)$/.test(path);
    if (!isOutsideLog && !this.rules().isIgnored(path, false)) return false;
    if (before.kind !== "file" || after.size > MAX_INLINE_FILE) return before.kind === "absent";
    const [old, fresh] = [await oldContent(), await newContent()];
    return !!old && !!fresh && startsWith(await bytesOf(fresh), await bytesOf(old));
  }

  async #moveBack({ from, path, fingerprint }: Rename): Promise<undefined> {
    const { plan, ctx } = this;
    for (const end of [from, path]) {
      requireNoNewLink(plan, end);
      plan.paths.checkReal(end, "entry");
    }
    if (!plan.exists(path)) {
      if (!plan.exists(from) && this.#restoration.overrides(path)) {
        throw new ToolError("conflict", `${plan.paths.show(path)} is gone, so it cannot be moved back.`);
      }
      return;
    }
    // Later edits of the entry go back with it. Another kind of entry is not the one that was moved.
    const kindOf = (each: string): string => each.split(" ")[0];
    const now = await plan.fingerprintOf(path);
    if (kindOf(now) !== kindOf(fingerprint)) this.#restoration.overrides(path);
    else if (now !== fingerprint) this.found.merged.add(from);
    if (plan.exists(from) && !onlyChangesCase({ from: path, path: from })) {
      if (!this.#restoration.overrides(from)) return;
      await removeTree(plan, from, ctx.signal);
    }
    await moveTree(plan, path, from, ctx.signal);
    this.found.restored.add(from).add(path);
  }

  /** A write in place as a step between two whole files. One in a very large file is taken back in place at once. */
  async #asWholeFile(step: TailStep): Promise<EntryStep | undefined> {
    const { plan } = this;
    const { path, offset, head } = step;
    const now = await plan.state(path);
    const file = now.kind === "file" ? now : undefined;
    const stateWith = (digest: { size: number; hash: string }): FileState => ({
      kind: "file",
      mode: file?.mode ?? 0o644,
      size: digest.size,
      hash: digest.hash,
    });
    if (offset === 0) {
      return { ...step, op: "put", before: stateWith(step.before), after: stateWith(step.after) };
    }

    const [old, fresh] = [await step.oldContent(), await step.newContent()];
    if (!old || !fresh) return void this.found.lost.push(path);
    const content = file && file.size >= offset ? await plan.contentOf(path) : undefined;
    const hasSameStart = content !== undefined && await headHash(content, offset) === head;
    if (content && file!.size > MAX_INLINE_FILE) {
      const isUntouched = hasSameStart && file!.size === offset + step.after.size &&
        sameDigest(await digestOf({ file: path, offset, size: step.after.size }), step.after);
      plan.paths.checkReal(path, "write");
      if (isUntouched || this.#restoration.overrides(path)) await plan.rewriteTail(path, offset, old);
      return void this.found.restored.add(path);
    }
    const [bytes, oldEnd, newEnd] = await Promise.all(
      [file ? await plan.contentOf(path) : new Uint8Array(), old, fresh].map(bytesOf),
    );
    // If the start has been edited since, the file may still end in what was written.
    const hasSameEnd = bytes.length >= newEnd.length &&
      startsWith(bytes.subarray(bytes.length - newEnd.length), newEnd);
    if (!file || (!hasSameStart && !hasSameEnd)) {
      if (!this.#restoration.overrides(path)) return undefined;
      throw new ToolError(
        "conflict",
        `${plan.paths.show(path)} no longer has the part that was appended to.`,
      );
    }
    const start = bytes.subarray(0, hasSameStart ? offset : bytes.length - newEnd.length);
    const [before, after] = [await joined(start, oldEnd), await joined(start, newEnd)];
    return {
      op: "put",
      path,
      before: stateWith(await digestOf(before)),
      after: stateWith(await digestOf(after)),
      oldContent: () => Promise.resolve(before),
      newContent: () => Promise.resolve(after),
    };
  }
}
