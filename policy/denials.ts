// The rules by which a path is denied. They hold for every spelling that leads to the same file.
import { basename, dirname, isAbsolute, join, parse, resolve } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { below, entryLocation, IGNORES_CASE, isWithin, realLocation } from "#base/files/location.ts";
import { absolutePath } from "#base/files/places.ts";
import { escapeGlob, slashedGlob, subtreeMatcher, tidyGlob } from "./globs.ts";

export interface Denial {
  reason: string;
  /** `path` comes from `comparable`. */
  matches(path: string): boolean;
  /** As `matches`, with both the rule and `path` in lower case. */
  matchesInLowerCase?(path: string): boolean;
  /** The one entry that is denied, with all below it. */
  exact?: string;
  /** The folder below which a glob is matched. With neither, the rule holds anywhere. */
  start?: string;
  /** The rule as a glob relative to `folder`, if it can be put that way. */
  globBelow(folder: string): string | undefined;
}

/** macOS shows /Users and the other writable folders here too, and resolving links does not reveal that. */
const MACOS_DATA_VOLUME = /^\/System\/Volumes\/Data(?:\/|$)/i;

/** One spelling of an absolute path, whichever way it stores an accent or reaches macOS's data volume. */
export function comparable(path: string): string {
  return path.normalize().replace(MACOS_DATA_VOLUME, "/");
}

/** The first rule that denies the path. */
export function denialOf(path: string, denials: Denial[]): Denial | undefined {
  const spelled = comparable(path);
  const denial = denials.find((each) => each.matches(spelled));
  if (denial || IGNORES_CASE) return denial;
  const lowered = spelled.toLowerCase();
  const inOtherCase = denials.find((each) => each.matchesInLowerCase?.(lowered));
  return inOtherCase && crossesCaseBlindFolder(path) ? inOtherCase : undefined;
}

/** Linux tells letter cases apart, but not on every volume: not on a Windows drive in WSL, or on a USB stick. */
function crossesCaseBlindFolder(path: string): boolean {
  for (let at = path; at !== dirname(at); at = dirname(at)) {
    const folder = dirname(at);
    const names = (): string[] => Array.from(Deno.readDirSync(folder), ({ name }) => name);
    try {
      // A name that is not there yet tells nothing, so one beside it is tried.
      const name = lstat(at) ? basename(at) : names().find((each) => /[a-z]/i.test(each)) ?? "";
      const other = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
      if (other === name || !lstat(join(folder, other))) continue;
      if (names().filter((each) => each === name || each === other).length < 2) return true;
    } catch {
      // The folder is missing or closed, so the one above it decides.
    }
  }
  return false;
}

/** `build` makes a rule's test, and passes each of the rule's texts through `spell`. */
function inBothCases(
  build: (spell: (text: string) => string) => Denial["matches"],
): Pick<Denial, "matches" | "matchesInLowerCase"> {
  return { matches: build(comparable), matchesInLowerCase: build((text) => comparable(text).toLowerCase()) };
}

export function folderDenial(denied: string, reason: string): Denial {
  return {
    reason,
    exact: denied,
    ...inBothCases((spell) => {
      const folder = spell(denied);
      return (path) => isWithin(path, folder);
    }),
    globBelow: (folder) => isWithin(denied, folder) ? `/${escapeGlob(below(denied, folder)!)}` : undefined,
  };
}

/** A bare name is denied anywhere; any other glob starts at `~`, the root or each workspace folder. */
export function globDenials(glob: string, roots: string[], home: string): Denial[] {
  const reason = `it matches the deny rule "${glob}"`;
  const tidy = tidyGlob(glob);
  if (!tidy.includes("/") || tidy.startsWith("**/")) return [nameDenial(tidy, roots, reason)];
  const segments = slashedGlob(glob).split("/");
  const wild = segments.findIndex((segment) => /[*?[{]/.test(segment));
  const fixed = (wild < 0 ? segments : segments.slice(0, wild)).join("/") || (isAbsolute(glob) ? "/" : ".");
  const starts = roots.map((root) => absolutePath(fixed, root, home));
  // "/secrets" may be meant as in .gitignore, from the top of the workspace.
  if (glob.startsWith("/")) starts.push(...roots.map((root) => resolve(root, `.${fixed}`)));
  return [...new Set(starts.flatMap((start) => [start, realLocation(start), entryLocation(start)]))].map(
    (start) =>
      wild < 0 ? folderDenial(start, reason) : denialBelow(start, segments.slice(wild).join("/"), reason),
  );
}

function nameDenial(glob: string, roots: string[], reason: string): Denial {
  return {
    reason,
    ...inBothCases((spell) => {
      const [matches, tops] = [subtreeMatcher(spell(glob)), roots.map(spell)];
      // The workspace's own parents are not judged: "--deny build" must not shut a project kept in ~/build.
      return (path) =>
        matches(below(path, tops.find((top) => isWithin(path, top)) ?? parse(path).root) ?? "");
    }),
    globBelow: () => glob,
  };
}

/** Denies what a glob matches from one folder down. */
export function denialBelow(start: string, glob: string, reason: string): Denial {
  return {
    reason,
    start,
    ...inBothCases((spell) => {
      const [matches, top] = [subtreeMatcher(`/${spell(glob)}`), spell(start)];
      return (path) => path !== top && matches(below(path, top) ?? "");
    }),
    globBelow(folder) {
      const prefix = below(start, folder);
      return prefix && (prefix === "." ? `/${glob}` : `/${escapeGlob(prefix)}/${glob}`);
    },
  };
}
