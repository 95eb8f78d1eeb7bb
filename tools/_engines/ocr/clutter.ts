// Keeps photographs and patterns away from the models, which take long over them and see letters in anything.
import { heightOf, median, widthOf } from "./boxes.ts";
import type { EdgeMap, Mark } from "./edges.ts";
import { findLines, regroup, type TextLine } from "./lines.ts";

/** A mark's clarity is its contrast over the roughness of its background. Below this it is grain. */
const MIN_CLARITY = 6;
/** Text on a screen's plain colours and gradients is clearer than this, and little in a photograph is. */
const PLAIN_CLARITY = 40;
/** Fewer marks than this are cheap to try, however they lie. */
const CROWD = 60;

const aspectOf = (line: TextLine): number => widthOf(line) / heightOf(line);

/** Whether marks of about the line's own height fill much of its width, as letters do. */
function isOrderly(line: TextLine): boolean {
  const letters = line.marks.filter((mark) => heightOf(mark) >= heightOf(line) * 0.45);
  return letters.reduce((sum, mark) => sum + widthOf(mark), 0) >= widthOf(line) * 0.5;
}

/** The words that a crowd of marks, such as a map or a scatter plot, has swallowed. */
function wordsIn(crowd: TextLine): TextLine[] {
  return regroup(crowd).flatMap((part) =>
    !isOrderly(part) ? wordsIn(part) : aspectOf(part) >= 2 ? [part] : []
  );
}

/** The lines that are worth reading. The rougher the background, the longer a line must be to count. */
export function likelyLines(marks: Mark[], edges: EdgeMap): TextLine[] {
  const clarities = new Map(marks.map((mark) => [mark, mark.contrast / edges.roughnessAt(mark)]));
  const sift = (candidates: Mark[], least: number): TextLine[] =>
    findLines(candidates.filter((mark) => clarities.get(mark)! >= least)).flatMap((line) => {
      const clarity = median(line.marks.map((mark) => clarities.get(mark)!));
      if (isOrderly(line) && clarity * aspectOf(line) >= PLAIN_CLARITY * 1.5) return [line];
      if (clarity < PLAIN_CLARITY) return sift(line.marks, least * 1.5);
      return line.marks.length < CROWD ? [line] : wordsIn(line);
    });
  return sift(marks, MIN_CLARITY);
}
