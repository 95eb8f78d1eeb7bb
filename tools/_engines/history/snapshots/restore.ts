import { dirname } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { systemCode } from "#base/errors.ts";
import { entryLocation } from "#base/files/location.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { Plan } from "../../transaction/plan.ts";
import { belowNewLink } from "../journal/reverse.ts";
import {
  ABSENT,
  type FileState,
  folded,
  onlyChangesCase,
  sameState,
  type State,
} from "../../transaction/steps.ts";
import { removeTree } from "../../transaction/trees.ts";
import type { Difference } from "./difference.ts";
import type { Pack } from "./pack.ts";

const OWNER_MAY_CHANGE = 0o700;

/** Plans to put paths back as a snapshot had them, and notes those that are no longer as the differences say. */
export class Restoration {
  readonly changedSince = new Set<string>();
  /** New folders that stay, because they hold something that is not part of the change. */
  readonly keptFolders: string[] = [];
  /** The modes that folders get last of all, as a read-only one must be opened to change what it holds. */
  readonly #finalModes = new Map<string, number>();
  /** What has been removed, by its folded name. */
  readonly #removed = new Map<string, string>();
  readonly #pacer: Pacer;

  constructor(
    private readonly plan: Plan,
    private readonly pack: Pack,
    private readonly force: boolean,
    private readonly signal: AbortSignal,
  ) {
    this.#pacer = new Pacer(signal);
  }

  async restore(differences: Difference[]): Promise<void> {
    const passedOver = new Set<Difference>();
    // What is in the way goes first, from the inside out. Only then can a path below a new link be looked at.
    for (const difference of differences.toReversed()) {
      if (difference.after.kind !== "absent" && !await this.#clear(difference)) passedOver.add(difference);
    }
    for (const difference of differences) {
      if (this.changedSince.size > 0 && !this.force && this.#isBelowConflict(difference.path)) continue;
      if (difference.after.kind === "absent" && !await this.#clear(difference)) continue;
      if (!passedOver.has(difference)) await this.#put(difference.path, difference.before);
    }
    for (const [path, mode] of [...this.#finalModes].sort(([a], [b]) => b.length - a.length)) {
      const now = await this.plan.state(path);
      if (now.kind === "directory" && now.mode !== mode) await this.plan.put(path, { ...now, mode });
    }
  }

  #isBelowConflict(path: string): boolean {
    for (let at = dirname(path); at !== dirname(at); at = dirname(at)) {
      if (this.changedSince.has(at)) return true;
    }
    return false;
  }

  /** Notes a conflict, and says whether to go ahead anyway. */
  #overrides(path: string): boolean {
    this.changedSince.add(path);
    return this.force;
  }

  /** Removes what is at the path if it is of another kind than is wanted. False if the path is to stay as it is. */
  async #clear({ path, before, after }: Difference): Promise<boolean> {
    if (this.#pacer.isOver) await this.#pacer.pass();
    if (!this.plan.isReplaced(path) && isBelowLink(path)) throw belowNewLink(this.plan, path);
    this.plan.paths.checkReal(path, "write");
    const otherSpelling = this.#removed.get(folded(path));
    if (otherSpelling && onlyChangesCase({ from: otherSpelling, path })) this.plan.assumeRemoved(path);
    const now = await this.#stateUnopened(path);
    if (sameState(now, before)) return false;
    if (!sameState(now, after) && !this.#overrides(path)) return false;
    if (now.kind === "absent" || now.kind === before.kind) return true;
    const isOccupied = now.kind === "directory" && this.plan.namesIn(path).length > 0;
    if (isOccupied && before.kind === "absent" && after.kind === "directory") {
      this.keptFolders.push(path);
      return false;
    }
    if (isOccupied && !this.#overrides(path)) return false;
    await this.#open(dirname(path));
    if (isOccupied || now.kind === "special") await removeTree(this.plan, path, this.signal);
    else await this.plan.put(path, ABSENT);
    this.#removed.set(folded(path), path);
    return true;
  }

  /** What is at the path, with the mode that a folder had before it was opened. */
  async #stateUnopened(path: string): Promise<State> {
    const now = await this.plan.state(path);
    return now.kind === "directory" ? { ...now, mode: this.#finalModes.get(path) ?? now.mode } : now;
  }

  async #put(path: string, wanted: State): Promise<void> {
    if (this.#pacer.isOver) await this.#pacer.pass();
    if (wanted.kind === "absent") return;
    if (!this.plan.exists(path) || wanted.kind !== "directory") {
      await this.plan.makeFolder(dirname(path), true);
      await this.#open(dirname(path));
    }
    if (wanted.kind === "file") return await this.#putFile(path, wanted);
    if (wanted.kind !== "directory") return await this.plan.put(path, wanted);
    await this.plan.put(path, { ...wanted, mode: wanted.mode | OWNER_MAY_CHANGE });
    this.#finalModes.set(path, wanted.mode);
  }

  async #putFile(path: string, { hash, mode, owner }: FileState): Promise<void> {
    const now = await this.plan.state(path);
    // A file with hard links would be written in place, and so change under its other names too.
    if (now.kind === "file" && now.shared) await this.plan.put(path, ABSENT);
    const bytes = await this.pack.read(hash, this.plan.paths.show(path));
    const attributes = now.kind === "file" ? now.attributes : undefined;
    await this.plan.put(path, { kind: "file", size: bytes.length, hash, mode, owner, attributes }, {
      content: bytes,
    });
  }

  async #open(folder: string): Promise<void> {
    if (this.#finalModes.has(folder) || !lstat(folder)) return;
    const now = await this.plan.state(folder);
    if (now.kind !== "directory" || (now.mode & OWNER_MAY_CHANGE) === OWNER_MAY_CHANGE) return;
    await this.plan.put(folder, { ...now, mode: now.mode | OWNER_MAY_CHANGE });
    this.#finalModes.set(folder, now.mode);
  }
}

function isBelowLink(path: string): boolean {
  try {
    return entryLocation(path) !== path;
  } catch (error) {
    if (systemCode(error) === "ELOOP") return true;
    throw error;
  }
}
