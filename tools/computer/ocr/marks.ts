// Finds what may be characters: connected patches of edges. Edges are the same for any pair of colours.
import {
  areaOf,
  type Box,
  BoxGrid,
  encloses,
  gapAcross,
  heightOf,
  padded,
  sharedRows,
  widthOf,
} from "./boxes.ts";
import type { Pixels } from "./pixels.ts";

/** A patch of edges. Its box starts one pixel above and to the left of the ink. */
export interface Mark extends Box {
  id: number;
  size: number;
  /** Its sharpest edge, from 0 to 255. */
  contrast: number;
}

/** The id of the mark at each pixel, or 0. */
export type Owners = Int32Array;

/** Low enough for disabled grey text, and above shadows and gradients. */
const FAINTEST_EDGE = 20;
const UNCLAIMED = -1;
/** The owner of borders and pictures. */
const SCENERY = -2;

/** How much each pixel differs from the next one to the right or below. */
function edgeStrengths({ data, width, height }: Pixels): Uint8Array {
  const strengths = new Uint8Array(width * height);
  const difference = (a: number, b: number): number =>
    Math.abs(data[a] - data[b]) + Math.abs(data[a + 1] - data[b + 1]) + Math.abs(data[a + 2] - data[b + 2]);
  // The outermost pixels stay empty, so that a fill needs no bounds check.
  for (let y = 1; y < height - 1; y++) {
    for (let at = y * width + 1; at < (y + 1) * width - 1; at++) {
      strengths[at] = Math.max(difference(at * 4, at * 4 + 4), difference(at * 4, (at + width) * 4)) / 3;
    }
  }
  return strengths;
}

/** Most pixels are background, so the middle strength is that of the grain in a scan or photograph. */
function grainOf(strengths: Uint8Array): number {
  const counts = new Uint32Array(256);
  for (let at = 0; at < strengths.length; at++) counts[strengths[at]]++;
  let seen = 0;
  return counts.findIndex((count) => (seen += count) >= strengths.length / 2);
}

class EdgeMap {
  readonly owners: Owners;
  readonly #strengths: Uint8Array;
  readonly #width: number;
  #lastId = 0;

