import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {
  fs_stat: () => import("./stat.ts"),
};
