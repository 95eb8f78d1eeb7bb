// ripgrep decides which files are ignored, but says nothing about a folder. That is worked out here.
import { dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import { lstat } from "#base/files/entries.ts";
import { IGNORES_CASE, isWithin, slashed } from "#base/files/location.ts";
import { excludesOf, textOrNothing } from "../git/repository.ts";
import { IGNORE_FILES } from "./odd_entries.ts";

/** The rules that a folder's own files state. */
interface Rules {
  folder: string;
  matcher: Ignore;
}

/** Judges the real folders below `top` by the ignore files from there down. */
export class IgnoredFolders {
  readonly #rules = new Map<string, Rules[]>();

  constructor(private readonly top: string) {}

  /** Whether a rule names the folder, or one between it and the top. */
  has(folder: string): boolean {
    if (folder === this.top || !isWithin(folder, this.top)) return false;
    if (this.has(dirname(folder))) return true;
    const pathFrom = (rules: Rules): string => `${slashed(relative(rules.folder, folder))}/`;
    const inForce = this.#rulesIn(dirname(folder));
    const verdict = inForce.map((rules) => rules.matcher.test(pathFrom(rules)))
      .findLast(({ ignored, unignored }) => ignored || unignored);
    // The outer rules must learn that the folder was taken back in, or they would go on ignoring what it holds.
    for (const rules of verdict?.unignored ? inForce : []) {
      rules.matcher.add(`!/${pathFrom(rules).replace(/[\\*?[]/g, "\\$&")}`);
    }
    return verdict?.ignored ?? false;
  }

  #rulesIn(folder: string): Rules[] {
    let rules = this.#rules.get(folder);
    if (rules) return rules;
    const isRepository = lstat(join(folder, ".git")) !== undefined;
    const outer = folder === this.top || isRepository ? [] : this.#rulesIn(dirname(folder));
    const text = [
      isRepository ? excludesOf(join(folder, ".git")) : "",
      ...IGNORE_FILES.map((name) => textOrNothing(join(folder, name)).replace(/^\ufeff/, "")),
    ].join("\n");
    const options = { ignorecase: IGNORES_CASE, allowRelativePaths: true };
    rules = text.trim() === "" ? outer : [...outer, { folder, matcher: ignore(options).add(text) }];
    this.#rules.set(folder, rules);
    return rules;
  }
}
