// Narrows a change to what is asked for and still in effect: some paths, or some hunks of one file.
import { isAscii, isUtf8 } from "node:buffer";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { byteLinesOf, bytesOfLines, formOf, withEdits } from "../../text/mod.ts";
import { digestOf, type FileState, type Rename } from "../../transaction/internals.ts";
import { type Change, type ChangeBody, type EntryStep, type FileStep, pathsOf } from "../change.ts";
import { databaseOf, filesOfDatabase } from "../databases.ts";
import { type ChangedFile, filesOf } from "../diff/files.ts";
import { bytesOfFile, hunksOf } from "../diff/hunks.ts";
import { withRenames } from "../diff/renames.ts";
import { Selection } from "../selection.ts";
import { Findings } from "./findings.ts";

export interface Narrowed {
  body: ChangeBody;
  /** Set if something of the change stays in effect: the paths at which nothing does. */
  part?: string[];
  isEmpty: boolean;
}

type Move = Pick<Rename, "from" | "path">;

/** A command's moves are told by their content. */
export async function movesIn(body: ChangeBody): Promise<Move[]> {
  const moves = body.steps.filter((step) => step.op === "rename");
  if (moves.length > 0 || !body.steps.some((step) => step.op === "put" && step.after.kind === "absent")) {
    return moves;
  }
  return (await withRenames(filesOf([body]))).flatMap(({ status, before, path }) =>
    status === "renamed" ? { from: before!.path, path } : []
  );
}

/** For each of some changes, given newest first, by its id: these paths, and the names that their files had then. */
export async function followMoves(paths: string[], changes: Change[]): Promise<Map<string, string[]>> {
  const given = Selection.of(paths, changes.flatMap(pathsOf)).paths;
  const names = new Map(changes.map(({ id }) => [id, given]));
  const directions = [[changes, "path", "from"], [changes.toReversed(), "from", "path"]] as const;
  for (const [inOrder, near, far] of directions) {
    const others = new Set<string>();
    for (const [index, change] of inOrder.entries()) {
      names.set(change.id, [...names.get(change.id)!, ...others]);
      const places = new Selection([...given, ...others]);
      if (index === inOrder.length - 1 || !pathsOf(change).some((path) => places.touches(path))) continue;
      const moves = (await movesIn(change.read())).filter((move) => places.holds(move[near]));
      for (const move of moves) others.delete(move[near]);
      for (const move of moves) others.add(move[far]);
    }
  }
  return names;
}

/** The places, widened so that each move and each database is taken back whole. */
async function widened(places: Selection, body: ChangeBody, ctx: Context): Promise<Selection> {
  const moves = body.steps.filter((step) => step.op === "rename");
  const ends = (await movesIn(body)).map(({ from, path }) => [from, path])
    .filter((both) => both.some((end) => places.holds(end))).flat();
  const all = new Selection([
    ...places.paths.flatMap((path) => filesOfDatabase(databaseOf(path)).concat(path)),
    ...ends,
  ]);
  const split = moves.find(({ from, path }) =>
    [from, path].some((end) => all.touches(end) && !all.holds(end))
  );
  if (!split) return all;
  throw new ToolError(
    "unsupported",
    `The folder ${ctx.view.path(split.path)} was moved as a whole.`,
    "Name that folder in paths.",
  );
}

/**
 * The step, if it is one to take back for these places. A folder above them goes along: a deleted one must come back,
 * with its mode, before anything that was in it can, and a new one goes once it is empty.
 */
function stepFor(places: Selection, step: FileStep): FileStep | undefined {
  if (places.holds(step.path)) return step;
  if (step.op !== "put" || !places.touches(step.path)) return undefined;
  const { before, after, incidental } = step;
  if (before.kind === "absent" && after.kind === "directory") return { ...step, incidental: true };
  return incidental || (before.kind === "directory" && after.kind === "absent") ? step : undefined;
}

export interface Narrowing {
  places?: Selection;
  /** Paths at which the change is already undone. */
  done: string[];
  force: boolean;
}

