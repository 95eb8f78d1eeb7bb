import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { pathField, rare } from "../../fields.ts";
import { type CanvasContext, requireColour } from "../../_engines/canvas/mod.ts";

/** A polygon is filled in one step, whose time grows with the square of its crossings. */
export const MAX_CORNERS = 5000;
const LINE_HEIGHT = 1.25;
const coordinate = z.number().default(0);

export const SHAPE = z.looseObject({
  type: z.enum(["line", "rectangle", "rect", "ellipse", "polygon", "text"]),
  x1: coordinate,
  y1: coordinate,
  x2: coordinate,
  y2: coordinate,
  points: z.array(z.array(z.number()).length(2)).min(1).max(MAX_CORNERS).optional(),
  x: coordinate,
  y: coordinate,
  text: z.string().default(""),
  font_size: z.number().min(1).max(512).default(20),
  font_path: rare(pathField("read", "A TrueType or OpenType file").optional()),
  color: z.string().default("#000000").describe("Of a line or text"),
  outline: z.string().default("#000000").describe('Of other shapes, or "none"'),
  fill: z.string().optional(),
  width: z.number().min(1).default(1),
});

export type Shape = z.output<typeof SHAPE>;

/** Draws one shape, or throws before any of it is drawn. `family` is the CSS font family for text. */
export function drawShape(context: CanvasContext, shape: Shape, family: string): void {
  context.lineWidth = shape.width;
  context.beginPath();
  if (shape.type === "line") drawLine(context, shape);
  else if (shape.type === "text") drawText(context, shape, family);
  else if (shape.type === "polygon") drawPolygon(context, shape);
  else drawInBox(context, shape);
}

function paints(context: CanvasContext, shape: Shape): { fill?: string; outline?: string } {
  const [fill, outline] = (["fill", "outline"] as const).map((field) => {
    const colour = shape[field];
    return !colour || colour.toLowerCase() === "none" ? undefined : requireColour(context, colour, field);
  });
  return { fill, outline };
}

/** Coordinates name pixels, so a stroke of odd width must run through their centres to stay sharp. */
function centring(width: number): number {
  return Math.round(width) % 2 / 2;
}

function drawLine(context: CanvasContext, { x1, y1, x2, y2, width, color }: Shape): void {
  context.strokeStyle = requireColour(context, color, "color");
  // Both end pixels belong to the line, so it reaches half a pixel past their centres.
  const length = Math.hypot(x2 - x1, y2 - y1);
  const [reachX, reachY] = length ? [(x2 - x1) / length / 2, (y2 - y1) / length / 2] : [0.5, 0];
  const shiftX = reachX === 0 ? centring(width) : 0.5;
  const shiftY = reachY === 0 ? centring(width) : 0.5;
  context.moveTo(x1 + shiftX - reachX, y1 + shiftY - reachY);
  context.lineTo(x2 + shiftX + reachX, y2 + shiftY + reachY);
  context.stroke();
}

/** A rectangle or ellipse. Both corners are inside it, and so is its outline. */
function drawInBox(context: CanvasContext, shape: Shape): void {
  const { fill, outline } = paints(context, shape);
  const { x1, y1, x2, y2 } = shape;
  const trace = (inset: number): void => {
    const [wide, tall] = [Math.abs(x2 - x1) + 1 - 2 * inset, Math.abs(y2 - y1) + 1 - 2 * inset];
    if (wide <= 0 || tall <= 0) return;
    const [left, top] = [Math.min(x1, x2) + inset, Math.min(y1, y2) + inset];
    if (shape.type !== "ellipse") return context.rect(left, top, wide, tall);
    context.moveTo(left + wide, top + tall / 2);
    context.ellipse(left + wide / 2, top + tall / 2, wide / 2, tall / 2, 0, 0, 2 * Math.PI);
  };
  trace(0);
  if (fill) {
    context.fillStyle = fill;
    context.fill();
  }
  if (outline) {
    trace(shape.width);
    context.fillStyle = outline;
    context.fill("evenodd");
  }
}

function drawPolygon(context: CanvasContext, shape: Shape): void {
  const { fill, outline } = paints(context, shape);
  const { points = [], width } = shape;
  if (points.length < 2) throw new ToolError("invalid_arguments", "A polygon needs two or more points.");
  for (const [x, y] of points) context.lineTo(x + centring(width), y + centring(width));
  context.closePath();
  if (fill) {
    context.fillStyle = fill;
    context.fill("evenodd");
  }
  if (outline) {
    context.strokeStyle = outline;
    context.lineJoin = "round";
    context.stroke();
  }
}

function drawText(context: CanvasContext, { x, y, text, color, font_size }: Shape, family: string): void {
  context.fillStyle = requireColour(context, color, "color");
  context.font = `${font_size}px ${family}`;
  // From the font's ascent, so that no accent or Chinese character rises above y.
  const baseline = y + Math.ceil(context.measureText("x").fontBoundingBoxAscent);
  text.split(/\r?\n/).forEach((line, row) =>
    context.fillText(line, x, baseline + row * font_size * LINE_HEIGHT)
  );
}
