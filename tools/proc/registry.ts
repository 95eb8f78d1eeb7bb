import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {
  proc_run: () => import("./run.ts"),
  proc_run_batch: () => import("./run_batch.ts"),
  debug_run: () => import("./debug_run.ts"),
};
