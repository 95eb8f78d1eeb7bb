// Glob libraries build one backtracking regex, which `*a*a*a*a*a*a*a*a*b` keeps busy for hours. Here a match
// takes at most the glob's length times the path's.
import { ToolError } from "#base/errors.ts";
import { IGNORES_CASE, slashed } from "#base/files/location.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";

export type Matcher = (relativePath: string) => boolean;

/** A test of one name, or `ANY_DEPTH`. */
type Segment = ((name: string) => boolean) | typeof ANY_DEPTH;

const ANY_DEPTH = "**";
const MAX_GLOB_CHARS = 32_000;
const MAX_ALTERNATIVES = 1000;

/** An escaped character, a run of stars, a bracket expression or any one character. */
const TOKEN = /\\.|\*+|\[[!^]?(?:\]|(?!\]))(?:\[:[a-z]+:\]|\\.|(?!\[:[a-z]+:\])[^\]\\]){0,255}\]|./gsu;
const NAMED_CLASSES = new Map(Object.entries({
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  blank: " \\t",
  digit: "0-9",
  lower: "a-z",
  punct: "!-\\/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9a-fA-F",
}));

/** On Windows a backslash separates folders. But no name starts with a closing bracket, so `\[id\]` has escapes. */
export function slashedGlob(glob: string): string {
  return IS_WINDOWS && /\\[\])}]/.test(glob) ? glob.replace(/\\(?![[\](){}])/g, "/") : slashed(glob);
}

