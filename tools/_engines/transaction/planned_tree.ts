// The files as they would be after a plan's steps so far.
import { basename, dirname } from "node:path";
import { asStored, isWithin } from "#base/files/location.ts";
import type { Content } from "./content.ts";
import { ABSENT, type PlannedStep, type State } from "./steps.ts";

/** What the plan knows of one path. */
export interface PlannedEntry {
  state: State;
  /** As found on disk, for as long as no step has touched it; null for nothing. */
  seen?: Deno.FileInfo | null;
  /** The bytes that a step gives it. */
  content?: Content;
  /** That step, while a later one can still take its place. */
  planned?: PlannedStep;
}

export class PlannedTree {
  readonly #entries = new Map<string, PlannedEntry>();
  /** For each entry that is moved here, where it is on disk now; null if nothing on disk belongs at or below it. */
  readonly #sources = new Map<string, string | null>();
  /** The names that steps have added, by folder. */
  readonly #added = new Map<string, Set<string>>();

  get(path: string): PlannedEntry | undefined {
    return this.#entries.get(path);
  }

  set(path: string, entry: PlannedEntry): void {
    this.#entries.set(path, entry);
    if (entry.seen === undefined && entry.state.kind !== "absent") this.#noteName(path);
  }

  addedTo(folder: string): Iterable<string> {
    return this.#added.get(folder) ?? [];
  }

  /** Where the entry at this path is on disk now, or undefined if steps have removed or made it. */
  onDisk(path: string): string | undefined {
    if (this.#sources.size === 0) return path;
    for (let at = path; at !== dirname(at); at = dirname(at)) {
      const source = this.#sources.get(at);
      if (source !== undefined) return source === null ? undefined : source + path.slice(at.length);
    }
    return this.#sources.has(asStored(path)) ? undefined : path;
  }

  /** Notes that the disk is out of date at and below the path. */
  replace(path: string): void {
    this.#sources.set(path, null);
  }

  move(from: string, to: string, isFolder: boolean): void {
    const source = this.onDisk(from) ?? null;
    for (const table of [this.#entries, this.#sources, this.#added] as Map<string, unknown>[]) {
      const within = (top: string): string[] =>
        isFolder ? [...table.keys()].filter((path) => isWithin(path, top)) : table.has(top) ? [top] : [];
      const moved = within(from).map((path) => [path, table.get(path)] as const);
      for (const path of [...within(from), ...within(to)]) table.delete(path);
      for (const [path, value] of moved) {
        // A step at the old path cannot be merged with one at the new.
        const isEntry = table === this.#entries;
        table.set(to + path.slice(from.length), isEntry ? { ...value as object, planned: undefined } : value);
      }
    }
    this.#sources.set(from, null).set(to, source);
    this.#entries.set(from, { state: ABSENT });
    this.#noteName(to);
  }

  #noteName(path: string): void {
    const folder = dirname(path);
    this.#added.set(folder, (this.#added.get(folder) ?? new Set<string>()).add(basename(path)));
  }
}
