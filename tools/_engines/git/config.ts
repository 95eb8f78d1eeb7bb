// The settings of git that decide what is ignored: https://git-scm.com/docs/git-config
import { dirname, join } from "node:path";
import { IGNORES_CASE, slashed } from "#base/files/location.ts";
import { absolutePath, type Environment, homeFolder } from "#base/files/places.ts";
import { globMatcher } from "../../../policy/globs.ts";
import { type Repository, textOrNothing } from "./repository.ts";

export interface IgnoreSettings {
  ignoresCase: boolean;
  /** The user's ignore file for all repositories. It need not exist. */
  globalFile: string;
}

const MAX_INCLUDE_DEPTH = 10;
/** A section's header, a key with its value, or a comment. */
const CONFIG_PART =
  /\[([\w.-]+)(?:\s+"((?:\\.|[^"\\])*)")?\]|([a-z][\w-]*)[ \t]*(?:=((?:\\\r?\n|\\.|"(?:\\.|[^"\\\n])*"|[^\n#;"\\])*))?|[#;].*/gi;

export function ignoreSettings(repository: Repository | undefined, env: Environment): IgnoreSettings {
  const home = env.HOME || homeFolder(env);
  const userFolder = join(env.XDG_CONFIG_HOME || join(home, ".config"), "git");
  const files = [
    ...isTrue(env.GIT_CONFIG_NOSYSTEM) ? [] : [env.GIT_CONFIG_SYSTEM ?? "/etc/gitconfig"],
    ...env.GIT_CONFIG_GLOBAL
      ? [env.GIT_CONFIG_GLOBAL]
      : [join(userFolder, "config"), join(home, ".gitconfig")],
    ...repository
      ? [join(repository.commonFolder, "config"), join(repository.gitFolder, "config.worktree")]
      : [],
  ];
  const values = new Map(files.flatMap((file) => [...entriesOf(file, home, repository)]));
  const globalFile = values.get("core.excludesfile") ?? join(userFolder, "ignore");
  return {
    ignoresCase: repository ? isTrue(values.get("core.ignorecase")) : IGNORES_CASE,
    globalFile: absolutePath(globalFile, repository?.top ?? home, home),
  };
}

function isTrue(value = ""): boolean {
  return /^(true|yes|on|[1-9]\d*)$/i.test(value);
}

/** The keys and values of a config file in order, with those of the files that it includes. */
function* entriesOf(
  file: string,
  home: string,
  repository: Repository | undefined,
  depth = 0,
): Generator<[string, string]> {
  let [section, subsection] = ["", ""];
  for (const [, header, quoted = "", name, written = "true"] of textOrNothing(file).matchAll(CONFIG_PART)) {
    if (header) [section, subsection] = [header.toLowerCase(), quoted];
    if (!name) continue;
    const key = `${section}.${name.toLowerCase()}`;
    const value = written.trim().replace(/\\\r?\n|\\(.)|"/g, "$1");
    if (!subsection) yield [key, value];
    const isIncluded = key === "include.path" ||
      (key === "includeif.path" && repository && holdsFor(repository, subsection, dirname(file), home));
    if (isIncluded && depth < MAX_INCLUDE_DEPTH) {
      yield* entriesOf(absolutePath(value, dirname(file), home), home, repository, depth + 1);
    }
  }
}

/** Judges the condition of an `includeIf`. Only `gitdir` is known; any other does not hold. */
function holdsFor({ gitFolder }: Repository, condition: string, folder: string, home: string): boolean {
  const [, anyCase, written] = condition.match(/^gitdir(\/i)?:(.+)/) ?? [];
  if (!written) return false;
  const glob = written.replace(/^[~.](?=\/)/, (start) => slashed(start === "~" ? home : folder))
    .replace(/^(?!\/|[a-z]:)/i, "**/").replace(/\/$/, "/**");
  const fold = (text: string): string => anyCase ? text.toLowerCase() : text;
  return globMatcher(fold(glob))(fold(slashed(gitFolder)).replace(/^\//, ""));
}