/** The glob without the `./` before it or the `/` after it that people add. */
export function tidyGlob(glob: string): string {
  return slashedGlob(glob).replace(/^\.\//, "/").replace(/(?<=[^/])\/+$/, "");
}

/**
 * As in .gitignore: a glob without a slash matches a name at any depth, any other one from the top.
 * Brackets and braces also match themselves, as in `app/[id]/**`. Both sides are compared in NFC.
 */
export function globMatcher(glob: string): Matcher {
  return matcherOf(glob, []);
}

/** Matches what the glob matches and everything below that. */
export function subtreeMatcher(glob: string): Matcher {
  const matches = matcherOf(glob, [ANY_DEPTH]);
  return (relativePath) => relativePath !== "" && matches(relativePath);
}

/** A glob that matches exactly this text. */
export function escapeGlob(text: string): string {
  return text.replace(/[*?[\]{}]/g, (special) => special === "]" ? "[]]" : `[${special}]`);
}

function matcherOf(glob: string, ending: Segment[]): Matcher {
  const alternatives = alternativesOf(tidyGlob(glob).normalize()).map((each): Segment[] => {
    const names = (each.includes("/") ? each.replace(/^\//, "") : `**/${each}`) || ANY_DEPTH;
    return [...names.split("/").map(segmentOf), ...ending];
  });
  return (relativePath) => {
    const names = relativePath.normalize().split("/");
    return alternatives.some((segments) => matchesNames(segments, names));
  };
}

/** After a mismatch only the latest `**` takes one more name: an earlier one could gain nothing by it. */
function matchesNames(segments: Segment[], names: string[]): boolean {
  let [next, afterStars, takenUpTo] = [0, -1, 0];
  for (let at = 0; at < names.length;) {
    const segment = segments[next++];
    if (segment === ANY_DEPTH) {
      afterStars = next;
      takenUpTo = at;
    } else if (segment?.(names[at])) at++;
    else if (afterStars < 0) return false;
    else {
      next = afterStars;
      at = ++takenUpTo;
    }
  }
  while (segments[next] === ANY_DEPTH) next++;
  return next === segments.length;
}

/** The glob itself, and what its braces stand for. */
function alternativesOf(glob: string): string[] {
  const found = new Set([glob]);
  const pending = [glob];
  for (let expansions = 0, chars = glob.length; pending.length > 0;) {
    if (expansions > 2 * MAX_ALTERNATIVES || glob.length > MAX_GLOB_CHARS || chars > 30 * MAX_GLOB_CHARS) {
      const limit = `${MAX_GLOB_CHARS} characters, and stand for ${MAX_ALTERNATIVES} alternatives`;
      throw new ToolError("invalid_arguments", `A glob may have ${limit}.`, "Use a wildcard instead.");
    }
    const text = pending.pop()!;
    const expanded = withOneBraceExpanded(text);
    if (!expanded) found.add(text);
    for (const each of expanded ?? []) {
      pending.push(each);
      expansions++;
      chars += each.length;
    }
  }
  return [...found];
}

/** Undefined if the glob has no braces with a comma or a range in them. */
function withOneBraceExpanded(glob: string): string[] | undefined {
  if (!glob.includes("{")) return undefined;
  /** For each open brace, its offset and those of its commas. */
  const open: number[][] = [];
  for (const { 0: token, index } of glob.matchAll(/\\.|\[.\]|[{},]/gs)) {
    if (token === "{") open.push([index]);
    if (token === ",") open.at(-1)?.push(index);
    if (token !== "}" || open.length === 0) continue;
    const marks = open.pop()!;
    const parts = marks.map((mark, at) => glob.slice(mark + 1, marks[at + 1] ?? index));
    const choices = parts.length > 1 ? parts : rangeOf(parts[0]);
    if (choices) return choices.map((choice) => glob.slice(0, marks[0]) + choice + glob.slice(index + 1));
  }
  return undefined;
}

/** What `1..12` or `a..f` stands for. */
function rangeOf(text: string): string[] | undefined {
  if (/^[a-z]\.\.[a-z]$/i.test(text)) return [`[${text[0]}-${text[3]}]`];
  const [, first, last] = text.match(/^(\d+)\.\.(\d+)$/) ?? [];
  if (!first) return undefined;
  const least = Math.min(Number(first), Number(last));
  const length = Math.min(Math.abs(Number(last) - Number(first)), 2 * MAX_ALTERNATIVES) + 1;
  return Array.from(
    { length },
    (_, at) => String(least + at).padStart(first[0] === "0" ? first.length : 0, "0"),
  );
}

function segmentOf(glob: string): Segment {
  if (glob === ANY_DEPTH) return ANY_DEPTH;
  if (!IGNORES_CASE && !/[*?[\\]/.test(glob)) return (name) => name === glob;
  const tokens = glob.match(TOKEN) ?? [];
  const readings = glob.includes("[") ? [classSource, literalSource] : [literalSource];
  const regexes = readings.flatMap((bracketSource) => regexOf(tokens, bracketSource) ?? []);
  return (name) => regexes.some((regex) => regex.test(name));
}

/** Undefined for a class that is no class, such as `[z-a]`. */
function regexOf(tokens: string[], bracketSource: (token: string) => string): RegExp | undefined {
  // No name is this long, and V8 would refuse the regex only when it is first used.
  if (tokens.length > 1024) return undefined;
  const runs = [""];
  for (const token of tokens) {
    if (token[0] === "*") runs.push("");
    else if (token === "?") runs[runs.length - 1] += ".";
    else runs[runs.length - 1] += /^\[./s.test(token) ? bracketSource(token) : literalSource(token);
  }
  // A look-ahead is never entered again, so each run between two stars keeps the first place where it fits.
  const source = runs.map((run, at) =>
    at === 0 ? run : at === runs.length - 1 ? `.*${run}` : `(?=(.*?${run}))\\${at}`
  );
  try {
    return new RegExp(`^${source.join("")}$`, IGNORES_CASE ? "isu" : "su");
  } catch {
    return undefined;
  }
}

function literalSource(text: string): string {
  return text.replace(/\\?(.)/gsu, (_, char: string) => `\\u{${char.codePointAt(0)!.toString(16)}}`);
}

function classSource(token: string): string {
  const [, negation, members] = token.match(/^\[([!^]?)(.*)\]$/s)!;
  const body = members.replace(
    /\[:([a-z]+):\]|\\?./gsu,
    (member, name) => NAMED_CLASSES.get(name) ?? (member === "-" ? member : literalSource(member)),
  );
  return `[${negation && "^"}${body}]`;
}