export async function narrow(
  whole: ChangeBody,
  { places: given, done, force }: Narrowing,
  found: Findings,
  ctx: Context,
): Promise<Narrowed> {
  const { later } = whole;
  const undone = new Selection(done);
  const isLeft = ({ path }: { path: string }): boolean => !undone.holds(path);
  const places = given && await widened(given, whole, ctx);
  const [steps, git] = [
    [...whole.steps, ...force && later?.steps || []].filter(isLeft),
    [...whole.git, ...force && later?.git || []].filter(isLeft),
  ];
  const chosen = places ? steps.flatMap((step) => stepFor(places, step) ?? []) : steps;
  // A snapshot holds whatever was there, while a tool's edit of a denied path is refused as a whole.
  const allowed = chosen.filter((step) =>
    !(step.op === "put" && step.breaksLinks && ctx.paths.isDenied(step.path))
  );
  const repositories = git.filter(({ path }) => (!places || places.holds(path)) && !ctx.paths.isDenied(path));
  const passedOver = force || !later
    ? []
    : [...later.steps, ...later.git].filter(isLeft).map(({ path }) => path);
  found.denied += chosen.length - allowed.length;
  found.later.push(...passedOver);
  // A folder that went along with an earlier part is not left over.
  const hasOthers = places && steps.some((step) => !stepFor(places, step) && !stepFor(undone, step));
  const isPart = hasOthers || allowed.length < chosen.length || repositories.length < git.length ||
    passedOver.length > 0;
  const isWholeThere = places && allowed.length === chosen.length && passedOver.length === 0;
  return {
    body: { ...whole, steps: allowed, git: repositories, spareLinks: isPart ? undefined : whole.spareLinks },
    part: !isPart ? undefined : isWholeThere ? places.paths : [],
    isEmpty: repositories.length === 0 && !allowed.some(({ path }) => places?.holds(path) ?? true),
  };
}

/** The `part` to record for a change once hunks have taken back all of its edit of this file. */
export async function partWithFile(
  change: Change,
  path: string,
  done: string[],
  ctx: Context,
): Promise<string[] | undefined> {
  const narrowing = { places: new Selection([path]), done, force: false };
  const { body, part } = await narrow(change.read(), narrowing, new Findings(), ctx);
  // No hunk takes back a move that the file was part of.
  return body.steps.every((step) => step.op !== "rename" && step.path === path) ? part : [];
}

/** The file at this path in the net diff of some changes, given newest first. */
export async function fileIn(changes: Change[], path: string, ctx: Context): Promise<ChangedFile> {
  const places = Selection.of([path]);
  const files = await withRenames(filesOf(changes.toReversed().map((change) => change.read())));
  const file = files.find((each) => places.paths.includes(each.path));
  if (file) return file;
  throw new ToolError(
    "not_found",
    `${ctx.view.path(path)} is not a file in that diff.`,
    advice`${{ tool: "fs_diff" }} lists them.`,
  );
}

/** Whether lines of the one version would be in the wrong encoding among those of the other. */
async function isConverted(sides: Uint8Array[]): Promise<boolean> {
  const [old, fresh] = await Promise.all(sides.map((bytes) => formOf(bytes, "utf-8")));
  return old.encoding.name !== fresh.encoding.name ||
    (!sides.some((bytes) => isAscii(bytes)) && isUtf8(sides[0]) !== isUtf8(sides[1]));
}

/** The step that takes back these hunks, numbered from 1, and leaves the file's other hunks. */
export async function stepForHunks(file: ChangedFile, numbers: number[], ctx: Context): Promise<EntryStep> {
  const { path } = file;
  const [hunks, sides] = [await hunksOf(file, ctx), await bytesOfFile(file)];
  const [old, fresh] = sides?.map(byteLinesOf) ?? [];
  const refusal = (why: string): ToolError =>
    new ToolError(
      "unsupported",
      `${ctx.view.path(path)} ${why}, so it has no hunks to choose from.`,
      "Leave hunks out, to take back the whole file.",
    );
  if (!hunks || !old || !fresh) throw refusal("is binary or too large, or its content was not kept");
  if (typeof file.after?.mode !== "number" || !file.before) throw refusal("was added or deleted whole");
  if (await isConverted(sides!)) throw refusal("was converted to another encoding");
  const unknown = numbers.find((number) => !hunks[number - 1]);
  if (unknown !== undefined) {
    throw new ToolError(
      "invalid_arguments",
      `There is no hunk ${unknown}: the diff of ${ctx.view.path(path)} has ${counted(hunks.length, "hunk")}.`,
    );
  }
  const edits = hunks.filter((_, index) => numbers.includes(index + 1)).map((
    { oldStart, oldLines, newStart, newLines },
  ) => ({
    start: newStart - 1,
    end: newStart - 1 + newLines,
    lines: old.slice(oldStart - 1, oldStart - 1 + oldLines),
  }));
  const [wanted, current] = [bytesOfLines(withEdits(fresh, edits)), sides![1]];
  const stateOf = async (bytes: Uint8Array): Promise<FileState> => ({
    kind: "file",
    mode: file.after!.mode as number,
    ...await digestOf(bytes),
  });
  return {
    op: "put",
    path,
    before: await stateOf(wanted),
    after: await stateOf(current),
    oldContent: () => Promise.resolve(wanted),
    newContent: () => Promise.resolve(current),
  };
}
