// Tells the blobs that may be characters from borders, grids and pictures.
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
import type { EdgeBlob, EdgeMap } from "./edges.ts";

const sizeOf = (box: Box): number => Math.max(widthOf(box), heightOf(box));

/** Large characters hold frames too, such as 口 or the strokes of 三. These lie close to other strokes of their size. */
function isStroke(frame: EdgeBlob, near: EdgeBlob[], scenery: Set<EdgeBlob>, edges: EdgeMap): boolean {
  const size = sizeOf(frame);
  const isWide = widthOf(frame) > heightOf(frame) * 1.3;
  if (isWide && near.some((other) => encloses(frame, other) && !edges.isFrame(other))) return false;
  return near.some((other) => {
    if (scenery.has(other) || encloses(frame, other)) return false;
    if (encloses(other, frame)) return sizeOf(other) < size * 4;
    const isClose = gapAcross(frame, other) < size * 0.3 &&
      sharedRows(frame, other) > (isWide ? -size * 0.15 : size * 0.5);
    return isClose && heightOf(other) > size * 0.6 && heightOf(other) < size * 2.5 && !edges.isFrame(other);
  });
}

function isScenery(blob: EdgeBlob, grid: BoxGrid<EdgeBlob>, scenery: Set<EdgeBlob>, edges: EdgeMap): boolean {
  const [width, height] = [widthOf(blob), heightOf(blob)];
  if (height < 11) return false;
  if (height > 48 && height > width * 16) return true;
  // A pale border falls to pieces at its round corners.
  if (height > 18 && blob.contrast < 48 && blob.size < (width + height) * 4) return true;
  const reach = Math.min(60, sizeOf(blob) * 0.3);
  const near = grid.touching(padded(blob, reach, reach)).filter((other) => other !== blob);
  const inside = near.filter((other) =>
    encloses(blob, other) && heightOf(other) > 5 && sizeOf(other) < height * 0.25
  );
  if (inside.length >= 4) return true;
  if (edges.isFrame(blob)) return !isStroke(blob, near, scenery, edges);
  const isBentRule = width > height * 2.5 && blob.size < width * 4 && blob.size < areaOf(blob) * 0.3;
  const isTexture = height > 60 && blob.size > areaOf(blob) * 0.5;
  return isBentRule || isTexture;
}

/** The blobs that may be text. Scenery is searched again for ever sharper edges, which finds text that touches it. */
export function findBlobs(edges: EdgeMap, whole: Box): EdgeBlob[] {
  let blobs: EdgeBlob[] = [];
  let fresh = edges.claim(whole);
  for (const faint of [0, 55, 100, Infinity]) {
    const grid = new BoxGrid([...blobs, ...fresh]);
    const scenery = new Set<EdgeBlob>();
    for (const blob of fresh.toSorted((a, b) => areaOf(b) - areaOf(a))) {
      if (isScenery(blob, grid, scenery, edges)) scenery.add(blob);
    }
    blobs = blobs.concat(fresh.filter((blob) => !scenery.has(blob)));
    fresh = [...scenery].flatMap((blob) => edges.takeApart(blob, faint));
  }
  return blobs;
}
