// Plans the git side of an undo. Refs go back by what they mean, through git. Only a git folder that was made,
// removed or replaced is restored file by file. Objects are only ever added.
import { basename, join } from "node:path";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { lstat, namesIn } from "#base/files/entries.ts";
import { below, isWithin } from "#base/files/location.ts";
import { gitFoldersOf } from "../../git/mod.ts";
import {
  commitOf,
  type GitFolder,
  isGitFolder,
  isObjectName,
  readRefs,
  refChangesBetween,
  type Refs,
  roleOf,
  stashWithout,
} from "../../git/state/mod.ts";
import { type Plan, remotesWithLostCommits } from "../../transaction/mod.ts";
import { ABSENT } from "../../transaction/internals.ts";
import type { EntryStep, GitStep } from "../change.ts";
import { isOwnMove, stageTheSame } from "../snapshots/compare_git.ts";
import { describeGit, shortRef } from "../wording.ts";
import type { Findings } from "./findings.ts";
import { plannedGitFolder, requireStagedObjects } from "./index_merge.ts";

const nothing = (): Promise<undefined> => Promise.resolve(undefined);

export class GitUndo {
  /** By git folder: its refs as they are, and as they are to become. */
  readonly #refs = new Map<string, { now: Refs; wanted: Refs }>();
  readonly #indexesToCheck = new Set<string>();

  constructor(
    private readonly plan: Plan,
    private readonly found: Findings,
    private readonly project: string,
  ) {}

  /** Notes what the refs are to become, and returns the steps for the files. */
  async takeBack(step: GitStep): Promise<EntryStep[]> {
    const { path } = step;
    const lock = ["index.lock", "HEAD.lock", "packed-refs.lock"].find((name) => lstat(join(path, name)));
    if (lock) {
      const next = advice`Nothing was changed. Try again when git has ended. If none is running, delete ${
        join(path, lock)
      }.`;
      throw new ToolError("conflict", `Git is at work in ${this.plan.paths.show(path)}.`, next);
    }
    this.found.git.push(...describeGit(step, this.project));
    if (step.whole) return await this.#whole(step);
    if (!isGitFolder(this.plan.namesIn(path))) {
      return this.#conflict(`the repository ${this.plan.paths.show(path)} is gone`);
    }

    const { wanted } = await this.#refsOf(path);
    const head = wanted.values.get("HEAD");
    const movesOwnBranch = step.refs.some(({ name }) => `ref: ${name}` === head);
    const roles = step.files.map((file) => roleOf(below(file.path, path)!));
    // The index and a merge under way belong to the commit that was checked out.
    if (step.head && head !== step.head && (movesOwnBranch || roles.some((role) => role !== "settings"))) {
      this.#conflict(`HEAD is at ${shortRef(head ?? "nothing")} and no longer at ${shortRef(step.head)}`);
    } else if (step.commit && roles.includes("operation") && await this.#commitIn(path) !== step.commit) {
      this.#conflict("HEAD has moved on to another commit");
    }
    for (const { name, before, after } of step.refs) {
      const now = wanted.values.get(name);
      if (now !== before && now !== after) {
        if (name.startsWith("refs/remotes/")) continue;
        this.#conflict(`${shortRef(name)} ${now ? `has moved to ${shortRef(now)}` : "is deleted"}`);
      }
      if (before) wanted.values.set(name, before);
      else wanted.values.delete(name);
    }
    if (step.stash) wanted.stash = stashWithout(step.stash, wanted.stash);
    return [...step.files, ...await this.#missingObjects(step)];
  }

  /** The record of an undo has the index as a plain file, and none of the objects that it names. */
  noteIndexWithoutObjects(folder: string): void {
    if (lstat(folder)?.isDirectory && isGitFolder(namesIn(folder))) this.#indexesToCheck.add(folder);
  }

  /** Adds the steps that move the refs. Call it last. */
  async finish(): Promise<void> {
    // Git cannot be asked about objects that the plan is still to put back.
    const addsObjects = this.plan.steps.some(({ step }) => step.op === "put" && step.stays);
    for (const folder of addsObjects ? [] : this.#indexesToCheck) {
      if (!this.plan.isReplaced(folder)) await requireStagedObjects(this.plan, folder);
    }
    for (const [path, { now, wanted }] of this.#refs) {
      const changes = refChangesBetween(now, wanted);
      if (changes.refs.length === 0 && !changes.stash) continue;
      this.plan.paths.checkReal(join(path, "HEAD"), "write");
      this.plan.moveRefs(path, changes);
      for (const { name, before, after } of changes.refs) {
        if (!name.startsWith("refs/heads/") || !before || !after) continue;
        // The older commit may be among the objects that are still to be put back.
        for (const remote of await remotesWithLostCommits(path, before, after).catch(() => [])) {
          this.found.pushedTo.add(remote);
        }
      }
    }
  }

  #conflict(what: string): [] {
    this.found.gitConflicts.push(what);
    return [];
  }

