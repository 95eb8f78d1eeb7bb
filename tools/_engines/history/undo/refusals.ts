// Puts what the planner found into words: as the refusal of an undo, or as what a finished one left alone.
import { join } from "node:path";
import { type Advice, advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { lstat } from "#base/files/entries.ts";
import { counted, shorten } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { type IgnoreRules, repositoryOf } from "../../git/mod.ts";
import { encodingFor, formOf } from "../../text/mod.ts";
import type { Change } from "../change.ts";
import type { Clash } from "../diff/merge.ts";
import { nameOf, namePaths } from "../wording.ts";
import type { Findings } from "./findings.ts";

const LINES_OF_A_SIDE = 6;
const FORCE = { args: { force: true } };

async function bothSides(path: string, { line, ours, theirs }: Clash, ctx: Context): Promise<string> {
  const start = await Deno.readFile(path).catch(() => new Uint8Array());
  const { encoding } = await formOf(start, encodingFor(path, ctx));
  const side = (bytes: Uint8Array): string => {
    const lines = encoding.decode(bytes).split(/\r?\n/).filter((each, at, all) =>
      each || at < all.length - 1
    );
    const more = lines.length > LINES_OF_A_SIDE ? [`(${lines.length - LINES_OF_A_SIDE} more lines)`] : [];
    return [...lines.slice(0, LINES_OF_A_SIDE), ...more].map((each) => `\n  ${shorten(each, 200)}`).join(
      "",
    ) || " nothing";
  };
  return `\nAt ${ctx.view.path(path)}:${line} the undo would put:${side(ours)}\nwhere it now has:${
    side(theirs)
  }`;
}

export function requireNotInUse({ inUse }: Findings, ctx: Context): void {
  const [first] = inUse;
  if (!first) return;
  const cause = `${namePaths(inUse.keys(), ctx)} is open for writing in ${
    first[1]
  }, whose later writes would be lost.`;
  throw new ToolError("conflict", cause, "Nothing was changed. Stop that program, and undo again.");
}

/**
 * For an undo that finds nothing to do. If git may only have put the change aside, it must not be marked as undone:
 * once it was back, the next undo would pass over it and take an earlier one.
 */
export function requireNotPutAside(found: Findings, change: Change): void {
  const repository = repositoryOf(change.workspace);
  const otherCauses = [found.git, found.occupied, found.onlyCopies, found.logs, found.later, found.unsafe];
  if (!repository || otherCauses.some(({ length }) => length > 0)) return;
  // Git writes HEAD only to switch, and not for a commit. A reftable holds both HEAD and the stash.
  const signs = [
    join(repository.gitFolder, "HEAD"),
    join(repository.gitFolder, "reftable"),
    join(repository.commonFolder, "logs", "refs", "stash"),
  ];
  if (!signs.some((path) => (lstat(path)?.mtime?.getTime() ?? 0) > Date.parse(change.time))) return;
  const cause = `The files are already as before ${
    nameOf(change)
  }. Git may have stashed it, or switched branches.`;
  const next =
    advice`Nothing was changed. Bring it back and undo again, or pass ${FORCE} to mark it as undone.`;
  throw new ToolError("conflict", cause, next);
}

/** `blockers` are the later changes that touched the same paths or moved refs, newest first. */
export async function refuseConflicts(
  { conflicts, gitConflicts }: Findings,
  change: Change,
  [blocker]: Change[],
  rules: () => IgnoreRules,
  ctx: Context,
): Promise<void> {
  if (conflicts.size + gitConflicts.length === 0) return;
  const paths = namePaths(conflicts.keys(), ctx);
  // An ignored file may hold a password.
  const [path, clash] = [...conflicts].find(([each, clash]) => clash && !rules().isIgnored(each, false)) ??
    [];
  const causes = [
    paths && `${paths} changed since ${nameOf(change)}.`,
    gitConflicts.length > 0 &&
    `In git, since ${nameOf(change)}: ${[...new Set(gitConflicts)].slice(0, 5).join("; ")}.`,
  ];
  const next: Advice = blocker
    ? advice`Undo ${nameOf(blocker)} first, with ${{ args: { change_id: blocker.id } }}.`
    : advice`Name other paths to undo only those, or pass ${FORCE} to overwrite.`;
  const cause = causes.filter(Boolean).join(" ") + (clash ? await bothSides(path!, clash, ctx) : "");
  throw new ToolError("conflict", cause, advice`Nothing was changed. ${next}`);
}

/** Says what stays as it is, and why. */
export function warnOfWhatStays(found: Findings, ctx: Context): void {
  const force = ctx.view.advice([FORCE]);
  const reasons: [string[], (names: string) => string][] = [
    [found.lost, (names) => `Not restored, as the stored copy is damaged or gone: ${names}.`],
    [
      found.unsafe,
      (names) => `Not restored, as only part of a database was recorded or it holds our settings: ${names}.`,
    ],
    [
      found.onlyCopies,
      (names) => `Kept, as it may be the only copy of something that was not recorded: ${names}.`,
    ],
    [
      found.later,
      (names) =>
        `Left alone, as last written after the command had ended: ${names}. ${force} takes that back too.`,
    ],
    [
      found.logs,
      (names) => `Left alone, as it is a log or a temporary file, and is still being written: ${names}.`,
    ],
    [
      found.ignored,
      (names) =>
        `Left alone, as it is ignored and no recorded change wrote it: ${names}. Name it in paths to restore it.`,
    ],
    [found.occupied, (names) => `Kept ${names}, as something else is in there.`],
  ];
  for (const [paths, sentence] of reasons) {
    const names = namePaths(paths.toSorted(), ctx);
    if (names) ctx.warn(sentence(names));
  }
  if (found.denied > 0) ctx.warn(`Left alone: ${counted(found.denied, "path")} that the policy denies.`);
  if (found.pushedTo.size > 0) {
    ctx.warn(
      `An undone commit is also on ${
        [...found.pushedTo].slice(0, 5).join(", ")
      }. Undo changes nothing on a remote.`,
    );
  }
}
