// Connected patches of edges. Edges are the same for any pair of colours, which is why they are used and not a threshold.
import { areaOf, type Box, heightOf, median, padded, widthOf } from "./boxes.ts";
import type { Pixels } from "./pixels.ts";

/** A connected patch of edges, such as a letter or a border. Its box starts one pixel above and to the left of the ink. */
export interface EdgeBlob extends Box {
  id: number;
  size: number;
  /** Its sharpest edge, from 0 to 255. */
  contrast: number;
}

/** The id of the blob at each pixel, or 0 where there is no edge. */
export type Owners = Int32Array;

/** A row or column of pixels, as places in the picture. */
interface Track {
  start: number;
  step: number;
  count: number;
}

/** Low enough for disabled grey text, and above shadows and gradients. */
const FAINTEST_EDGE = 20;
/** How many pixels beside a blob count as its background. */
const SURROUNDINGS = 5;
const UNCLAIMED = -1;
/** The owner of borders and rules. */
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

export class EdgeMap {
  /** The strength of the noise, which is 0 on a screen. */
  readonly grain: number;
  readonly owners: Owners;
  readonly #strengths: Uint8Array;
  readonly #width: number;
  #lastId = 0;

  constructor(pixels: Pixels) {
    this.#width = pixels.width;
    this.#strengths = edgeStrengths(pixels);
    this.grain = grainOf(this.#strengths);
    const least = Math.max(FAINTEST_EDGE, 3.5 * this.grain);
    this.owners = new Int32Array(new SharedArrayBuffer(this.#strengths.length * 4));
    for (let at = 0; at < this.owners.length; at++) {
      if (this.#strengths[at] >= least) this.owners[at] = UNCLAIMED;
    }
  }

  /** Makes blobs of the unclaimed edges in a box. */
  claim(box: Box): EdgeBlob[] {
    const blobs = [];
    for (let y = box.top; y < box.bottom; y++) {
      for (let x = box.left, at = y * this.#width + x; x < box.right; x++, at++) {
        if (this.owners[at] === UNCLAIMED) blobs.push(this.#fill(at));
      }
    }
    return blobs;
  }

  #fill(start: number): EdgeBlob {
    const { owners } = this;
    const width = this.#width;
    const blob = {
      id: ++this.#lastId,
      left: width,
      top: owners.length,
      right: 0,
      bottom: 0,
      size: 0,
      contrast: 0,
    };
    owners[start] = blob.id;
    for (const pending = [start]; pending.length > 0; blob.size++) {
      const at = pending.pop()!;
      const x = at % width, y = (at - x) / width;
      blob.left = Math.min(blob.left, x);
      blob.right = Math.max(blob.right, x + 1);
      blob.top = Math.min(blob.top, y);
      blob.bottom = Math.max(blob.bottom, y + 1);
      blob.contrast = Math.max(blob.contrast, this.#strengths[at]);
      for (let row = at - width; row <= at + width; row += width) {
        for (let next = row - 1; next <= row + 1; next++) {
          if (owners[next] !== UNCLAIMED) continue;
          owners[next] = blob.id;
          pending.push(next);
        }
      }
    }
    return blob;
  }

  /** The middle strength of the background in and around a box: 0 on a plain colour, and more in a photograph. */
  roughnessAt(box: Box): number {
    const { left, top, right, bottom } = padded(box, SURROUNDINGS, SURROUNDINGS);
    const step = Math.ceil(Math.sqrt(areaOf(box)) / 24);
    const calm = [];
    for (let y = top; y < bottom; y += step) {
      for (let at = y * this.#width + left; at < y * this.#width + right; at += step) {
        if (this.owners[at] === 0) calm.push(this.#strengths[at]);
      }
    }
    return median(calm) ?? 0;
  }

  #tracks(box: Box): { rows: Track[]; columns: Track[] } {
    const corner = box.top * this.#width + box.left;
    const [width, height] = [widthOf(box), heightOf(box)];
    return {
      rows: Array.from(
        { length: height },
        (_, y) => ({ start: corner + y * this.#width, step: 1, count: width }),
      ),
      columns: Array.from(
        { length: width },
        (_, x) => ({ start: corner + x, step: this.#width, count: height }),
      ),
    };
  }

  /** Whether the blob is the outline of a box or a pill: straight sides, and little else. */
  isFrame(blob: EdgeBlob): boolean {
    const [width, height] = [widthOf(blob), heightOf(blob)];
    if (width < 11 || height < 11 || blob.size > areaOf(blob) * 0.62) return false;
    const isWide = width > height * 1.4;
    const corner = Math.floor(isWide ? height / 2 : Math.min(width, height) * 0.2);
    const isStraight = ({ start, step, count }: Track): boolean => {
      for (let index = corner; index < count - corner; index++) {
        if (this.owners[start + index * step] !== blob.id) return false;
      }
      return true;
    };
    const hasSides = (tracks: Track[]): boolean =>
      tracks.slice(0, 3).some(isStraight) && tracks.slice(-3).some(isStraight);
    const { rows, columns } = this.#tracks(blob);
    return hasSides(rows) && (isWide || hasSides(columns));
  }

  /** Takes away a blob's rim, its long straight lines and its edges below `faint`, and returns what was stuck to them. */
  takeApart(blob: EdgeBlob, faint: number): EdgeBlob[] {
    const { owners } = this;
    const isFrame = this.isFrame(blob);
    const ruled: number[] = [];
    const findRules = ({ start, step, count }: Track, shortest: number): void => {
      const own: number[] = [];
      for (let index = 0, run = 0; index <= count; index++) {
        if (index < count && owners[start + index * step] === blob.id) {
          own.push(start + index * step);
          run++;
          continue;
        }
        if (run >= shortest) { for (const at of own.slice(-run)) ruled.push(at); }
        run = 0;
      }
      if (isFrame) ruled.push(...own.slice(0, 2), ...own.slice(-2));
    };
    const { rows, columns } = this.#tracks(blob);
    for (const row of rows) findRules(row, Math.min(90, Math.max(24, row.count * 0.6)));
    for (const column of columns) findRules(column, Math.min(40, column.count * 0.85));
    for (const at of ruled) owners[at] = SCENERY;
    for (const { start, count } of rows) {
      for (let at = start; at < start + count; at++) {
        if (owners[at] === blob.id) owners[at] = this.#strengths[at] < faint ? 0 : UNCLAIMED;
      }
    }
    // What reaches a side is a corner or the round end of a button.
    return this.claim(blob).filter((part) =>
      part.left > blob.left + 1 && part.right < blob.right - 1 && heightOf(part) > 3
    );
  }
}
