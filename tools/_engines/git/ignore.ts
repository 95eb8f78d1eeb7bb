// The one answer to "does git ignore this path?".
import { basename, dirname, join, sep } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { below, isWithin } from "#base/files/location.ts";
import type { Environment } from "#base/files/places.ts";
import { type IgnoreSettings, ignoreSettings } from "./config.ts";
import { type TrackedPaths, trackedPaths } from "./index_file.ts";
import { Patterns, patternsIn } from "./patterns.ts";
import { type Repository, repositoryAt, repositoryOf } from "./repository.ts";

export interface IgnoreOptions {
  /** The ignore files above this folder are disregarded, and it is never ignored itself. */
  from?: string;
  /** The names of further ignore files, such as ".ignore". They win over git's, and apply to tracked files too. */
  overridingFiles?: readonly string[];
  /** Texts that stand in for these ignore files, by path. */
  texts?: ReadonlyMap<string, string>;
}

/** The folders that one set of rules governs: a repository, or all that lies outside any. */
interface Realm extends IgnoreSettings {
  repository?: Repository;
  tracked?: TrackedPaths;
}

/** What is in force in one folder. */
interface Rules {
  realm: Realm;
  /** The folder's path from the top of the realm, as "src/lib/". */
  prefix: string;
  /** Git's lines, and then those of the overriding files. */
  all: Patterns;
  overriding: Patterns;
  /** Whether a line matches the folder itself or one above it, which then holds for all that is in it. */
  isMatched: boolean;
  isOverridden: boolean;
}

/** What `matchesAmong` gave last for a folder of an index, so that a server need not match each file at each search. */
const lastMatches = new WeakMap<readonly string[], { key: string; prefix: string; matches: string[] }>();

function matchesAmong(files: readonly string[], { all, prefix, isMatched }: Rules): readonly string[] {
  if (isMatched) return files;
  const last = lastMatches.get(files);
  if (last?.key === all.key && last.prefix === prefix) return last.matches;
  const matches = files.filter((file) => all.match(prefix + file.slice(file.lastIndexOf("/") + 1), false));
  lastMatches.set(files, { key: all.key, prefix, matches });
  return matches;
}

/** Reads each ignore file when it is first needed, and never again. Make a new object to see later changes. */
export class IgnoreRules {
  readonly #byFolder = new Map<string, Rules>();

  constructor(private readonly env: Environment, private readonly options: IgnoreOptions = {}) {}

  /**
   * Whether git ignores an absolute path, which need not exist. The nearest repository above the path decides,
   * and outside any the .gitignore files still count. What is tracked is never ignored, nor a folder that holds it.
   */
  isIgnored(path: string, isFolder: boolean): boolean {
    if (!this.matches(path, isFolder)) return false;
    const { prefix, overriding, isOverridden } = this.#rulesIn(dirname(path));
    return isOverridden || overriding.match(prefix + basename(path), isFolder) || !this.isTracked(path);
  }

  /** Whether the nearest repository above the path tracks it, or something below it. */
  isTracked(path: string): boolean {
    const { realm } = this.#rulesIn(dirname(path));
    if (!realm.repository) return false;
    realm.tracked ??= trackedPaths(realm.repository);
    return realm.tracked.has(below(path, realm.repository.top)!, realm.ignoresCase);
  }

  /** Whether the ignore files alone would ignore the path, tracked or not. */
  matches(path: string, isFolder: boolean): boolean {
    const folder = dirname(path);
    if (folder === path || path === this.options.from) return false;
    const { prefix, all, isMatched } = this.#rulesIn(folder);
    return isMatched || all.match(prefix + basename(path), isFolder);
  }

  /** A walk that has listed a folder can pass the names, which saves looking for files that are not there. */
  noteEntries(folder: string, names: readonly string[]): void {
    this.#rulesIn(folder, names);
  }

  /** The settings and the lines that are in force in a folder, for a program that applies them itself. */
  inForce(folder: string): IgnoreSettings & { repository?: Repository; lines: readonly string[] } {
    const { realm, all } = this.#rulesIn(folder);
    return { ...realm, lines: all.lines };
  }

  /** The files below a folder that its repository tracks although a line matches them. They need not exist. */
  async trackedMatches(folder: string, signal: AbortSignal): Promise<string[]> {
    const { repository } = this.#rulesIn(folder).realm;
    if (!repository) return [];
    const start = folder === repository.top ? "" : `${below(folder, repository.top)}/`;
    // Only .gitignore is looked for in each folder, as a look for a missing file is most of the cost.
    const quick = new IgnoreRules(this.env, { from: this.options.from });
    quick.#rulesIn(folder);
    const rulesIn = (path: string): Rules => {
      if (!quick.#byFolder.has(path)) rulesIn(dirname(path));
      return quick.#rulesIn(path, [".gitignore"]);
    };
    const found: string[] = [];
    const pacer = new Pacer(signal);
    for (const [inner, files] of trackedPaths(repository).byFolder) {
      const path = inner ? join(repository.top, inner) : repository.top;
      // A damaged index could name any path.
      if (!`${inner}/`.startsWith(start) || !isWithin(path, folder)) continue;
      if (pacer.isOver) await pacer.pass();
      for (const file of matchesAmong(files, rulesIn(path))) found.push(join(path, basename(file)));
    }
    // A file with a merge conflict is in the index several times.
    return [...new Set(found)].filter((path) => !this.isIgnored(path, false));
  }

  #rulesIn(folder: string, names?: readonly string[]): Rules {
    let rules = this.#byFolder.get(folder);
    if (rules) return rules;
    const { from, overridingFiles = [], texts } = this.options;
    const repository = names?.includes(".git") === false ? undefined : repositoryAt(folder);
    rules = repository || folder === from || dirname(folder) === folder
      ? this.#rulesAtTop(repository ?? repositoryOf(folder), folder)
      : this.#inherited(folder);
    const { prefix, realm: { ignoresCase }, all, overriding } = rules;
    const linesOf = (name: string): string[] =>
      names?.includes(name) === false
        ? []
        : patternsIn(folder + sep + name, prefix, texts?.get(folder + sep + name));
    const [own, overrides] = [linesOf(".gitignore"), overridingFiles.flatMap(linesOf)];
    if (overrides.length > 0) {
      rules.overriding = new Patterns([...overriding.lines, ...overrides], ignoresCase);
    }
    if (own.length + overrides.length > 0) {
      const outer = all.lines.slice(0, all.lines.length - overriding.lines.length);
      rules.all = new Patterns([...outer, ...own, ...rules.overriding.lines], ignoresCase);
    }
    this.#byFolder.set(folder, rules);
    return rules;
  }

  #inherited(folder: string): Rules {
    const outer = this.#rulesIn(dirname(folder));
    const relative = outer.prefix + basename(folder);
    return {
      ...outer,
      prefix: `${relative}/`,
      isMatched: outer.isMatched || outer.all.match(relative, true),
      isOverridden: outer.isOverridden || outer.overriding.match(relative, true),
    };
  }

  #rulesAtTop(repository: Repository | undefined, top: string): Rules {
    const realm = { repository, ...ignoreSettings(repository, this.env) };
    const excludes = repository?.top === top
      ? patternsIn(join(repository.commonFolder, "info", "exclude"))
      : [];
    return {
      realm,
      prefix: "",
      all: new Patterns([...patternsIn(realm.globalFile), ...excludes], realm.ignoresCase),
      overriding: new Patterns([], realm.ignoresCase),
      isMatched: false,
      isOverridden: false,
    };
  }
}
