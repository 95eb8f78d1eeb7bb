// @ts-types="@types/picomatch"
import picomatch from "picomatch";
import { IGNORES_CASE, slashed } from "./_base/location.ts";

export type Matcher = (relativePath: string) => boolean;

/** The glob without the `./` before it or the `/` after it that people add. */
export function tidyGlob(glob: string): string {
  return slashed(glob).replace(/^\.\//, "/").replace(/(?<=.)\/+$/, "");
}

/** As in .gitignore: a glob without a slash matches a name at any depth, any other one from the top. */
export function globMatcher(glob: string): Matcher {
  const tidy = tidyGlob(glob);
  const whole = tidy.includes("/") ? tidy.replace(/^\//, "") : `**/${tidy}`;
  const options = {
    dot: true,
    nocase: IGNORES_CASE,
    nonegate: true,
    noextglob: true,
    posix: true,
    flags: "",
  };
  // Brackets and bars are common in names, as in "app/(shop)", and picomatch would read them as a regex.
  const { source } = picomatch.makeRe(whole.replace(/(?<!\\)[()|]/g, "\\$&") || "**", options);
  const pattern = new RegExp(source, IGNORES_CASE ? "is" : "s");
  return (relativePath) => pattern.test(relativePath);
}

/** Matches what the glob matches and everything below that. */
export function subtreeMatcher(glob: string): Matcher {
  const matches = globMatcher(glob);
  return (relativePath) => {
    for (let end = relativePath.length; end > 0; end = relativePath.lastIndexOf("/", end - 1)) {
      if (matches(relativePath.slice(0, end))) return true;
    }
    return false;
  };
}

/** A glob that matches exactly this text. */
export function escapeGlob(text: string): string {
  return text.replace(/[*?[\]{}]/g, (special) => special === "]" ? "[]]" : `[${special}]`);
}
