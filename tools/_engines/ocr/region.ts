import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { rare } from "../../fields.ts";
import type { Size } from "#base/values/geometry.ts";
import { heightOf, widthOf } from "./boxes.ts";
import type { OcrEntry } from "./entry.ts";

export const regionSchema = z.object({
  x: z.number().optional(),
  y: z.number().optional(),
  width: z.number().min(1).optional(),
  height: z.number().min(1).optional(),
  left: rare(z.number().optional()),
  top: rare(z.number().optional()),
  right: rare(z.number().optional()),
  bottom: rare(z.number().optional()),
});

export type Region = z.output<typeof regionSchema>;

export type Area = OcrEntry["bbox"];

/** The whole pixels of a picture that a region covers. An edge that it does not name is the picture's. */
export function coveredArea(region: Region | undefined = {}, { width, height }: Size): Area {
  const left = region.x ?? region.left ?? 0;
  const top = region.y ?? region.top ?? 0;
  const box = {
    left: Math.round(Math.max(0, left)),
    top: Math.round(Math.max(0, top)),
    right: Math.round(Math.min(width, region.width ? left + region.width : region.right ?? width)),
    bottom: Math.round(Math.min(height, region.height ? top + region.height : region.bottom ?? height)),
  };
  const area = { ...box, width: widthOf(box), height: heightOf(box) };
  if (area.width > 0 && area.height > 0) return area;
  throw new ToolError(
    "invalid_arguments",
    `The region ${JSON.stringify(region)} covers nothing of the ${width}x${height} picture.`,
    "Give x, y, width and height, or left, top, right and bottom, in the picture's pixels.",
  );
}
