// Keeps photographs and patterns away from the models, which take long over them and see letters in anything.
import { heightOf, median, widthOf } from "./boxes.ts";
import type { EdgeBlob, EdgeMap } from "./edges.ts";
import { findLines, regroup, type TextLine } from "./lines.ts";

/** A blob's clarity is its contrast over the roughness of its background. Below this it is grain. */
const MIN_CLARITY = 6;
/** Text on a screen's plain colours and gradients is clearer than this, and little in a photograph is. */
const PLAIN_CLARITY = 40;
/** Fewer blobs than this are cheap to try, however they lie. */
const CROWD = 60;

const aspectOf = (line: TextLine): number => widthOf(line) / heightOf(line);

/** Whether blobs of about the line's own height fill much of its width, as letters do. */
function isOrderly(line: TextLine): boolean {
  const letters = line.blobs.filter((blob) => heightOf(blob) >= heightOf(line) * 0.45);
  return letters.reduce((sum, blob) => sum + widthOf(blob), 0) >= widthOf(line) * 0.5;
}

/** The words that a crowd of blobs, such as a map or a scatter plot, has swallowed. */
function wordsIn(crowd: TextLine): TextLine[] {
  return regroup(crowd).flatMap((part) =>
    !isOrderly(part) ? wordsIn(part) : aspectOf(part) >= 2 ? [part] : []
  );
}

/** The lines that are worth reading. The rougher the background, the longer a line must be to count. */
export function likelyLines(blobs: EdgeBlob[], edges: EdgeMap): TextLine[] {
  const clarities = new Map(blobs.map((blob) => [blob, blob.contrast / edges.roughnessAt(blob)]));
  const sift = (candidates: EdgeBlob[], least: number): TextLine[] =>
    findLines(candidates.filter((blob) => clarities.get(blob)! >= least)).flatMap((line) => {
      const clarity = median(line.blobs.map((blob) => clarities.get(blob)!));
      if (isOrderly(line) && clarity * aspectOf(line) >= PLAIN_CLARITY * 1.5) return [line];
      if (clarity < PLAIN_CLARITY) return sift(line.blobs, least * 1.5);
      return line.blobs.length < CROWD ? [line] : wordsIn(line);
    });
  return sift(blobs, MIN_CLARITY);
}