  async #refsOf(path: string): Promise<{ now: Refs; wanted: Refs }> {
    if (!this.#refs.has(path)) {
      const now = await readRefs(plannedGitFolder(this.plan, path));
      this.#refs.set(path, { now, wanted: structuredClone(now) });
    }
    return this.#refs.get(path)!;
  }

  async #commitIn(path: string): Promise<string | undefined> {
    return commitOf(
      (await this.#refsOf(path)).wanted,
      (await this.#refsOf(gitFoldersOf(path).commonFolder)).wanted,
    );
  }

  /** `git gc` may have dropped what the old refs need. Which objects those are only git could tell, so all come back. */
  async #missingObjects({ stored }: GitStep): Promise<EntryStep[]> {
    const steps = await stored((path, isObject) => isObject && !this.plan.exists(path));
    return steps.map((step) => ({ ...step, stays: true }));
  }

  /** Whether the repository has the refs and the index of a stored one. */
  async #isStill(path: string, stored: GitFolder): Promise<boolean> {
    const { refs, stash } = refChangesBetween(await readRefs(stored), (await this.#refsOf(path)).wanted);
    const now = plannedGitFolder(this.plan, path);
    return !stash && !refs.some(isOwnMove) && await stageTheSame(stored, now, now);
  }

  async #whole(step: GitStep): Promise<EntryStep[]> {
    const { plan } = this;
    const { path, whole } = step;
    const isRepository = isGitFolder(plan.namesIn(path));
    if (isRepository && whole!.before && await this.#isStill(path, whole!.before)) {
      if (!whole!.after) return [];
    } else if (isRepository && !(whole!.after && await this.#isStill(path, whole!.after))) {
      this.#conflict(`the repository ${plan.paths.show(path)} has been worked in`);
    }
    for (const folder of this.#refs.keys()) if (isWithin(folder, path)) this.#refs.delete(folder);

    const stored = await step.stored((each, isObject) => !isObject || !plan.exists(each));
    const steps = new Map(stored.map((each) => [each.path, each]));
    const staysRepository = steps.get(path)?.before.kind === "directory";
    for (const each of stored) {
      if (!isWithin(each.path, path) || (isRepository && isObjectName(basename(each.path)))) {
        each.stays = true;
      }
    }
    // Whatever is there now is what the steps start from, as git rewrites its files without changing their meaning.
    for (const waiting = plan.exists(path) ? [path] : []; waiting.length > 0;) {
      const at = waiting.pop()!;
      if (staysRepository && (isObjectName(basename(at)) || /^sharedindex\./.test(basename(at)))) continue;
      const after = await plan.state(at);
      const absent: EntryStep = {
        op: "put",
        path: at,
        before: ABSENT,
        after,
        oldContent: nothing,
        newContent: nothing,
      };
      steps.set(at, { ...steps.get(at) ?? { ...absent, incidental: after.kind === "directory" }, after });
      if (after.kind === "directory") waiting.push(...plan.namesIn(at).map((name) => join(at, name)));
    }
    return [...steps.values()];
  }
}
