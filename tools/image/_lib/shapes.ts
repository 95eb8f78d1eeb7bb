import * as z from "zod";
import { ToolError } from "../../../policy/_base/errors.ts";
import { pathField, rare } from "../../fields.ts";
import { type Pen, requireColour } from "../../_engines/canvas/context.ts";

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
export function drawShape(pen: Pen, shape: Shape, family: string): void {
  pen.lineWidth = shape.width;
  pen.beginPath();
  if (shape.type === "line") drawLine(pen, shape);
  else if (shape.type === "text") drawText(pen, shape, family);
  else if (shape.type === "polygon") drawPolygon(pen, shape);
  else drawInBox(pen, shape);
}

function paints(pen: Pen, shape: Shape): { fill?: string; outline?: string } {
  const [fill, outline] = (["fill", "outline"] as const).map((field) => {
    const colour = shape[field];
    return !colour || colour.toLowerCase() === "none" ? undefined : requireColour(pen, colour, field);
  });
  return { fill, outline };
}

/** Coordinates name pixels, so a stroke of odd width must run through their centres to stay sharp. */
function centring(width: number): number {
  return Math.round(width) % 2 / 2;
}

function drawLine(pen: Pen, { x1, y1, x2, y2, width, color }: Shape): void {
  pen.strokeStyle = requireColour(pen, color, "color");
  // Both end pixels belong to the line, so it reaches half a pixel past their centres.
  const length = Math.hypot(x2 - x1, y2 - y1);
  const [reachX, reachY] = length ? [(x2 - x1) / length / 2, (y2 - y1) / length / 2] : [0.5, 0];
  const shiftX = reachX === 0 ? centring(width) : 0.5;
  const shiftY = reachY === 0 ? centring(width) : 0.5;
  pen.moveTo(x1 + shiftX - reachX, y1 + shiftY - reachY);
  pen.lineTo(x2 + shiftX + reachX, y2 + shiftY + reachY);
  pen.stroke();
}

/** A rectangle or ellipse. Both corners are inside it, and so is its outline. */
function drawInBox(pen: Pen, shape: Shape): void {
  const { fill, outline } = paints(pen, shape);
  const { x1, y1, x2, y2 } = shape;
  const trace = (inset: number): void => {
    const [wide, tall] = [Math.abs(x2 - x1) + 1 - 2 * inset, Math.abs(y2 - y1) + 1 - 2 * inset];
    if (wide <= 0 || tall <= 0) return;
    const [left, top] = [Math.min(x1, x2) + inset, Math.min(y1, y2) + inset];
    if (shape.type !== "ellipse") return pen.rect(left, top, wide, tall);
    pen.moveTo(left + wide, top + tall / 2);
    pen.ellipse(left + wide / 2, top + tall / 2, wide / 2, tall / 2, 0, 0, 2 * Math.PI);
  };
  trace(0);
  if (fill) {
    pen.fillStyle = fill;
    pen.fill();
  }
  if (outline) {
    trace(shape.width);
    pen.fillStyle = outline;
    pen.fill("evenodd");
  }
}

function drawPolygon(pen: Pen, shape: Shape): void {
  const { fill, outline } = paints(pen, shape);
  const { points = [], width } = shape;
  if (points.length < 2) throw new ToolError("invalid_arguments", "A polygon needs two or more points.");
  for (const [x, y] of points) pen.lineTo(x + centring(width), y + centring(width));
  pen.closePath();
  if (fill) {
    pen.fillStyle = fill;
    pen.fill("evenodd");
  }
  if (outline) {
    pen.strokeStyle = outline;
    pen.lineJoin = "round";
    pen.stroke();
  }
}

function drawText(pen: Pen, { x, y, text, color, font_size }: Shape, family: string): void {
  pen.fillStyle = requireColour(pen, color, "color");
  pen.font = `${font_size}px ${family}`;
  // From the font's ascent, so that no accent or Chinese character rises above y.
  const baseline = y + Math.ceil(pen.measureText("x").fontBoundingBoxAscent);
  text.split(/\r?\n/).forEach((line, row) => pen.fillText(line, x, baseline + row * font_size * LINE_HEIGHT));
}
