import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {
  img_draw: () => import("./draw.ts"),
  img_read: () => import("./read.ts"),
  img_ocr: () => import("./ocr.ts"),
};
