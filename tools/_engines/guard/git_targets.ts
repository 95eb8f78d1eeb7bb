// What a git command discards. The workspace's repository is in every record anyway, but another one is not.
import { resolve } from "node:path";
import { realLocation } from "#base/files/location.ts";
import { repositoryOf } from "../git/mod.ts";
import { isFolder, lookAt } from "./disk.ts";
import { isKnown, pathOf, type Shell, UNKNOWN } from "./expand.ts";
import { deletions, has, operandsOf, type Target, type TargetFinder } from "./targets.ts";

const LISTING_MS = 10_000;

export const gitTargets: TargetFinder = (words, outer) => {
  const shell = { ...outer };
  let at = 0;
  for (; words[at]?.startsWith("-"); at++) {
    if (words[at] === "-C") shell.cwd = pathOf(words[at + 1] ?? "", shell) ?? UNKNOWN;
    if (/^-[Cc]$/.test(words[at])) at++;
  }
  const [subcommand, ...args] = words.slice(at);
  const top = isKnown(shell.cwd) && isFolder(shell.cwd) && repositoryOf(realLocation(shell.cwd))?.top;
  if (!top || has(args, /^(--dry-run|--help|-h|--analyze)$/)) return [];
  const isForced = has(args, /^(-[a-zA-Z]*f|--force)/);
  if (subcommand === "filter-repo" || subcommand === "filter-branch") {
    return [{ path: top, effect: "overwrite" }];
  }
  if (subcommand === "worktree" && args[0] === "remove" && isForced) {
    return deletions(operandsOf(args.slice(1)), true, shell);
  }
  if (subcommand === "clean" && !has(args, /^-[a-zA-Z]*[ni][a-zA-Z]*$/)) {
    return [{ path: top, effect: "delete", narrow: () => wouldClean(args, shell) }];
  }
  const names = operandsOf(args).filter((name) => lookAt(pathOf(name, shell) ?? ""));
  const discardsEdits = subcommand === "reset"
    ? args.includes("--hard")
    : subcommand === "rm"
    ? isForced && !args.includes("--cached")
    : /^(checkout|restore|switch)$/.test(subcommand) && (isForced || names.length > 0);
  // Commits and stashes come back only with the repository, and with the files that they were checked out as.
  const dropsCommits = subcommand === "reset"
    ? discardsEdits
    : subcommand === "stash"
    ? /^(drop|clear)$/.test(args[0])
    : subcommand === "branch" && has(args, /^(-[a-zA-Z]*[DfM]|--force)/);
  const repository: Target[] = dropsCommits ? [{ path: top, effect: "maybe", mayLose: true }] : [];
  if (!discardsEdits) return repository;
  const narrow = async () =>
    (await askGit(["diff", "--name-only", "-z", "HEAD", "--", ...names], shell))?.split("\0").filter(Boolean)
      .map((name) => resolve(top, name));
  return [{ path: top, effect: "overwrite", narrow }, ...repository];
};

/** Git's own dry run, as its choice is easy to get wrong: `-X -- dir/one.pyc` takes all of an ignored `dir`. */
async function wouldClean(args: string[], shell: Shell): Promise<string[] | undefined> {
  if (!args.every(isKnown)) return [];
  // With `--no-dry-run`, asking would delete.
  if (has(args, /^--n/)) return undefined;
  const listing = await askGit(["clean", "--dry-run", "--no-quiet", ...args.flatMap(withoutQuiet)], shell);
  return listing?.split("\n").flatMap((line) => line.match(/^Would remove (.*)/)?.[1] ?? [])
    .map((name) =>
      resolve(realLocation(shell.cwd), name.replace(/^"(.*)"$/, "$1").replace(/\\(["\\])/g, "$1"))
    );
}

function withoutQuiet(word: string): string[] {
  if (word === "--quiet" || word === "-q") return [];
  return [/^-[dfqxX]+$/.test(word) ? word.replaceAll("q", "") : word];
}

async function askGit(args: string[], { cwd, variables }: Shell): Promise<string | undefined> {
  const { runProgram } = await import("../process/run_program.ts");
  const settings = ["-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "--no-optional-locks"];
  // The script's own variables are left out, so that they cannot choose the program.
  const env = { ...Deno.env.toObject(), HOME: variables.get("HOME")?.replaceAll(UNKNOWN, ""), LC_ALL: "C" };
  const output = await runProgram({ command: ["git", ...settings, ...args], cwd, env }, {
    timeoutMs: LISTING_MS,
  })
    .catch(() => undefined);
  // A command that git rejects destroys nothing.
  return output && (output.code === 0 ? output.stdout : "");
}
