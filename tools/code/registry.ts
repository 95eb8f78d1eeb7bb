import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {};
