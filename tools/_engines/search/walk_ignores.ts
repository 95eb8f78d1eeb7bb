// What a walk of one folder leaves out. The git engine decides that. ripgrep still applies the ignore files itself,
// because not entering ignored folders is what makes it fast, and its answer is corrected where git's differs.
import { dirname, join } from "node:path";
import { pause } from "#base/async/waiting.ts";
import { below, isWithin, realLocation } from "#base/files/location.ts";
import type { Context } from "../../tool.ts";
import { IgnoreRules, isAnchored, patternsIn, repositoryOf, textOrNothing } from "../git/mod.ts";
import { entriesBelow, entriesNearTop, OVERRIDING_FILES } from "./odd_entries.ts";

export class WalkIgnores {
  #missedByRipgrep?: Promise<string[]>;

  private constructor(
    readonly rules: IgnoreRules,
    private readonly folder: string,
    private readonly heedsParents: boolean,
    private readonly ctx: Context,
  ) {}

  /**
   * The rules for a real folder. Naming a folder selects it: one that is ignored is taken whole, which gives undefined,
   * and the rules above it are disregarded if they ignore all that it holds, as `gen/*` does.
   */
  static of(folder: string, ctx: Context): WalkIgnores | undefined {
    const { env, paths: { base }, settings: { home } } = ctx;
    const rulesFrom = (from?: string) => new IgnoreRules(env, { from, overridingFiles: OVERRIDING_FILES });
    const rules = rulesFrom();
    if (!rules.matches(folder, true) && holdsUnmatchedFile(folder, rules)) {
      return new WalkIgnores(rules, folder, true, ctx);
    }
    // A repository in the home folder keeps dotfiles, and ignores every project beside them.
    const isInProject = ![undefined, realLocation(home)].includes(repositoryOf(folder)?.top);
    const project = isInProject ? rules : rulesFrom(isWithin(folder, base) ? base : folder);
    if (!isWithin(base, folder) && project.matches(folder, true)) return undefined;
    return new WalkIgnores(rulesFrom(folder), folder, false, ctx);
  }

  /** The arguments with which ripgrep leaves out as much as it can, and nothing untracked that git would keep. */
  get ripgrepArgs(): string[] {
    const { repository, ignoresCase, globalFile, lines } = this.rules.inForce(this.folder);
    if (lines.some(hasBraces)) return ["--no-ignore"];
    // ripgrep would start the global file's anchored lines at the walked folder, and not at the repository's top.
    const globalLines = patternsIn(globalFile).filter((line) => line[0] !== "!");
    const canUseGlobal = globalLines.length > 0 &&
      (repository?.top === this.folder ||
        !globalLines.some((line) => isAnchored(line.replace(/^\*\*\/.*/, ""))));
    return [
      "--no-ignore-global",
      ...canUseGlobal ? [`--ignore-file=${globalFile}`] : [],
      ...ignoresCase ? ["--ignore-file-case-insensitive"] : [],
      ...this.heedsParents ? [] : ["--no-ignore-parent"],
      // Inside a repository this flag would also bring in the .gitignore files above its top.
      ...repository ? [] : ["--no-require-git"],
    ];
  }

  /** The relative paths of the files that git keeps and ripgrep may pass over: tracked ones that a rule matches, above all. */
  missedByRipgrep(): Promise<string[]> {
    return this.#missedByRipgrep ??= this.#findMissed();
  }

  async #findMissed(): Promise<string[]> {
    const { rules, folder } = this;
    // ripgrep starts meanwhile, so that both work at once.
    await pause(0);
    const tops = new Set([folder]);
    const found: string[] = [];
    const isKept = (path: string): boolean => !rules.isIgnored(path, true);
    const hasOuterRules = (inner: string): boolean => {
      const { repository, lines, globalFile } = rules.inForce(dirname(inner));
      return !repository && lines.length > patternsIn(globalFile).length;
    };
    for (const [parent, { name }] of entriesNearTop(folder, isKept)) {
      if (name === ".git") tops.add(parent);
      // Outside a repository, ripgrep carries the outer rules into the repositories below.
      const isMisread = name === ".git"
        ? hasOuterRules(parent)
        : name === ".gitignore" && patternsIn(join(parent, name)).some(hasBraces);
      for (const [inner, entry] of isMisread && parent !== folder ? entriesBelow(parent, isKept) : []) {
        if (entry.isFile && entry.name !== ".git" && !rules.isIgnored(join(inner, entry.name), false)) {
          found.push(join(inner, entry.name));
        }
      }
    }
    for (const top of tops) {
      for (const path of await rules.trackedMatches(top, this.ctx.signal)) found.push(path);
      for (const submodule of submodulesOf(top)) if (isWithin(submodule, top)) tops.add(submodule);
    }
    return [...new Set(found)].filter(isPlainFile).map((path) => below(path, folder)!);
  }
}

/** ripgrep takes braces for alternatives, and git takes them literally. */
function hasBraces(line: string): boolean {
  return /\{.*\}/.test(line);
}

function submodulesOf(folder: string): string[] {
  const top = repositoryOf(folder)?.top;
  const lines = top
    ? textOrNothing(join(top, ".gitmodules")).matchAll(/^\s*path\s*=\s*"?(.*?)"?\/?\s*$/gm)
    : [];
  return [...lines].map(([, path]) => join(top!, path)).filter((path) => repositoryOf(path)?.top === path);
}

/** A walk follows no link, so none may be on the way to the file either. */
function isPlainFile(path: string): boolean {
  try {
    return Deno.lstatSync(path).isFile && isWithin(Deno.realPathSync(path), path);
  } catch {
    return false;
  }
}

function holdsUnmatchedFile(folder: string, rules: IgnoreRules): boolean {
  try {
    for (const { name, isFile, isDirectory } of Deno.readDirSync(folder)) {
      const path = join(folder, name);
      if (name === ".git" || rules.matches(path, isDirectory)) continue;
      if (isFile || (isDirectory && holdsUnmatchedFile(path, rules))) return true;
    }
  } catch {
    // ripgrep reports a folder that cannot be read.
  }
  return false;
}
