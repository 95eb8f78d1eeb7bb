import { basename, dirname, sep } from "node:path";
import * as z from "zod";
import { globMatcher, type Matcher, subtreeMatcher, tidyGlob } from "../../../policy/globs.ts";
import { below, IGNORES_CASE, realLocation, slashed } from "#base/files/location.ts";
import { isAscii } from "#base/text/strings.ts";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { rare } from "../../fields.ts";
import type { Context } from "../../tool.ts";
import { requireFile, stat } from "#base/files/entries.ts";
import { encodingFor } from "../text/mod.ts";
import { startsWithUtf8Bom } from "./encoding_args.ts";
import { likelyMistake } from "./glob_mistakes.ts";
import { firstLink, watchingIgnoreFiles } from "./odd_entries.ts";
import { commandLinesOf, ripgrep } from "./ripgrep.ts";
import { WalkIgnores } from "./walk_ignores.ts";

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
  /** In place of the pattern: the endings of the files, in small letters and without the dot. Any case matches. */
  endings?: string[];
}

/** Sorts paths as a walk of sorted folders would, the same in every locale. */
export function sortByPath<Item>(items: Item[], pathOf: (item: Item) => string): Item[] {
  const keyed = items.map((item) => ({ item, key: pathOf(item).replaceAll("/", "\0") }));
  return keyed.sort((a, b) => a.key < b.key ? -1 : a.key > b.key ? 1 : 0).map(({ item }) => item);
}