  constructor(pixels: Pixels) {
    this.#width = pixels.width;
    this.#strengths = edgeStrengths(pixels);
    const least = Math.max(FAINTEST_EDGE, 3.5 * grainOf(this.#strengths));
    this.owners = new Int32Array(new SharedArrayBuffer(this.#strengths.length * 4));
    for (let at = 0; at < this.owners.length; at++) {
      if (this.#strengths[at] >= least) this.owners[at] = UNCLAIMED;
    }
  }

  /** Makes marks of the unclaimed edges in a box. */
  claim(box: Box): Mark[] {
    const marks = [];
    for (let y = box.top; y < box.bottom; y++) {
      for (let x = box.left, at = y * this.#width + x; x < box.right; x++, at++) {
        if (this.owners[at] === UNCLAIMED) marks.push(this.#fill(at));
      }
    }
    return marks;
  }

  #fill(start: number): Mark {
    const { owners } = this;
    const width = this.#width;
    const mark = {
      id: ++this.#lastId,
      left: width,
      top: owners.length,
      right: 0,
      bottom: 0,
      size: 0,
      contrast: 0,
    };
    owners[start] = mark.id;
    for (const pending = [start]; pending.length > 0; mark.size++) {
      const at = pending.pop()!;
      const x = at % width, y = (at - x) / width;
      mark.left = Math.min(mark.left, x);
      mark.right = Math.max(mark.right, x + 1);
      mark.top = Math.min(mark.top, y);
      mark.bottom = Math.max(mark.bottom, y + 1);
      mark.contrast = Math.max(mark.contrast, this.#strengths[at]);
      for (let row = at - width; row <= at + width; row += width) {
        for (let next = row - 1; next <= row + 1; next++) {
          if (owners[next] !== UNCLAIMED) continue;
          owners[next] = mark.id;
          pending.push(next);
        }
      }
    }
    return mark;
  }

  /** Whether the mark is the outline of a box: its top and bottom are straight, and little else is there. */
  isFrame(mark: Mark): boolean {
    const [width, height] = [widthOf(mark), heightOf(mark)];
    if (width < 11 || height < 11) return false;
    const corner = Math.floor(Math.min(height / 2, width * 0.35));
    const isStraight = (y: number): boolean =>
      this.owners.subarray(y * this.#width + mark.left + corner, y * this.#width + mark.right - corner).every(
        (id) => id === mark.id,
      );
    const sides = [0, 1, 2].some((inset) => isStraight(mark.top + inset)) &&
      [1, 2, 3].some((inset) => isStraight(mark.bottom - inset));
    return sides && mark.size < areaOf(mark) * 0.62;
  }

  /** Takes a mark's long straight lines and its faint edges away, and returns what was stuck to them. */
  takeApart(mark: Mark, faint: number): Mark[] {
    const { owners } = this;
    const ruled: number[] = [];
    const findRules = (start: number, step: number, count: number, shortest: number): void => {
      for (let index = 0, run = 0; index <= count; index++) {
        if (index < count && owners[start + index * step] === mark.id) run++;
        else if (run < shortest) run = 0;
        else for (; run > 0; run--) ruled.push(start + (index - run) * step);
      }
    };
    const [width, height] = [widthOf(mark), heightOf(mark)];
    for (let y = mark.top; y < mark.bottom; y++) {
      findRules(y * this.#width + mark.left, 1, width, Math.min(90, Math.max(24, width * 0.6)));
    }
    for (let x = mark.left; x < mark.right; x++) {
      findRules(mark.top * this.#width + x, this.#width, height, Math.min(40, height * 0.85));
    }
    if (this.isFrame(mark)) {
      const findRim = (start: number, step: number, count: number): void => {
        let index = 0;
        while (index < count && owners[start + index * step] !== mark.id) index++;
        for (const at of [start + index * step, start + (index + 1) * step]) {
          if (owners[at] === mark.id) ruled.push(at);
        }
      };
      for (let y = mark.top; y < mark.bottom; y++) {
        findRim(y * this.#width + mark.left, 1, width);
        findRim(y * this.#width + mark.right - 1, -1, width);
      }
      for (let x = mark.left; x < mark.right; x++) {
        findRim(mark.top * this.#width + x, this.#width, height);
        findRim((mark.bottom - 1) * this.#width + x, -this.#width, height);
      }
    }
    for (const at of ruled) owners[at] = SCENERY;
    for (let y = mark.top; y < mark.bottom; y++) {
      for (let at = y * this.#width + mark.left; at < y * this.#width + mark.right; at++) {
        if (owners[at] === mark.id) owners[at] = this.#strengths[at] < faint ? 0 : UNCLAIMED;
      }
    }
    // What reaches a side is a corner or the round end of a button.
    return this.claim(mark).filter((part) =>
      part.left > mark.left + 2 && part.right < mark.right - 2 && heightOf(part) > 3
    );
  }
}

/** Characters such as 口 and 回 are frames too, but stand close to others of their height. */
function standsInWord(mark: Mark, near: Mark[], edges: EdgeMap): boolean {
  const height = heightOf(mark);
  return widthOf(mark) < height * 1.3 && near.some((other) => {
    const gap = gapAcross(mark, other);
    return gap > -3 && gap < height * 0.3 && sharedRows(mark, other) > height * 0.6 &&
      heightOf(other) < height * 1.6 && !edges.isFrame(other);
  });
}

/** A border, grid, rule or picture, as opposed to a character of any size. */
function isScenery(mark: Mark, grid: BoxGrid<Mark>, edges: EdgeMap): boolean {
  const [width, height] = [widthOf(mark), heightOf(mark)];
  if (height < 11) return false;
  if (height > 48 && height > width * 12) return true;
  // A pale border falls to pieces at its round corners.
  if (height > 18 && mark.contrast < 48 && mark.size < (width + height) * 4) return true;
  const near = grid.touching(padded(mark, height * 0.3, 0)).filter((other) => other !== mark);
  if (edges.isFrame(mark)) return !standsInWord(mark, near, edges);
  if (width > height * 2.5 && mark.size < width * 5 && mark.size < areaOf(mark) * 0.3) return true;
  const inside = near.filter((other) =>
    encloses(mark, other) && heightOf(other) > 5 && heightOf(other) < height * 0.25
  );
  return inside.length >= 4 || height > 60 && mark.size > areaOf(mark) * 0.5;
}

/** The marks that may be text. Scenery is searched again for sharper edges, which finds text that touches it. */
export function findMarks(pixels: Pixels): { marks: Mark[]; owners: Owners } {
  const edges = new EdgeMap(pixels);
  let marks: Mark[] = [];
  let fresh = edges.claim({ left: 0, top: 0, right: pixels.width, bottom: pixels.height });
  for (const faint of [0, 55, 100, 256]) {
    const grid = new BoxGrid([...marks, ...fresh]);
    const scenery = new Set(fresh.filter((mark) => isScenery(mark, grid, edges)));
    marks = marks.concat(fresh.filter((mark) => !scenery.has(mark)));
    fresh = [...scenery].flatMap((mark) => edges.takeApart(mark, faint));
  }
  return { marks, owners: edges.owners };
}
