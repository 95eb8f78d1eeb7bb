import { dirname, join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { Pacer } from "#base/async/waiting.ts";
import { lstat } from "#base/files/entries.ts";
import type { Access } from "../../../../policy/paths.ts";
import { digestOf, type FileRange, headHash, sameDigest } from "../../transaction/content.ts";
import type { Plan } from "../../transaction/plan.ts";
import { requireIntact, type StoredChange } from "../../transaction/record.ts";
import {
  ABSENT,
  fingerprintOf,
  inverseOf,
  oldBytesOf,
  onlyChangesCase,
  type Put,
  type Rename,
  type Rewrite,
  sameContent,
  sameMode,
  stateOf,
} from "../../transaction/steps.ts";
import { moveTree, removeTree } from "../../transaction/trees.ts";

export function belowNewLink(plan: Plan, path: string): ToolError {
  const cause = `A folder above ${plan.paths.show(path)} has become a symbolic link since.`;
  return new ToolError("conflict", cause, "Put the folder back first.");
}

/** Plans the steps that take a recorded change back, and notes the paths that have changed since. */
export class Reversal {
  readonly changedSince = new Set<string>();

  constructor(
    private readonly plan: Plan,
    private readonly force: boolean,
    private readonly signal: AbortSignal,
  ) {}

  /** `wanted` says by step whether to take it back. */
  async reverse(
    { summary, steps, stored }: StoredChange,
    wanted: boolean[],
    linksFolder: string,
  ): Promise<void> {
    const pacer = new Pacer(this.signal);
    for (let index = steps.length - 1; index >= 0; index--) {
      if (pacer.isOver) await pacer.pass();
      if (!wanted[index]) continue;
      const old = oldBytesOf(steps[index]);
      if (old) await requireIntact(stored[index][0], old, summary.id);
      const step = inverseOf(steps[index]);
      // A folder that only gets another mode stays in place, so it may be the workspace itself.
      const staysFolder = step.op === "put" && step.before.kind === "directory" &&
        step.after.kind === "directory";
      this.#requireInPlace(step.path, staysFolder ? "write" : "entry");
      if (step.op === "put") await this.#put(step, stored[index][0], join(linksFolder, String(index)));
      else if (step.op === "rewrite") await this.#rewrite(step, stored[index][0]);
      else await this.#rename(step);
    }
  }

  /** Notes a conflict, and says whether to go ahead anyway. */
  #overrides(path: string): boolean {
    this.changedSince.add(path);
    return this.force;
  }

  #requireInPlace(path: string, access: Access = "entry"): void {
    if (this.plan.locate(path, access) !== path) throw belowNewLink(this.plan, path);
  }

  async #put({ path, before, after, incidental }: Put, content: FileRange, keptLink: string): Promise<void> {
    const now = await this.plan.state(path);
    if (now.kind === "directory" && after.kind === "directory" && before.kind === "absent") return;
    const isOccupied = now.kind === "directory" && after.kind !== "directory" &&
      this.plan.namesIn(path).length > 0;
    if (incidental && after.kind === "absent" && (isOccupied || now.kind !== "directory")) return;
    // A new file's mode is the file system's choice, so only a mode that we kept or set is compared.
    const isUntouched = sameContent(now, before) && (after.kind === "absent" || sameMode(now, before)) &&
      !isOccupied;
    if (!isUntouched && !this.#overrides(path)) return;
    if (isOccupied || now.kind === "special") await removeTree(this.plan, path, this.signal);
    if (after.kind === "absent") return this.plan.exists(path) ? this.plan.put(path, ABSENT) : undefined;
    // A step that changed only the mode stored no bytes, so whatever the file holds now stays.
    if (after.kind === "file" && sameContent(before, after)) {
      if (now.kind === "file") await this.plan.put(path, { ...now, mode: after.mode });
      return;
    }
    await this.plan.makeFolder(dirname(path), true);
    const canLink = after.kind === "file" && after.shared && now.kind === "absent" &&
      sameContent(await stateOf(keptLink), after);
    await this.plan.put(path, after, { content, linkTo: canLink ? keptLink : undefined, incidental });
  }

  async #rewrite({ path, offset, head, before }: Rewrite, content: FileRange): Promise<void> {
    const info = lstat(path);
    const fits = info?.isFile === true && info.size >= offset;
    const isUntouched = fits && info.size === offset + before.size && await headHash(path, offset) === head &&
      sameDigest(await digestOf({ file: path, offset, size: before.size }), before);
    if (!isUntouched && !this.#overrides(path)) return;
    if (offset === 0) return this.plan.writeFile(path, content);
    if (!fits) {
      throw new ToolError(
        "conflict",
        `${this.plan.paths.show(path)} no longer has the part that was appended to.`,
      );
    }
    await this.plan.rewriteTail(path, offset, content);
  }

  async #rename(step: Rename): Promise<void> {
    const { from, path, fingerprint } = step;
    this.#requireInPlace(from);
    if (!this.plan.exists(from)) {
      if (this.#overrides(from) && !this.plan.exists(path)) {
        throw new ToolError("conflict", `${this.plan.paths.show(from)} is gone, so it cannot be moved back.`);
      }
      return;
    }
    if (await fingerprintOf(from) !== fingerprint) this.#overrides(from);
    if (this.plan.exists(path) && !onlyChangesCase(step)) {
      if (!this.#overrides(path)) return;
      await removeTree(this.plan, path, this.signal);
    }
    await moveTree(this.plan, from, path, this.signal);
  }
}
