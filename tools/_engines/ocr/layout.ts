import { heightOf, median } from "./boxes.ts";
import { likelyLines } from "./clutter.ts";
import { type EdgeBlob, EdgeMap, type Owners } from "./edges.ts";
import { LOWEST_LINE, type TextLine } from "./lines.ts";
import { findBlobs } from "./blobs.ts";
import { flatten, type Pixels } from "./pixels.ts";

/** How to redraw a picture: scaled by `scale`, and with lines that slope by `tilt` radians made level. */
export interface Adjustment {
  scale: number;
  tilt: number;
}

export interface Layout {
  lines: TextLine[];
  owners: Owners;
  /** Present for a scan or photograph that would read better so. */
  advice?: Adjustment;
}

const DEGREE = Math.PI / 180;
const STEEPEST_TILT = 15 * DEGREE;
/** Grainy letters are averaged down to this height, which sharpens their edges too. */
const GRAINY_LETTER_HEIGHT = 16;

/** The slope at which the letters' feet line up best, or 0 unless it is clearly better than level. */
function tiltOf(letters: EdgeBlob[], letterHeight: number): number {
  const alignment = (tilt: number): number => {
    const rows = new Map<number, number>();
    let pairs = 0;
    for (const { left, right, bottom } of letters) {
      const row = Math.round((bottom - (left + right) / 2 * Math.tan(tilt)) / Math.max(2, letterHeight / 5));
      pairs += rows.get(row) ?? 0;
      rows.set(row, (rows.get(row) ?? 0) + 1);
    }
    return pairs;
  };
  let best = { tilt: 0, pairs: alignment(0) * 1.25 + 12 };
  for (let tilt = -STEEPEST_TILT; tilt <= STEEPEST_TILT; tilt += 0.1 * DEGREE) {
    const pairs = alignment(tilt);
    if (pairs > best.pairs) best = { tilt, pairs };
  }
  return best.tilt;
}

/** Finds where a picture may hold lines of text. It makes the picture opaque in place. */
export function layOut(pixels: Pixels): Layout {
  flatten(pixels);
  const edges = new EdgeMap(pixels);
  const blobs = findBlobs(edges, { left: 0, top: 0, right: pixels.width, bottom: pixels.height });
  const letters = blobs.filter((blob) => heightOf(blob) >= LOWEST_LINE).slice(0, 3000);
  const letterHeight = median(letters.map(heightOf));
  const isGrainy = edges.grain >= 2 && letterHeight > GRAINY_LETTER_HEIGHT * 1.25;
  const advice = {
    scale: isGrainy ? GRAINY_LETTER_HEIGHT / letterHeight : 1,
    tilt: tiltOf(letters, letterHeight),
  };
  return {
    lines: likelyLines(blobs, edges),
    owners: edges.owners,
    advice: isGrainy || advice.tilt ? advice : undefined,
  };
}
