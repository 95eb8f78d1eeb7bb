import { dirname, join } from "node:path";
import ignore from "ignore";
import { IGNORES_CASE, slashed } from "#base/files/location.ts";
import { excludesOf, repositoryAbove, textOrNothing } from "./repository.ts";
import { TrackedPaths } from "./tracked.ts";

/** The rules of git that are in force in one folder. They remember their answers from one walk to the next. */
export class IgnoreRules {
  readonly #matcher = ignore({ ignorecase: IGNORES_CASE, allowRelativePaths: true });
  readonly #inner = new Map<string, { text: string; rules: IgnoreRules }>();

  /** `top` is the folder that paths are judged from, and `tracked` belongs to the repository there. */
  constructor(
    private readonly top: string = "",
    outer?: IgnoreRules,
    patterns: string[] = [],
    private readonly tracked: TrackedPaths | undefined = outer?.tracked,
  ) {
    if (outer) this.#matcher.add(outer.#matcher);
    this.#matcher.add(patterns);
  }

  /** The rules inside a folder. Those of a repository's surroundings end at its top. */
  inside(folder: string, hasIgnoreFile: boolean, isRepository: boolean): IgnoreRules {
    if (!hasIgnoreFile && !isRepository) return this;
    const excludes = isRepository ? excludesOf(join(folder, ".git")) : "";
    const text = `${excludes}\n${textOrNothing(join(folder, ".gitignore")).replace(/^\ufeff/, "")}`;
    const key = `${isRepository} ${folder}`;
    const known = this.#inner.get(key);
    if (isRepository) known?.rules.tracked?.expire();
    if (known?.text === text) return known.rules;
    const lines = text.split(/\r?\n/);
    const rules = isRepository || this.top === ""
      ? new IgnoreRules(
        folder,
        undefined,
        lines,
        isRepository ? new TrackedPaths(join(folder, ".git")) : undefined,
      )
      : new IgnoreRules(this.top, this, lines.flatMap((line) => movedDown(line, this.#relative(folder))));
    this.#inner.set(key, { text, rules });
    return rules;
  }

  /** The rules that reach a workspace from the folders between it and the top of its repository. */
  around(workspace: string): IgnoreRules {
    const top = repositoryAbove(workspace);
    if (top === undefined) return this;
    const at = (folder: string): IgnoreRules =>
      folder === top ? this.inside(top, true, true) : at(dirname(folder)).inside(folder, true, false);
    const rules = at(dirname(workspace));
    // Whoever works in an ignored folder wants it recorded.
    return rules.#matches(workspace, true) ? this : rules;
  }

  /** As in git, no rule applies to what is tracked: `git reset --hard` would destroy an edit there too. */
  ignores(path: string, isFolder: boolean): boolean {
    return this.#matches(path, isFolder) && !this.tracked?.has(this.#relative(path));
  }

  #matches(path: string, isFolder: boolean): boolean {
    return this.top !== "" && this.#matcher.ignores(this.#relative(path) + (isFolder ? "/" : ""));
  }

  #relative(path: string): string {
    return slashed(path.slice(this.top.length + 1));
  }
}

/**
 * A line of a subfolder's .gitignore as it would be written at the top. With one matcher for each file,
 * the outer one would go on ignoring the contents of a folder that the inner one takes back in.
 */
function movedDown(line: string, folder: string): string[] {
  const [, negation, pattern] = line.match(/^(!?)(.*)/s)!;
  if (pattern.trim() === "" || line.startsWith("#")) return [];
  const isAnchored = /\/./.test(pattern.trimEnd());
  const start = folder.replace(/[\\*?[]/g, "\\$&");
  return [`${negation}/${start}/${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`];
}
