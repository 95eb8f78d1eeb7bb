import type { FileDiff, Part, Step, StepFile, Turn } from "./model.ts";

export type Standing = "kept" | "partly" | "rejected";

const WHOLE = "whole";

/** A file of a step, with the step's other files. */
export interface FilePlace {
  step: Step;
  files: StepFile[];
  file: StepFile;
}

/** Whether the file can be rejected only as a whole. A new file without its lines would be left empty. */
export function isIndivisible({ status }: StepFile): boolean {
  return status === "added" || status === "deleted";
}

/** What the person has rejected so far. Keeping a piece of a rejected whole leaves the rest of it rejected. */
export class Rejections {
  /** By step, then by path, then the hunks' numbers. Nothing in it is empty. */
  #steps = new Map<string, typeof WHOLE | Map<string, typeof WHOLE | Set<number>>>();

  get parts(): Part[] {
    return [...this.#steps].flatMap(([step, files]): Part[] =>
      files === WHOLE ? [{ step }] : [...files].map(([path, hunks]) => ({
        step,
        path,
        hunks: hunks === WHOLE ? undefined : [...hunks].sort((a, b) => a - b),
      }))
    );
  }

  /** The maps and sets inside are replaced and never changed, so they can be shared. */
  copy(): Rejections {
    const copy = new Rejections();
    copy.#steps = new Map(this.#steps);
    return copy;
  }

  ofTurn({ steps }: Turn): Standing {
    const standings = new Set(steps.filter(({ isUndone }) => !isUndone).map((step) => this.ofStep(step)));
    return standings.size > 1 ? "partly" : [...standings][0] ?? "kept";
  }

  ofStep({ id }: Step): Standing {
    return standingOf(this.#steps.get(id));
  }

  ofFile(place: FilePlace): Standing {
    return standingOf(this.#hunksOf(place));
  }

  ofHunk(place: FilePlace, number: number): Standing {
    const hunks = this.#hunksOf(place);
    return hunks === WHOLE || hunks?.has(number) ? "rejected" : "kept";
  }

  setTurn({ steps }: Turn, isRejected: boolean): void {
    for (const step of steps) this.setStep(step, isRejected);
  }

  setStep({ id, isUndone }: Step, isRejected: boolean): void {
    if (isRejected && !isUndone) this.#steps.set(id, WHOLE);
    else this.#steps.delete(id);
  }

  setFile(place: FilePlace, isRejected: boolean): void {
    this.#put(place, isRejected ? WHOLE : undefined);
  }

  setHunk(place: FilePlace, diff: FileDiff, number: number, isRejected: boolean): void {
    const all = diff.hunks.filter(({ isUndone }) => !isUndone).map((hunk) => hunk.number);
    if (!all.includes(number)) return;
    if (isIndivisible(place.file)) return this.setFile(place, isRejected);
    const before = this.#hunksOf(place);
    const hunks = new Set(before === WHOLE ? all : before);
    hunks[isRejected ? "add" : "delete"](number);
    // A new name or mode is part of the file and of no hunk.
    const isWhole = hunks.size === all.length && place.file.status === "modified" && diff.notes.length === 0;
    this.#put(place, isWhole ? WHOLE : hunks.size > 0 ? hunks : undefined);
  }

  #hunksOf({ step, file }: FilePlace): typeof WHOLE | Set<number> | undefined {
    const files = this.#steps.get(step.id);
    return files === WHOLE ? WHOLE : files?.get(file.path);
  }

  #put({ step, files, file }: FilePlace, hunks: typeof WHOLE | Set<number> | undefined): void {
    const before = this.#steps.get(step.id);
    if (step.isUndone || file.isUndone || (before === WHOLE && hunks === WHOLE)) return;
    const live = files.filter(({ isUndone }) => !isUndone);
    const paths = before === WHOLE ? new Map(live.map(({ path }) => [path, WHOLE] as const)) : before;
    const after = new Map<string, typeof WHOLE | Set<number>>(paths);
    if (hunks) after.set(file.path, hunks);
    else after.delete(file.path);
    // What the step did to git is part of the step and of no file.
    const isWhole = step.gitNotes.length === 0 && live.every(({ path }) => after.get(path) === WHOLE);
    if (after.size === 0) this.#steps.delete(step.id);
    else this.#steps.set(step.id, isWhole ? WHOLE : after);
  }
}

function standingOf(entry: unknown): Standing {
  return entry === WHOLE ? "rejected" : entry ? "partly" : "kept";
}
