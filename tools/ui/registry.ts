import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {
  ui_dialog_input: () => import("./dialog_input.ts"),
};
