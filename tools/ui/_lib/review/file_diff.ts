import { formatBytes } from "#base/text/strings.ts";
import {
  bytesOfFile,
  type ChangedFile,
  countLines,
  type Hunk,
  hunksOf,
} from "../../../_engines/history/mod.ts";
import type { Context } from "../../../tool.ts";
import { readableLines } from "./lines.ts";
import type { FileDiff, FileNote } from "./model.ts";

const MAX_LINES_SHOWN = 100_000;

/** A changed file as a review shows it. `takenBack` is the same file in each undo of a part of the change. */
export async function diffOfFile(
  file: ChangedFile,
  takenBack: ChangedFile[],
  ctx: Context,
): Promise<FileDiff> {
  const { before, after } = file;
  const notes: FileNote[] = [];
  const withoutLines = (note: FileNote): FileDiff => ({
    added: 0,
    removed: 0,
    notes: [...notes, note],
    hunks: [],
  });
  if (!before && !after) return withoutLines({ kind: "folder" });
  if (before?.mode === "link" || after?.mode === "link") notes.push({ kind: "link" });
  else if (before && after && before.mode !== after.mode) {
    notes.push({ kind: "mode", before: before.mode.toString(8), after: after.mode.toString(8) });
  }

  const hunks = await hunksOf(file, ctx);
  if (!hunks) {
    const sides = (await bytesOfFile(file))?.filter((_, side) => [before, after][side]);
    return withoutLines(
      sides ? { kind: "binary", sizes: sides.map(({ length }) => formatBytes(length)) } : { kind: "notKept" },
    );
  }
  if (hunks.length === 0 && notes.length === 0) return withoutLines({ kind: "empty" });
  if (hunks.reduce((sum, { lines }) => sum + lines.length, 0) > MAX_LINES_SHOWN) {
    return { ...withoutLines({ kind: "tooLong" }), ...countLines(hunks) };
  }
  const reverts = (await Promise.all(takenBack.map((each) => hunksOf(each, ctx)))).flatMap((each) =>
    each ?? []
  );
  const undone = undoneAmong(hunks, reverts);
  return {
    ...countLines(hunks),
    notes,
    hunks: hunks.map((hunk, index) => ({
      number: index + 1,
      lines: readableLines(hunk),
      isUndone: undone.has(hunk),
    })),
  };
}

/**
 * The history does not say which hunks an undo took back, so they are known by their exact reverse in its diff.
 * Equal hunks count only if all of them were reversed.
 */
function undoneAmong(hunks: Hunk[], reverts: Hunk[]): Set<Hunk> {
  if (reverts.length === 0) return new Set();
  const sides = ({ lines }: Hunk, signs: string[]): string =>
    JSON.stringify(
      signs.map((sign) =>
        lines.filter(([first]) => first === " " || first === sign).map((line) => line.slice(1))
      ),
    );
  const reversed = Map.groupBy(reverts, (hunk) => sides(hunk, ["+", "-"]));
  const equal = Map.groupBy(hunks, (hunk) => sides(hunk, ["-", "+"]));
  return new Set(
    [...equal].flatMap(([text, all]) => (reversed.get(text)?.length ?? 0) >= all.length ? all : []),
  );
}
