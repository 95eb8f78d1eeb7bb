import { basename, dirname, isAbsolute, join, sep } from "node:path";
import * as z from "zod";
import { globMatcher, type Matcher, subtreeMatcher, tidyGlob } from "../../../policy/globs.ts";
import { below, IGNORES_CASE, isWithin, realLocation, slashed } from "#base/files/location.ts";
import { isAscii } from "#base/text/strings.ts";
import { ToolError } from "#base/errors.ts";
import { rare } from "../../fields.ts";
import type { Context } from "../../tool.ts";
import { lstat, requireFile, stat } from "#base/files/entries.ts";
import type { IgnoredFolders } from "./ignored_folders.ts";
import { firstLink, watchingIgnoreFiles } from "./odd_entries.ts";
import { ripgrep } from "./ripgrep.ts";

export const selectionFields = {
  pattern: z.string().default("*").describe("File glob; one with a / starts at path"),
  exclude_globs: z.array(z.string().min(1)).optional(),
  respect_common_ignores: rare(
    z.boolean().default(true).describe("Leave out what .gitignore and .ignore name"),
  ),
};

export interface SelectionSpec extends z.output<z.ZodObject<typeof selectionFields>> {
  path: string;
  recursive: boolean;
  /** How many levels a recursive walk goes down, the folder's own entries being the first. */
  depth?: number;
  /** When the path is a file, the names of more files in its folder. */
  siblings?: string[];
}

/** Sorts paths as a walk of sorted folders would, the same in every locale. */
export function sortByPath<Item>(items: Item[], pathOf: (item: Item) => string): Item[] {
  const keyed = items.map((item) => ({ item, key: pathOf(item).replaceAll("/", "\0") }));
  return keyed.sort((a, b) => a.key < b.key ? -1 : a.key > b.key ? 1 : 0).map(({ item }) => item);
}

export function requireFileOrFolder(path: string, { view }: Context): Deno.FileInfo {
  const info = stat(path);
  if (!info && /[*?]/.test(view.path(path))) {
    const next = "A path takes no wildcards. Pass the folder as path, and the glob as pattern.";
    throw new ToolError("not_found", `${view.path(path)} does not exist.`, next);
  }
  return info?.isDirectory ? info : requireFile(info, view.path(path));
}

/** The files that a search, a recursive list or a batch replace works on. Paths are relative to `folder`, with `/`. */
export class Selection {
  readonly folder: string;
  /** The file's name, when the path is a single file. No rule applies to it. */
  readonly onlyFile: string | undefined;
  /** What ripgrep could not read. */
  readonly problems: string[] = [];
  readonly #realFolder: string;
  readonly #matches: Matcher | undefined;
  readonly #excluded: Matcher[];
  /** The part of the pattern by which ripgrep can choose files without overriding the ignore rules. */
  readonly #nameGlob: string | undefined;
  #heedsParents = true;
  #isIgnoredItself: boolean | undefined;

