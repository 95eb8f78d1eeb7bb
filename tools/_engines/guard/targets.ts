// What one command deletes or overwrites, told from its expanded arguments.
import { basename, join, relative } from "node:path";
import { entryLocation, realLocation } from "#base/files/location.ts";
import { globMatcher } from "../../../policy/globs.ts";
import { chooseBelow, isFolder, lookAt } from "./disk.ts";
import { expandPattern, isKnown, pathOf, type Shell } from "./expand.ts";

/** Something that exists, and that a command is about to change. */
export interface Target {
  /** Absolute, with links resolved as the command will resolve them. */
  path: string;
  /** `move` and `maybe` are recorded if they can be, but their size is no reason to ask. */
  effect: "delete" | "overwrite" | "move" | "maybe";
  /** With `maybe`: some of it is likely to be destroyed, so it needs a record or the person's yes. */
  mayLose?: boolean;
  /** Present when only some of the folder is meant. It finds those paths, or gives undefined if it cannot. */
  narrow?(): Promise<string[] | undefined>;
  /** The new name of what is moved, if nothing has that name yet. */
  movedTo?: string;
}

export function targetAt(argument: string, effect: Target["effect"], shell: Shell): Target[] {
  const path = pathOf(argument, shell);
  if (!path || !lookAt(path)) return [];
  const removes = effect === "delete" || effect === "move";
  if (removes && !/[\\/]\.?$/.test(argument)) return [{ path: entryLocation(path), effect }];
  const info = lookAt(path, Deno.statSync);
  const holdsData = removes ? info : info?.isFile || (info?.isBlockDevice && effect === "overwrite");
  return holdsData ? [{ path: realLocation(path), effect }] : [];
}

/** The arguments that are not options. `valued` matches the options that take the next word. */
export function operandsOf(args: string[], valued?: RegExp): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.filter((word, at) => at > end || (!/^-./.test(word) && !valued?.test(args[at - 1] ?? "")));
}

/** The values of an option, as in `-o x` and `--output=x`. */
export function valuesOf(args: string[], option: RegExp): string[] {
  return args.flatMap((word, at) => {
    const [, name, attached] = word.match(/^(-[^=]+)(?:=(.*))?$/s) ?? [];
    return name && option.test(name) ? attached ?? args[at + 1] ?? [] : [];
  });
}

export const has = (args: string[], option: RegExp): boolean => args.some((word) => option.test(word));

export function deletions(names: string[], isRecursive: boolean, shell: Shell): Target[] {
  return names.flatMap((name) => targetAt(name, "delete", shell))
    .filter(({ path }) => isRecursive || !lookAt(path)?.isDirectory);
}

export function overwrites(names: string[], shell: Shell): Target[] {
  return names.flatMap((name) => targetAt(name, "overwrite", shell));
}

/** What copying or moving the sources to a place replaces there. */
export function replacements(sources: string[], to: string, shell: Shell): Target[] {
  const folder = pathOf(to, shell);
  if (!folder || !isFolder(folder)) return overwrites([to], shell);
  return sources.filter(isKnown).flatMap((source): Target[] => {
    const [from, path] = [pathOf(source, shell), join(folder, basename(source))];
    if (!from || !isFolder(from) || !isFolder(path)) return overwrites([path], shell);
    const real = realLocation(path);
    const counterpart = (each: string): string => join(real, relative(from, each));
    const narrow = async () =>
      (await chooseBelow(
        from,
        (each, { isDirectory }) => !lookAt(counterpart(each)) ? "skip" : isDirectory ? "enter" : "take",
      ))?.map(counterpart);
    return [{ path: real, effect: "overwrite", narrow }];
  });
}

/** Some of what lies below a folder, chosen by name, kind and depth. */
export function selection(
  folder: string,
  test: (path: string, entry: Pick<Deno.DirEntry, "isFile" | "isDirectory">) => boolean,
  shell: Shell,
  maxDepth = Infinity,
): Target[] {
  const top = pathOf(folder, shell);
  if (!top || !isFolder(top)) {
    return top && test(top, { isFile: true, isDirectory: false }) ? deletions([top], false, shell) : [];
  }
  const path = realLocation(top);
  const narrow = () =>
    chooseBelow(
      path,
      (each, entry, depth) => test(each, entry) ? "take" : depth < maxDepth ? "enter" : "skip",
    );
  return [{ path, effect: "delete", narrow }];
}

export function nameMatcher(globs: string[]): (path: string) => boolean {
  const matchers = globs.map((glob) => globMatcher(glob.toLowerCase()));
  return (path) => matchers.length === 0 || matchers.some((matches) => matches(basename(path).toLowerCase()));
}

