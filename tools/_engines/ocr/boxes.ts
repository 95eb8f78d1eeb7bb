/** In pixels. `right` and `bottom` are the first column and row outside. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const widthOf = (box: Box): number => box.right - box.left;
export const heightOf = (box: Box): number => box.bottom - box.top;
export const areaOf = (box: Box): number => widthOf(box) * heightOf(box);

/** The columns between two boxes; negative where they share some. */
export const gapAcross = (a: Box, b: Box): number => Math.max(a.left, b.left) - Math.min(a.right, b.right);

/** The rows that two boxes share; negative where they are apart. */
export const sharedRows = (a: Box, b: Box): number => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);

export function encloses(outer: Box, inner: Box): boolean {
  return outer.left <= inner.left && outer.right >= inner.right && outer.top <= inner.top &&
    outer.bottom >= inner.bottom;
}

export function around(boxes: Box[]): Box {
  return boxes.reduce((a, b) => ({
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  }), { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity });
}

export function padded({ left, top, right, bottom }: Box, across: number, down: number): Box {
  return { left: left - across, top: top - down, right: right + across, bottom: bottom + down };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

const CELL = 32;

/** Finds the boxes near a place without comparing every pair, as a photograph has tens of thousands. */
export class BoxGrid<Item extends Box> {
  #cells = new Map<number, Item[]>();

  constructor(items: Item[]) {
    for (const item of items) {
      for (const key of cellsOf(item)) this.#cells.get(key)?.push(item) ?? this.#cells.set(key, [item]);
    }
  }

  touching(box: Box): Item[] {
    const near = new Set(cellsOf(box).flatMap((key) => this.#cells.get(key) ?? []));
    return [...near].filter((item) => gapAcross(item, box) <= 0 && sharedRows(item, box) >= 0);
  }
}

function cellsOf({ left, top, right, bottom }: Box): number[] {
  const keys = [];
  for (let row = Math.max(0, Math.floor(top / CELL)); row <= bottom / CELL; row++) {
    for (let column = Math.max(0, Math.floor(left / CELL)); column <= right / CELL; column++) {
      keys.push(row * 65536 + column);
    }
  }
  return keys;
}