  constructor(private readonly spec: SelectionSpec, private readonly ctx: Context) {
    const info = requireFileOrFolder(spec.path, ctx);
    this.folder = info.isDirectory ? spec.path : dirname(spec.path);
    this.onlyFile = info.isDirectory ? undefined : basename(spec.path);
    this.#realFolder = realLocation(this.folder);
    const pattern = tidyGlob(spec.pattern || "*");
    this.#matches = pattern === "*" ? undefined : globMatcher(pattern);
    this.#excluded = (spec.exclude_globs ?? []).map(subtreeMatcher);
    const name = pattern.replace(/^\*\*\//, "");
    this.#nameGlob = !IGNORES_CASE && /^([^/:\\[\]{}]|\{[^/:\\[\]{}]+,[^/:\\[\]{}]+\})+$/.test(name) &&
        !name.includes("**") && meansTheSameToRipgrep(name)
      ? name
      : undefined;
  }

  /** Whether ripgrep's own walk visits just the selected files, so that nothing need be listed first. */
  get isWalkable(): boolean {
    return !this.onlyFile && (!this.#matches || this.#nameGlob !== undefined);
  }

  /** Whether ignored files are left out. A folder that is ignored itself is taken whole, which its first walk finds out. */
  get heedsIgnores(): boolean {
    return this.spec.respect_common_ignores && !this.#isIgnoredItself;
  }

  get depth(): number {
    return this.spec.recursive ? this.spec.depth ?? Infinity : 1;
  }

  absolute(relative: string): string {
    return joined(this.folder, relative);
  }

  /** Whether neither a deny rule nor an exclusion shuts the path out. */
  allows(relative: string): boolean {
    if (this.#excluded.some((matches) => matches(relative))) return false;
    const { paths } = this.ctx;
    return !paths.isDenied(joined(this.#realFolder, relative)) &&
      (this.folder === this.#realFolder || !paths.isDenied(this.absolute(relative)));
  }

  matches(relative: string): boolean {
    return this.#matches?.(relative) ?? true;
  }

  /** Runs ripgrep over the folder. Its output still needs `allows` and `matches`. */
  async *walk(
    args: string[],
    separator: "\n" | "\0",
    byName = true,
    depth = this.depth,
  ): AsyncGenerator<string[]> {
    const { respect_common_ignores, exclude_globs = [] } = this.spec;
    const mayBeIgnored = respect_common_ignores && !isWithin(this.ctx.paths.base, this.#realFolder);
    this.#isIgnoredItself ??= mayBeIgnored && (await this.#ignoredFolders()).has(this.#realFolder);
    const left = [
      ".git",
      ...exclude_globs.map(tidyGlob),
      ...this.ctx.paths.deniedGlobsBelow(this.#realFolder),
    ];
    const walkArgs = [
      "--hidden",
      "--no-ignore-messages",
      // A glob that ripgrep might reject is left to `allows`.
      ...left.filter((glob) => !/[[{\\]/.test(glob) && meansTheSameToRipgrep(glob)).map((glob) =>
        `--glob=!${glob}`
      ),
      ...depth === Infinity ? [] : [`--max-depth=${depth}`],
      ...this.heedsIgnores ? [] : ["--no-ignore"],
      ...this.#heedsParents ? [] : ["--no-ignore-parent"],
      // Inside a repository this flag would also bring in the .gitignore files above its top.
      ...repositoryOf(this.#realFolder) ? [] : ["--no-require-git"],
      ...byName && this.#matches && this.#nameGlob
        ? [`--type-add=chosen:${this.#nameGlob}`, "--type=chosen"]
        : [],
    ];
    const words = [...walkArgs, ...args, "--", "."];
    const run = (signal: AbortSignal): AsyncGenerator<string[]> =>
      ripgrep(words, this.#realFolder, separator, signal, this.problems);
    yield* this.heedsIgnores ? watchingIgnoreFiles(run, this.#realFolder, this.ctx) : run(this.ctx.signal);
  }

  /** The selected files in order. With `args` for `--files-with-matches`, those that match. */
  async files(args: string[] = ["--files"]): Promise<string[]> {
    if (this.onlyFile) return [this.onlyFile, ...this.spec.siblings ?? []];
    let files = await this.#walkNames(args);
    if (files.length === 0 && await this.widenIfIgnored()) files = await this.#walkNames(args);
    return sortByPath(files.filter((file) => this.matches(file)), (file) => file);
  }

  /** Every file that is not ignored or shut out, whatever the pattern, as a sorted walk finds them. */
  async *filesInOrder(): AsyncGenerator<string[]> {
    let isEmpty = true;
    for await (const names of this.walk(["--files", "--sort=path", "--null"], "\0", false)) {
      isEmpty = false;
      yield names.map(relativeOf).filter((relative) => this.allows(relative));
    }
    if (isEmpty && await this.widenIfIgnored()) yield* this.filesInOrder();
  }

  /** Naming a folder selects it even if a rule above, such as `gen/*`, ignores all that it holds. True if so. */
  async widenIfIgnored(): Promise<boolean> {
    if (!this.#heedsParents || !this.heedsIgnores) return false;
    for await (const _ of this.walk(["--files", "--null"], "\0", false, Infinity)) return false;
    this.#heedsParents = false;
    return true;
  }

  /** What to say when the pattern is why nothing was found. */
  get globAdvice(): string | undefined {
    const { pattern } = this.spec;
    if (!this.#matches || this.onlyFile) return undefined;
    return `No file matched the glob "${pattern}". ${likelyMistake(pattern, this.folder)}`.trimEnd();
  }

  /** What to say when a link may be why nothing was found. */
  get linkAdvice(): string | undefined {
    if (this.onlyFile) return undefined;
    const link = firstLink(this.folder, (path) => this.allows(below(path, this.folder)!));
    if (link === undefined) return undefined;
    return `Links were not followed${
      link === "maybe" ? "" : `, such as ${this.ctx.view.path(link)}`
    }; name one as path.`;
  }

  /** Tells whether a subfolder is ignored. Ask after a walk, which settles the rules that hold. */
  async ignoredFolderTest(): Promise<(relative: string) => boolean> {
    if (!this.heedsIgnores) return () => false;
    const outer = await this.#ignoredFolders();
    const folders = this.#heedsParents && !outer.has(this.#realFolder)
      ? outer
      : await this.#ignoredFolders(this.#realFolder);
    return (relative) => folders.has(joined(this.#realFolder, relative));
  }

  /** A repository in the home folder keeps dotfiles, and ignores every project beside them. */
  async #ignoredFolders(top?: string): Promise<IgnoredFolders> {
    const { paths: { base }, settings: { home } } = this.ctx;
    const repository = repositoryOf(this.#realFolder);
    top ??= repository && repository !== realLocation(home)
      ? repository
      : isWithin(this.#realFolder, base)
      ? base
      : this.#realFolder;
    return new (await import("./ignored_folders.ts")).IgnoredFolders(top);
  }

  async #walkNames(args: string[]): Promise<string[]> {
    const files: string[] = [];
    for await (const names of this.walk([...args, "--null"], "\0")) {
      for (const name of names) if (this.allows(relativeOf(name))) files.push(relativeOf(name));
    }
    return files;
  }
}

/** ripgrep compares bytes, so its `?` is no Chinese character and its `é` has only one form. */
function meansTheSameToRipgrep(glob: string): boolean {
  return isAscii(glob) && !glob.includes("?");
}

function likelyMistake(glob: string, folder: string): string {
  if (glob.startsWith("!")) return "To leave files out, use exclude_globs.";
  if (/^[^{]*[,|][^{]*$/.test(glob)) return `For several, use "{${glob.split(/\s*[,|]\s*/).join(",")}}".`;
  const relative = isAbsolute(glob) && below(glob, folder);
  if (relative) return `It starts at the given folder, so use "${relative}".`;
  const name = tidyGlob(glob).replace(/^\//, "");
  if (isFolder(join(folder, name))) return `That is a folder; for its files use "${name}/**".`;
  if (/\w\\[\w*]/.test(name)) return "Separate folders with /.";
  if (!glob.includes("/") || glob.startsWith("**/")) return "";
  return `It starts at the given folder; for any depth use "**/${name}".`;
}

/** A glob need not be a valid path, so any error means no. */
function isFolder(path: string): boolean {
  try {
    return Deno.statSync(path).isDirectory;
  } catch {
    return false;
  }
}

/** A path as ripgrep prints it, without its "./". */
export function relativeOf(printed: string): string {
  return slashed(printed).slice(2);
}

/** `join` without its normalising, which shows in a walk of many files. */
function joined(folder: string, relative: string): string {
  return (folder.endsWith(sep) ? folder : folder + sep) +
    (sep === "/" ? relative : relative.replaceAll("/", sep));
}

function repositoryOf(folder: string): string | undefined {
  if (lstat(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}
