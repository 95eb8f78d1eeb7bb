import { type FilePatch, type Hunk, hunkLineOf, syntaxError } from "./model.ts";

const OPERATION = /^\*\*\* (Add|Delete|Update) File:\s*(\S.*?)\s*$/;

export function parseCodexPatch(given: string[]): FilePatch[] {
  // Models close a marker with stars too, as in "*** Begin Patch ***".
  const lines = given.map((line) => line.startsWith("*** ") ? line.replace(/ \*\*\*\s*$/, "") : line);
  const begin = lines.findIndex((line) => line.trim() === "*** Begin Patch");
  if (begin < 0) throw syntaxError(0, lines[0], 'must be "*** Begin Patch"');
  const end = lines.findLastIndex((line) => line.trim() === "*** End Patch");
  // Without its last line, a patch may have been cut off anywhere.
  if (end < begin) throw syntaxError(lines.length - 1, lines.at(-1), 'must be followed by "*** End Patch"');
  const files: FilePatch[] = [];
  for (let at = begin + 1; at < end;) {
    if (/^\s*$|^\*\*\* (Environment ID:|Begin Patch|End Patch)/.test(lines[at])) {
      at++;
      continue;
    }
    const [, operation, path] = lines[at].trimStart().match(OPERATION) ?? [];
    if (!operation) {
      throw syntaxError(
        at,
        lines[at],
        'must be "*** Add File:", "*** Update File:" or "*** Delete File:" and a path',
      );
    }
    let stop = at + 1;
    while (stop < end && !OPERATION.test(lines[stop]) && lines[stop] !== "*** End Patch") stop++;
    const next = stop;
    while (stop > at + 1 && lines[stop - 1] === "") stop--;
    if (operation === "Update") files.push(parseUpdate(path, lines, at + 1, stop));
    else if (operation === "Add") files.push(parseAddition(path, lines, at + 1, stop));
    else if (stop > at + 1) throw syntaxError(at + 1, lines[at + 1], "cannot follow a deletion");
    else files.push({ from: path, hunks: [], isOrdered: true });
    at = next;
  }
  return files;
}

function parseAddition(path: string, lines: string[], start: number, stop: number): FilePatch {
  const added = lines.slice(start, stop).map((line, index) => {
    if (line !== "" && !line.startsWith("+")) {
      throw syntaxError(start + index, line, 'must start with "+" in a new file');
    }
    return { sign: "+" as const, text: line.slice(1) };
  });
  return { to: path, hunks: [{ lines: added, anchors: [] }], isOrdered: true };
}

function parseUpdate(path: string, lines: string[], start: number, stop: number): FilePatch {
  const movedTo = start < stop ? lines[start].match(/^\*\*\* Move to:\s*(\S.*?)\s*$/)?.[1] : undefined;
  const hunks: Hunk[] = [];
  for (let at = movedTo ? start + 1 : start; at < stop; at++) {
    const line = lines[at];
    const opens = line.startsWith("@@");
    if (line === "" && hunks.at(-1)?.isAtEnd) continue;
    if (hunks.length === 0 || (opens && hunks.at(-1)!.lines.length > 0)) {
      hunks.push({ lines: [], anchors: [] });
    }
    const hunk = hunks.at(-1)!;
    if (opens) {
      // Models also write the header of a unified diff here.
      const number = line.match(/^@@ -(\d+)(?:,\d+)? \+\d+(?:,\d+)? @@/)?.[1];
      if (number) hunk.statedIndex = Number(number) - 1;
      else if (!/^[@\s]*$/.test(line)) hunk.anchors.push(line.slice(2).replace(/^ /, ""));
    } else if (line.trim() === "*** End of File") hunk.isAtEnd = true;
    else {
      const parsed = hunkLineOf(line);
      if (!parsed) throw syntaxError(at, line, 'must start with a space, "-", "+" or "@@"');
      hunk.lines.push(parsed);
    }
  }
  const filled = hunks.filter((hunk) => hunk.lines.length > 0);
  if (filled.length === 0 && !movedTo) {
    throw syntaxError(start - 1, lines[start - 1], "is followed by no change");
  }
  return { from: path, to: movedTo ?? path, hunks: filled, isOrdered: true };
}