/** What `find` lists, or somewhat more: tests other than of name, kind and depth are taken to pass. */
export function foundBy(words: string[], shell: Shell): Target[] {
  const args = words.filter((word) => !/^-[HLP]$/.test(word));
  const firstTest = args.findIndex((word) => /^[-(!]/.test(word));
  const folders = firstTest < 0 ? args : args.slice(0, firstTest);
  const wanted = (test: RegExp): string[] =>
    args.filter((_, at) =>
      test.test(args[at - 1] ?? "") && !/^(!|-not)$/.test(args[at - 2]) && args[at + 1] !== "-prune"
    );
  const names = [...wanted(/^-i?name$/), ...wanted(/^-i?path$/).map((glob) => basename(glob))];
  if (!names.every(isKnown)) return [];
  const [matches, kinds] = [nameMatcher(names), wanted(/^-type$/)];
  const isOfKind = ({ isFile, isDirectory }: Pick<Deno.DirEntry, "isFile" | "isDirectory">): boolean =>
    kinds.length === 0 || kinds.includes(isFile ? "f" : isDirectory ? "d" : "l");
  // Deleting what is empty loses nothing.
  if (args.includes("-empty")) return [];
  const maxDepth = Number(wanted(/^-maxdepth$/)[0] ?? Infinity);
  return (folders.length > 0 ? folders : ["."]).flatMap((folder) =>
    selection(folder, (path, entry) => isOfKind(entry) && matches(path), shell, maxDepth)
  );
}

/** All that `ls` or `grep -l` may list: the files and folders that it names, or else the current folder. */
export function namedOrHere(args: string[], shell: Shell): Target[] {
  const existing = (names: string[]): string[] =>
    names.flatMap((name) => pathOf(name, shell) ?? []).filter((path) => lookAt(path));
  const named = existing(operandsOf(args));
  return (named.length > 0 ? named : existing(["."])).map((path) => ({
    path: realLocation(path),
    effect: "maybe",
    mayLose: true,
  }));
}

export type TargetFinder = (args: string[], shell: Shell) => Target[];

function copying(args: string[], shell: Shell): { sources: string[]; to?: string; replaced: Target[] } {
  const [folder] = valuesOf(args, /^(-t|--target-directory)$/);
  const sources = operandsOf(args, /^(-[tSmog]|--target-directory)$/);
  const to = folder ?? sources.pop();
  const replaces = to && sources.length > 0 && !has(args, /^(-[a-zA-Z]*n[a-zA-Z]*|--no-clobber)$/);
  // With -T, a folder is copied onto the destination and not into it.
  const isOnto = has(args, /^(-[a-zA-Z]*T[a-zA-Z]*|--no-target-directory)$/);
  const copied = isOnto ? sources.map((name) => `${name}/.`) : sources;
  return { sources, to, replaced: replaces ? replacements(copied, to, shell) : [] };
}

function newNameOf(source: string, to: string | undefined, shell: Shell): string | undefined {
  const place = to && pathOf(to, shell);
  const path = place && (isFolder(place) ? join(place, basename(source)) : place);
  return path && !lookAt(path) ? entryLocation(path) : undefined;
}

const IN_PLACE = /^(-[a-zA-Z0]{0,3}i|--in-place)/;
const overwritesOperands: TargetFinder = (args, shell) => overwrites(operandsOf(args), shell);
const editsInPlace: TargetFinder = (args, shell) =>
  has(args, IN_PLACE) ? overwritesOperands(args, shell) : [];
const deletesGlobs: TargetFinder = (args, shell) =>
  deletions(operandsOf(args).flatMap((glob) => expandPattern(glob, shell)), true, shell);
const compresses: TargetFinder = (args, shell) =>
  has(args, /^-[a-z\d]*[ckt]/) ? [] : operandsOf(args).flatMap((name) => targetAt(name, "maybe", shell));

/** By the name of the program. */
export const POSIX_DESTROYERS = new Map<string, TargetFinder>(Object.entries({
  rm: (args, shell) => deletions(operandsOf(args), has(args, /^(-[a-zA-Z]*[rR]|--recursive)/), shell),
  unlink: (args, shell) => deletions(args, false, shell),
  rimraf: deletesGlobs,
  "del-cli": deletesGlobs,
  find: (args, shell) => args.includes("-delete") ? foundBy(args, shell) : [],
  cp: (args, shell) => copying(args, shell).replaced,
  install: (args, shell) => copying(args, shell).replaced,
  mv(args, shell) {
    const { sources, to, replaced } = copying(args, shell);
    // A move unlinks what it replaces, and does not write into it.
    const unlinked = replaced.map((target): Target =>
      target.narrow ? target : { ...target, effect: "delete" }
    );
    const moved = sources.flatMap((name) =>
      targetAt(name, "move", shell).map((target) => ({ ...target, movedTo: newNameOf(name, to, shell) }))
    );
    return [...unlinked, ...moved];
  },
  ln: (args, shell) =>
    has(args, /^(-[a-z]*f|--force)/) ? deletions(operandsOf(args).slice(1).slice(-1), false, shell) : [],
  rsync(args, shell) {
    const sources = operandsOf(args, /^(-[ef]|--(exclude|include|filter|rsh)(-from)?)$/)
      .map((name) => name.replace(/\/$/, "/."));
    const to = sources.pop();
    if (!to || sources.length === 0 || has(args, /^(-[a-zA-Z]*n[a-zA-Z]*|--dry-run)$/)) return [];
    if (!has(args, /^--del/)) return replacements(sources, to, shell);
    return deletions(sources.filter(isKnown).map((name) => `${to}/${basename(name)}`), true, shell);
  },
  tee: (args, shell) =>
    operandsOf(args).flatMap((name) =>
      targetAt(name, has(args, /^(-[a-z]*a|--append)/) ? "maybe" : "overwrite", shell)
    ),
  shred: overwritesOperands,
  truncate: (args, shell) => overwrites(operandsOf(args, /^-[sr]$/), shell),
  dd: (args, shell) => overwrites(args.flatMap((word) => word.match(/^of=(.*)/s)?.[1] ?? []), shell),
  sed: editsInPlace,
  gsed: editsInPlace,
  perl: editsInPlace,
  gzip: compresses,
  bzip2: compresses,
  xz: compresses,
}));

/** Whether the command would delete, move or rewrite further files that were added to its arguments. */
export function changesOperands(program: string, args: string[]): boolean {
  return /^(rm|unlink|rimraf|shred|truncate|mv)$/.test(program) ||
    (/^(g?sed|perl)$/.test(program) && has(args, IN_PLACE));
}

/** Of any other program, what its arguments call the output. */
export const namedOutputs: TargetFinder = (args, shell) =>
  valuesOf(args, /^(-[oO]|--out(put)?(-?file|-document)?)$/).flatMap((name) =>
    targetAt(name, "maybe", shell)
  );
