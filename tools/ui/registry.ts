import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {
  ui_line_chart: () => import("./line_chart.ts"),
  ui_dialog_input: () => import("./dialog_input.ts"),
  ui_plan_confirm: () => import("./plan_confirm.ts"),
  ui_review: () => import("./review.ts"),
  ui_prompt: () => import("./prompt.ts"),
  ui_table: () => import("./table.ts"),
  ui_progress: () => import("./progress.ts"),
  sound_beep: () => import("./beep.ts"),
};
