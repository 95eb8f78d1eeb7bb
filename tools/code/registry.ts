import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {
  code_outline: () => import("./outline.ts"),
  code_read: () => import("./read.ts"),
  code_edit: () => import("./edit.ts"),
  code_search: () => import("./search.ts"),
  code_rewrite: () => import("./rewrite.ts"),
  code_references: () => import("./references.ts"),
  code_rename: () => import("./rename.ts"),
  code_diagnostics: () => import("./diagnostics.ts"),
};
