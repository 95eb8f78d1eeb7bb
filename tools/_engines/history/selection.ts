import { dirname } from "node:path";
import { entryLocation, IGNORES_CASE, realLocation } from "#base/files/location.ts";

function keyOf(path: string): string {
  return (IGNORES_CASE ? path.toLowerCase() : path).normalize();
}

function* upwardsFrom(path: string): Generator<string> {
  let at = keyOf(path);
  for (; at !== dirname(at); at = dirname(at)) yield at;
  yield at;
}

/** Some paths with all that lies below them. */
export class Selection {
  readonly #tops: Set<string>;
  readonly #onTheWay: Set<string>;

  constructor(readonly paths: string[]) {
    this.#tops = new Set(paths.map(keyOf));
    this.#onTheWay = new Set(paths.flatMap((path) => [...upwardsFrom(path)]));
  }

  /**
   * For a caller's paths. A record names a file where it really is, so a link stands for its target too, unless the
   * link itself is among the `changed` paths.
   */
  static of(given: string[], changed: string[] = []): Selection {
    const own = new Set(changed);
    const namesOf = (path: string, entry = entryLocation(path)): string[] =>
      own.has(entry) ? [path, entry] : [path, entry, realLocation(path)];
    return new Selection([...new Set(given.flatMap((path) => namesOf(path)))]);
  }

  holds(path: string): boolean {
    return this.#tops.size > 0 && upwardsFrom(path).some((at) => this.#tops.has(at));
  }

  /** Also true for a folder that holds a part of the selection. */
  touches(path: string): boolean {
    return this.#onTheWay.has(keyOf(path)) || this.holds(path);
  }

  isInside(paths: string[]): boolean {
    const other = new Selection(paths);
    return this.paths.every((path) => other.holds(path));
  }
}
