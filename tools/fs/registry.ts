import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {
  fs_read_text: () => import("./read_text.ts"),
  fs_read_texts: () => import("./read_texts.ts"),
  fs_search_text: () => import("./search_text.ts"),
  fs_list: () => import("./list.ts"),
  fs_list_files: () => import("./list_files.ts"),
  fs_stat: () => import("./stat.ts"),
  fs_write_text: () => import("./write_text.ts"),
  fs_replace_text: () => import("./replace_text.ts"),
  fs_replace_regex: () => import("./replace_regex.ts"),
  fs_patch_lines: () => import("./patch_lines.ts"),
  fs_replace_batch: () => import("./replace_batch.ts"),
  fs_apply_patch: () => import("./apply_patch.ts"),
  fs_create: () => import("./create.ts"),
  fs_delete: () => import("./delete.ts"),
  fs_move: () => import("./move.ts"),
  fs_move_file: () => import("./move_file.ts"),
  fs_copy_file: () => import("./copy_file.ts"),
  fs_history: () => import("./history.ts"),
  fs_checkpoint: () => import("./checkpoint.ts"),
  fs_undo: () => import("./undo.ts"),
};
