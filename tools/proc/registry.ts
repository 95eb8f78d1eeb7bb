import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {
  proc_run: () => import("./run.ts"),
  proc_run_batch: () => import("./run_batch.ts"),
  proc_start: () => import("./start.ts"),
  proc_read: () => import("./read.ts"),
  proc_write: () => import("./write.ts"),
  proc_stop: () => import("./stop.ts"),
  proc_list: () => import("./list.ts"),
  debug_run: () => import("./debug_run.ts"),
  debug_trace: () => import("./debug_trace.ts"),
  perf_benchmark: () => import("./perf_benchmark.ts"),
  perf_report_list: () => import("./perf_report_list.ts"),
};
