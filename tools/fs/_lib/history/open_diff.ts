// The files of one diff. A server keeps the last one between its pages, so that the work is done once.
import type { Context } from "../../../tool.ts";
import {
  type ChangedFile,
  contentsOf,
  isPrivate,
  namePaths,
  type Range,
  type RangeArguments,
  rangeOf,
  Selection,
  warnOfUnrecorded,
} from "../../../_engines/history/mod.ts";

const KEPT_MS = 5 * 60 * 1000;

export interface OpenDiff {
  /** The arguments that give the same diff again, and its title. */
  names: { change_id: string | null; since: string | null; until?: string; title: string };
  files: ChangedFile[];
  /** Those whose content is not shown. */
  hidden: Set<ChangedFile>;
  git: string[];
  /** File names in the patch start here. */
  top: string;
  ctx: Context;
  /** The patch of the file at which the last page ended. */
  current?: { index: number; lines: string[] };
}

let kept: { keys: string[]; diff: OpenDiff; expiry: AbortSignal } | undefined;

function namesOf(
  { changes, turn, checkpoint, untilCheckpoint, isOne }: Range,
  { since, until }: RangeArguments,
): OpenDiff["names"] {
  if (turn) {
    return { change_id: turn.id, since: null, title: `in turn ${turn.id} (${JSON.stringify(turn.prompt)})` };
  }
  if (isOne) return { change_id: changes[0].id, since: null, title: `in ${changes[0].id}` };
  const range = {
    change_id: null,
    since: checkpoint?.id ?? since ?? null,
    until: untilCheckpoint?.id ?? until,
  };
  const ends = [
    range.since && `since ${checkpoint ? "checkpoint " : ""}${range.since}`,
    range.until && `until ${range.until}`,
  ];
  return { ...range, title: [!checkpoint && "by the changes recorded", ...ends].filter(Boolean).join(" ") };
}

export async function openDiff(
  asked: RangeArguments & { path?: string },
  isLaterPage: boolean,
  given: Context,
): Promise<OpenDiff> {
  const { path } = asked;
  const keyOf = (
    { change_id, since, until }: { change_id?: string | null; since?: string | null; until?: string },
    turn?: boolean,
  ): string => JSON.stringify([given.settings.workspace, change_id, since, until, turn, path]);
  if (isLaterPage && kept?.keys.includes(keyOf(asked, asked.turn))) {
    return Object.assign(kept.diff, {
      ctx: { ...given, paths: kept.diff.ctx.paths, settings: kept.diff.ctx.settings },
    });
  }
  const places = path === undefined ? undefined : Selection.of([path]);
  const range = await rangeOf(given, asked, places);
  const contents = await contentsOf(range, given);
  const { ctx } = contents;
  const isAsked = (each: string): boolean => places?.touches(each) ?? true;
  const files = contents.files.filter((file) =>
    !places || [file.path, file.before?.path ?? file.path].some((each) => places.holds(each))
  );
  const { project, workspace = ctx.settings.workspace } = range.checkpoint ?? range.changes[0] ?? {};
  const isNamed = (file: ChangedFile): boolean =>
    places !== undefined && (places.paths.includes(file.path) || contents.isIgnored(path!, true));
  const hidden = new Set(
    files.filter((file) => isPrivate(file, contents) && !isNamed(file)),
  );

  warnOfUnrecorded({
    ...contents,
    unrecorded: contents.unrecorded?.filter(isAsked),
    lostCaches: contents.lostCaches?.filter(isAsked),
  }, ctx);
  const [ignored, skipped] = [[...hidden].map((file) => file.path), contents.skipped.filter(isAsked)].map((
    paths,
  ) => namePaths(paths, ctx));
  if (ignored) {
    ctx.warn(
      `Ignored by git, so only named: ${ignored}. To see one, pass ${ctx.view.args({ path: "FILE" })}.`,
    );
  }
  if (skipped && files.length === 0) {
    ctx.warn(`Not looked at, as the checkpoint does not hold it: ${skipped}.`);
  }

  // Names start at the workspace, as `git apply` is run there, unless the diff reaches above it.
  const inside = new Selection([workspace]);
  const top = files.every((file) => inside.holds(file.path)) ? workspace : project?.folder ?? workspace;
  const diff: OpenDiff = {
    names: namesOf(range, asked),
    files,
    hidden,
    git: places ? [] : contents.git,
    top,
    ctx,
  };
  if (given.page().isBounded) {
    const own = kept = {
      keys: [keyOf(asked, asked.turn), keyOf(diff.names)],
      diff,
      expiry: AbortSignal.timeout(KEPT_MS),
    };
    own.expiry.addEventListener("abort", () => kept === own && (kept = undefined));
  }
  return diff;
}
