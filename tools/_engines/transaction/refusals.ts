// Writes that are likely not what the caller meant. Each is refused, with what was found and how to insist.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted, formatBytes, shorten } from "#base/text/strings.ts";
import { ALL_LINES, type LineSpan, sightOf } from "./seen_files.ts";
import type { TextFile } from "./text_file.ts";
import { describeElision, type Lines, type RawSplice } from "../text/mod.ts";

const MAX_SPLICES_REVIEWED = 200;
export const MAX_LINES_QUOTED = 10;

/** The refusal of a write that `force` lets through. `remedy` says what the caller more likely wants. */
export function unlessForced(cause: string, remedy: string, code: ToolError["code"] = "conflict"): ToolError {
  const next = advice`Nothing was changed. ${remedy} If it is meant as it is, pass ${{
    args: { force: true },
  }}.`;
  return new ToolError(code, cause, next);
}

/** Refuses splices that put a placeholder, such as "// ... rest unchanged ...", in the place of real lines. */
export function refuseElision(
  { raw, shown }: Pick<TextFile, "raw" | "shown">,
  splices: Iterable<RawSplice>,
): void {
  const elision = Iterator.from(splices).take(MAX_SPLICES_REVIEWED)
    .map(({ start, end, text }) => describeElision(raw.slice(start, end), text)).find(Boolean);
  if (elision) {
    throw unlessForced(`In ${shown}, ${elision}`, "Write those lines out, or edit only what changes.");
  }
}

/** Refuses to replace a file whose content the client has not seen whole. */
export async function refuseUnseenOverwrite(
  real: string,
  shown: string,
  size: number,
  bytes: Uint8Array | undefined,
): Promise<void> {
  const { spans, hasRead, isStale } = await sightOf(real, bytes, ALL_LINES);
  if (hasRead) return;
  const read = spans.slice(0, 5).map(([first, last]) => `${first}-${last === Infinity ? "end" : last}`);
  const state = spans.length > 0
    ? `was read only in lines ${read.join(", ")}`
    : isStale
    ? "has changed since it was read"
    : "exists and was not read whole";
  throw new ToolError(
    "conflict",
    `${shown} (${formatBytes(size)}) ${state}, so this write would drop text that you have not seen.`,
    advice`Nothing was changed. Read it with ${{ tool: "fs_read_text" }}, or edit a part with ${{
      tool: "fs_replace_text",
    }}. To replace it all the same, pass ${{ args: { overwrite: true } }}.`,
  );
}

/** Refuses line numbers that may come from before someone else's change, or before an edit that moved those lines. */
export async function refuseStaleLines(file: TextFile, lines: Lines, [first, last]: LineSpan): Promise<void> {
  // An insertion has no lines of its own, and relies on those around it.
  const [from, to] = last < first ? [Math.max(1, last), Math.min(first, lines.length)] : [first, last];
  const { isStale, hasMoved } = await sightOf(file.real, file.bytes, [from, to]);
  if (!isStale && !hasMoved) return;
  const cause = isStale
    ? `${file.shown} has changed since it was read`
    : `Your earlier edit of ${file.shown} moved these lines`;
  const quoted = lines.slice(from - 1, Math.min(to, from + MAX_LINES_QUOTED - 1))
    .map((line, at) => `\n${from + at}\t${shorten(line, 200)}`);
  throw unlessForced(
    `${cause}, so these line numbers may be stale. ` +
      `It now has ${counted(lines.length, "line")}${
        quoted.length > 0 ? `, and there:${quoted.join("")}` : "."
      }`,
    isStale ? "Read the lines again." : "Read the lines again. Edits from the bottom up need no new read.",
  );
}
