// The one answer to "does git ignore this path?": https://git-scm.com/docs/gitignore
import { dirname, join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { below } from "#base/files/location.ts";
import type { Environment } from "#base/files/places.ts";
import { ignoreSettings } from "./config.ts";
import { type TrackedPaths, trackedPaths } from "./index_file.ts";
import { type Repository, repositoryAt, textOrNothing } from "./repository.ts";

/** The folders that one set of rules governs: a repository, or all that lies outside any. */
interface Realm {
  top: string;
  repository?: Repository;
  ignoresCase: boolean;
  tracked?: TrackedPaths;
}

/** The rules in force in one folder, written as from the top of its realm. */
interface Rules {
  realm: Realm;
  matcher: Ignore;
}

/** Reads each ignore file when it is first needed, and never again. Make a new object to see later changes. */
export class IgnoreRules {
  readonly #byFolder = new Map<string, Rules>();

  constructor(private readonly env: Environment) {}

  /**
   * Whether git ignores an absolute path, which need not exist. The nearest repository above the path decides,
   * and outside any the .gitignore files still count. What is tracked is never ignored, nor a folder that holds it.
   */
  isIgnored(path: string, isFolder: boolean): boolean {
    if (dirname(path) === path) return false;
    const { realm, matcher } = this.#rulesIn(dirname(path));
    const relative = below(path, realm.top)!;
    if (!matcher.ignores(isFolder ? `${relative}/` : relative)) return false;
    realm.tracked ??= realm.repository && trackedPaths(realm.repository);
    return !realm.tracked?.has(relative, realm.ignoresCase);
  }

  /** A walk that has listed a folder can pass the names, which saves looking for files that are not there. */
  noteEntries(folder: string, names: readonly string[]): void {
    this.#rulesIn(folder, names);
  }

  #rulesIn(folder: string, names?: readonly string[]): Rules {
    let rules = this.#byFolder.get(folder);
    if (rules) return rules;
    const repository = names?.includes(".git") === false ? undefined : repositoryAt(folder);
    rules = repository || dirname(folder) === folder
      ? this.#rulesAtTop(folder, repository)
      : this.#rulesIn(dirname(folder));
    const lines = names?.includes(".gitignore") === false ? [] : patternsIn(join(folder, ".gitignore"));
    if (lines.length > 0) {
      const { realm, matcher } = rules;
      const own = folder === realm.top
        ? lines
        : lines.map((line) => fromTop(line, below(folder, realm.top)!));
      rules = { realm, matcher: newMatcher(realm).add(matcher).add(own) };
    }
    this.#byFolder.set(folder, rules);
    return rules;
  }

  #rulesAtTop(top: string, repository: Repository | undefined): Rules {
    const { ignoresCase, globalFile } = ignoreSettings(repository, this.env);
    const realm = { top, repository, ignoresCase };
    const files = [globalFile, ...repository ? [join(repository.commonFolder, "info", "exclude")] : []];
    return { realm, matcher: newMatcher(realm).add(files.flatMap(patternsIn)) };
  }
}

function newMatcher({ ignoresCase }: Realm): Ignore {
  return ignore({ ignorecase: ignoresCase, allowRelativePaths: true });
}

function patternsIn(file: string): string[] {
  return textOrNothing(file).replace(/^\ufeff/, "").split(/\r?\n/).filter((line) =>
    !/^(#|!?\s*$)/.test(line)
  );
}

/**
 * A line of a subfolder's ignore file as it would be written at the top. With one matcher for each file,
 * the outer one would go on ignoring the contents of a folder that the inner one takes back in.
 */
function fromTop(line: string, folder: string): string {
  const [, negation, pattern] = line.match(/^(!?)(.*)/s)!;
  const isAnchored = /\/./.test(pattern.trimEnd());
  const start = folder.replace(/[\\*?[]/g, "\\$&");
  return `${negation}/${start}/${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
}
