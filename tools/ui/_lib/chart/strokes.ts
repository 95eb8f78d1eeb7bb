import { type Canvas, createCanvas } from "@napi-rs/canvas";
import type { CanvasContext, Pace } from "../../../_engines/canvas/mod.ts";
import type { Corner } from "./codes.ts";
import type { ChartLine } from "./lines.ts";

/** In typographic points, so that a higher dpi gives the same chart, only sharper. */
const LINE_WIDTH = 1.6;
const MARKER_RADIUS = 3;
export const LEGEND_SAMPLE_WIDTH = 26;
/** The time to stroke a path grows with the square of its crossings, so a long line goes in short stretches. */
const STRETCH = 64;

/** Draws a line through these pixels, letting other calls in as it goes. `point` is a point's size in pixels. */
export async function paintLine(
  context: CanvasContext,
  line: ChartLine,
  places: Corner[],
  point: number,
  pace: Pace,
): Promise<void> {
  let travelled = 0;
  for (let start = 0; start < places.length; start += STRETCH) {
    travelled += strokeThrough(context, line, places.slice(start, start + STRETCH + 1), point, travelled);
    for (const place of places.slice(start, start + STRETCH)) mark(context, line, place, point);
    await pace.drew(STRETCH);
  }
}

/** A short piece of the line with its marker. */
export function legendSample(line: ChartLine, point: number): Canvas {
  const canvas = createCanvas(
    Math.round(LEGEND_SAMPLE_WIDTH * point),
    2 * Math.ceil(1.6 * MARKER_RADIUS * point),
  );
  const [context, middle] = [canvas.getContext("2d"), canvas.height / 2];
  strokeThrough(context, line, [[0, middle], [canvas.width, middle]], point, 0);
  mark(context, line, [canvas.width / 2, middle], point);
  return canvas;
}

/** Returns the length drawn, so that the dashes of the next stretch can carry on from there. */
function strokeThrough(
  context: CanvasContext,
  { colour, dashes }: ChartLine,
  places: Corner[],
  point: number,
  travelled: number,
): number {
  if (!dashes) return 0;
  context.strokeStyle = colour;
  context.lineWidth = LINE_WIDTH * point;
  context.lineJoin = "round";
  // Square ends would leave a pale seam where two stretches meet, and round ones would close the gaps of dashes.
  context.lineCap = dashes.length === 0 ? "round" : "butt";
  context.setLineDash(dashes.map((length) => length * LINE_WIDTH * point));
  context.lineDashOffset = travelled;
  context.beginPath();
  for (const [x, y] of places) context.lineTo(x, y);
  context.stroke();
  context.setLineDash([]);
  return places.slice(1).reduce(
    (sum, [x, y], at) => sum + Math.hypot(x - places[at][0], y - places[at][1]),
    0,
  );
}

function mark(
  context: CanvasContext,
  { colour, marker }: ChartLine,
  [centreX, centreY]: Corner,
  point: number,
): void {
  if (!marker) return;
  const radius = MARKER_RADIUS * point;
  context.fillStyle = context.strokeStyle = colour;
  context.lineWidth = radius * 0.42;
  context.lineCap = "butt";
  context.beginPath();
  for (const [x, y] of marker.corners) {
    if (marker.spokes) context.moveTo(centreX, centreY);
    context.lineTo(centreX + x * radius, centreY + y * radius);
  }
  if (marker.spokes) context.stroke();
  else context.fill();
}
