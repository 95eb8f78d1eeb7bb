import type { Command } from "./cli/command.ts";

/** The subcommands that are not tools. Each is imported only when it is chosen. */
export const BUILTINS: Record<string, () => Promise<{ default: Command }>> = {
  mcp: () => import("./mcp/command.ts"),
  install: () => import("./install/command.ts"),
  "install-browser": () => import("./install_browser.ts"),
  doctor: () => import("./doctor/command.ts"),
  completions: () => import("./completions/command.ts"),
  capabilities: () => import("./capabilities.ts"),
  rules: () => import("./rules/command.ts"),
  host: () => import("./host/command.ts"),
  storage: () => import("./storage/command.ts"),
  audit: () => import("./audit/command.ts"),
  hook: () => import("./hook/command.ts"),
  "prompt-hook": () => import("./prompt_hook.ts"),
  "document-reader": () => import("./document_reader.ts"),
  "desktop-driver": () => import("./desktop_driver.ts"),
};

/** Those that change the user's files and handle no signal themselves, so a signal must wait for their commit. */
export const WRITING_BUILTINS: string[] = ["install", "rules"];

/** Short names for tools. */
export const ALIASES: Record<string, string> = {
  log: "fs_history",
  diff: "fs_diff",
  review: "ui_review",
  undo: "fs_undo",
  "fs-search": "fs_search_text",
  "fs-read": "fs_read_text",
  "fs-write": "fs_write_text",
  "fs-replace": "fs_replace_batch",
};

/** The short names whose output goes to a pager on a terminal. The tools' own names never wait for a key. */
export const PAGED_NAMES: string[] = ["log", "diff"];
