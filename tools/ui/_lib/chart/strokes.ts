import { type Canvas, createCanvas } from "@napi-rs/canvas";
import type { Pace } from "../../../_engines/canvas/pace.ts";
import type { Pen } from "../../../_engines/canvas/context.ts";
import type { Corner } from "./codes.ts";
import type { Line } from "./lines.ts";

/** In typographic points, so that a higher dpi gives the same chart, only sharper. */
const LINE_WIDTH = 1.6;
const MARKER_RADIUS = 3;
export const LEGEND_SAMPLE_WIDTH = 26;
/** The time to stroke a path grows with the square of its crossings, so a long line goes in short stretches. */
const STRETCH = 64;

/** Draws a line through these pixels, letting other calls in as it goes. `point` is a point's size in pixels. */
export async function paintLine(
  pen: Pen,
  line: Line,
  places: Corner[],
  point: number,
  pace: Pace,
): Promise<void> {
  let travelled = 0;
  for (let start = 0; start < places.length; start += STRETCH) {
    travelled += strokeThrough(pen, line, places.slice(start, start + STRETCH + 1), point, travelled);
    for (const place of places.slice(start, start + STRETCH)) mark(pen, line, place, point);
    await pace.drew(STRETCH);
  }
}

/** A short piece of the line with its marker. */
export function legendSample(line: Line, point: number): Canvas {
  const canvas = createCanvas(
    Math.round(LEGEND_SAMPLE_WIDTH * point),
    2 * Math.ceil(1.6 * MARKER_RADIUS * point),
  );
  const [pen, middle] = [canvas.getContext("2d"), canvas.height / 2];
  strokeThrough(pen, line, [[0, middle], [canvas.width, middle]], point, 0);
  mark(pen, line, [canvas.width / 2, middle], point);
  return canvas;
}

/** Returns the length drawn, so that the dashes of the next stretch can carry on from there. */
function strokeThrough(
  pen: Pen,
  { colour, dashes }: Line,
  places: Corner[],
  point: number,
  travelled: number,
): number {
  if (!dashes) return 0;
  pen.strokeStyle = colour;
  pen.lineWidth = LINE_WIDTH * point;
  pen.lineJoin = "round";
  // Square ends would leave a pale seam where two stretches meet, and round ones would close the gaps of dashes.
  pen.lineCap = dashes.length === 0 ? "round" : "butt";
  pen.setLineDash(dashes.map((length) => length * LINE_WIDTH * point));
  pen.lineDashOffset = travelled;
  pen.beginPath();
  for (const [x, y] of places) pen.lineTo(x, y);
  pen.stroke();
  pen.setLineDash([]);
  return places.slice(1).reduce(
    (sum, [x, y], at) => sum + Math.hypot(x - places[at][0], y - places[at][1]),
    0,
  );
}

function mark(pen: Pen, { colour, marker }: Line, [centreX, centreY]: Corner, point: number): void {
  if (!marker) return;
  const radius = MARKER_RADIUS * point;
  pen.fillStyle = pen.strokeStyle = colour;
  pen.lineWidth = radius * 0.42;
  pen.lineCap = "butt";
  pen.beginPath();
  for (const [x, y] of marker.corners) {
    if (marker.spokes) pen.moveTo(centreX, centreY);
    pen.lineTo(centreX + x * radius, centreY + y * radius);
  }
  if (marker.spokes) pen.stroke();
  else pen.fill();
}