export function requireFileOrFolder(path: string, { view }: Context): Deno.FileInfo {
  const info = stat(path);
  if (!info && /[*?]/.test(view.path(path))) {
    const args = { path: view.path(dirname(path)), pattern: basename(path) };
    const next = advice`A path takes no wildcards. Pass the folder and the glob apart, as in ${{ args }}.`;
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
  /** False spares each file the deny rules. */
  readonly #mayHoldDenied: boolean;
  /** The part of the pattern by which ripgrep can choose files without overriding the ignore rules. */
  readonly #nameGlobs: string[] | undefined;
  #walkIgnores?: { value: WalkIgnores | undefined };

  constructor(private readonly spec: SelectionSpec, private readonly ctx: Context) {
    const info = requireFileOrFolder(spec.path, ctx);
    this.folder = info.isDirectory ? spec.path : dirname(spec.path);
    this.onlyFile = info.isDirectory ? undefined : basename(spec.path);
    this.#realFolder = realLocation(this.folder);
    this.#excluded = (spec.exclude_globs ?? []).map(subtreeMatcher);
    this.#mayHoldDenied = [this.folder, this.#realFolder].some((folder) =>
      ctx.paths.isDenied(folder) || ctx.paths.mayDenyBelow(folder)
    );
    const pattern = tidyGlob(spec.pattern || "*");
    const { endings } = spec;
    if (endings) {
      this.#matches = (relative) => endings.includes(relative.match(/\.([^./]*)$/)?.[1].toLowerCase() ?? "");
      this.#nameGlobs = endings.map((ending) =>
        `*.${ending.replace(/[a-z]/g, (c) => `[${c}${c.toUpperCase()}]`)}`
      );
    } else if (pattern !== "*") {
      this.#matches = globMatcher(pattern);
      const name = pattern.replace(/^\*\*\//, "");
      const isPlainName = /^([^/:\\[\]{}]|\{[^/:\\[\]{}]+,[^/:\\[\]{}]+\})+$/.test(name) &&
        !name.includes("**");
      if (!IGNORES_CASE && isPlainName && meansTheSameToRipgrep(name)) this.#nameGlobs = [name];
    }
  }

  /** Whether ripgrep's own walk visits just the selected files, so that nothing need be listed first. */
  get isWalkable(): boolean {
    return !this.onlyFile && (!this.#matches || this.#nameGlobs !== undefined);
  }

  /** Whether ignored files are left out. A folder that is ignored itself is taken whole. */
  get heedsIgnores(): boolean {
    return this.#ignores !== undefined;
  }

  get #ignores(): WalkIgnores | undefined {
    if (!this.spec.respect_common_ignores || this.onlyFile) return undefined;
    return (this.#walkIgnores ??= { value: WalkIgnores.of(this.#realFolder, this.ctx) }).value;
  }

  get depth(): number {
    return this.spec.recursive ? this.spec.depth ?? Infinity : 1;
  }

  absolute(relative: string): string {
    return joined(this.folder, relative);
  }

  /** The encoding in which ripgrep must read a file: the one that the call names, or else that of the setting. */
  encodingOf(relative: string, named?: string): string {
    const encoding = encodingFor(this.absolute(relative), this.ctx, named);
    return encoding !== "utf-8" && startsWithUtf8Bom(this.absolute(relative)) ? "utf-8" : encoding;
  }

  /** All that `encodingOf` may give. */
  encodings(named?: string): string[] {
    const possible = this.onlyFile
      ? [this.onlyFile, ...this.spec.siblings ?? []].map((file) => this.encodingOf(file, named))
      : ["utf-8", ...named ? [named] : this.ctx.settings.encodings.map(({ encoding }) => encoding)];
    return [...new Set(possible)];
  }

  /** Whether neither a deny rule nor an exclusion shuts the path out. */
  allows(relative: string): boolean {
    if (this.#excluded.some((matches) => matches(relative))) return false;
    if (!this.#mayHoldDenied) return true;
    const { paths } = this.ctx;
    return !paths.isDenied(joined(this.#realFolder, relative)) &&
      (this.folder === this.#realFolder || !paths.isDenied(this.absolute(relative)));
  }

  matches(relative: string): boolean {
    return this.#matches?.(relative) ?? true;
  }

  /** Whether a recursive walk takes the entry: it is allowed, and not ignored. */
  keeps(relative: string, isFolder = false): boolean {
    return this.allows(relative) &&
      !this.#ignores?.rules.isIgnored(joined(this.#realFolder, relative), isFolder);
  }

  /** Tells the ignore rules what a subfolder holds, which saves them looking. `prefix` ends in a slash. */
  noteEntries(prefix: string, names: string[]): void {
    if (prefix) this.#ignores?.rules.noteEntries(joined(this.#realFolder, prefix.slice(0, -1)), names);
  }

  /**
   * Runs ripgrep with search arguments over the folder, and then over the files that it wrongly passed over.
   * Its output still needs `keeps` and `matches`, and may have a file twice.
   */
  async *search(args: string[], separator: "\n" | "\0"): AsyncGenerator<string[]> {
    const missed = this.missedByRipgrep();
    yield* this.#walk(args, separator, true);
    yield* this.#searchNamed((await missed).filter((file) => this.matches(file)), args, separator);
  }

  async *#searchNamed(named: string[], args: string[], separator: "\n" | "\0"): AsyncGenerator<string[]> {
    for (const files of commandLinesOf(named)) {
      const words = ["--no-mmap", "--with-filename", ...args, "--", ...files.map((file) => `./${file}`)];
      yield* ripgrep(words, this.#realFolder, separator, this.ctx.signal, this.problems);
    }
  }

  /** The text files that are read as UTF-8, and are not. Only ASCII can be found in them. */
  async undecodable(named?: string): Promise<string[]> {
    // A dot matches only a valid character.
    const args = ["--files-with-matches", "--invert-match", "--regexp=^.*$"];
    const files = this.onlyFile
      ? (await Array.fromAsync(this.#searchNamed(await this.files(), [...args, "--null"], "\0"))).flat().map(
        relativeOf,
      )
      : await this.files(args);
    return files.filter((file) => this.encodingOf(file, named) === "utf-8");
  }

  /** The files that are not ignored although ripgrep's walk may pass over them, whatever the pattern. */
  missedByRipgrep(): Promise<string[]> {
    const found = Promise.resolve(this.#ignores?.missedByRipgrep() ?? []).then((files) =>
      files.filter((file) => file.split("/").length <= this.depth && this.allows(file))
    );
    // A walk that is cancelled never awaits it.
    found.catch(() => {});
    return found;
  }

  /** The selected files in order. With `args` for `--files-with-matches`, those that match. */
  async files(args: string[] = ["--files"]): Promise<string[]> {
    if (this.onlyFile) return [this.onlyFile, ...this.spec.siblings ?? []];
    const files = new Set<string>();
    for await (const names of this.search([...args, "--null"], "\0")) {
      for (const file of names.map(relativeOf)) if (this.matches(file) && this.keeps(file)) files.add(file);
    }
    return sortByPath([...files], (file) => file);
  }

  /** The files in the order of a sorted walk, whatever the pattern. They still need `keeps`. */
  async *filesInOrder(): AsyncGenerator<string[]> {
    const missed = this.missedByRipgrep();
    let waiting: string[] | undefined;
    for await (const names of this.#walk(["--files", "--sort=path", "--null"], "\0", false)) {
      waiting ??= await missed;
      const files = names.map(relativeOf);
      const merged = waiting.length > 0
        ? sortByPath([...new Set([...files, ...waiting])], (file) => file)
        : files;
      waiting = merged.splice(merged.lastIndexOf(files.at(-1)!) + 1);
      yield merged;
    }
    yield sortByPath(waiting ?? await missed, (file) => file);
  }

  #walk(args: string[], separator: "\n" | "\0", byName: boolean): AsyncGenerator<string[]> {
    const left = [
      ".git",
      ...(this.spec.exclude_globs ?? []).map(tidyGlob),
      ...this.ctx.paths.deniedGlobsBelow(this.#realFolder),
    ];
    const words = [
      "--hidden",
      "--no-ignore-messages",
      // A glob that ripgrep might reject is left to `allows`.
      ...left.filter((glob) => !/[[{\\]/.test(glob) && meansTheSameToRipgrep(glob)).map((glob) =>
        `--glob=!${glob}`
      ),
      ...this.depth === Infinity ? [] : [`--max-depth=${this.depth}`],
      ...this.#ignores?.ripgrepArgs ?? ["--no-ignore"],
      ...byName && this.#nameGlobs
        ? [...this.#nameGlobs.map((glob) => `--type-add=chosen:${glob}`), "--type=chosen"]
        : [],
      ...args,
      "--",
      ".",
    ];
    const run = (signal: AbortSignal): AsyncGenerator<string[]> =>
      ripgrep(words, this.#realFolder, separator, signal, this.problems);
    return this.heedsIgnores ? watchingIgnoreFiles(run, this.#realFolder, this.ctx) : run(this.ctx.signal);
  }

  /** What to say when the pattern is why nothing was found. */
  get globAdvice(): string | undefined {
    const { pattern } = this.spec;
    if (!this.#matches || this.onlyFile) return undefined;
    return `No file matched the glob "${pattern}". ${likelyMistake(pattern, this.folder, this.ctx.view)}`
      .trimEnd();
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
}

/** ripgrep compares bytes, so its `?` is no Chinese character and its `é` has only one form. */
function meansTheSameToRipgrep(glob: string): boolean {
  return isAscii(glob) && !glob.includes("?");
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
