import type { ToolTable } from "../tool.ts";

export const tools: ToolTable = {
  browser_handoff_start: () => import("./handoff_start.ts"),
  browser_read_active: () => import("./read_active.ts"),
  computer_use_session_start: () => import("./session_start.ts"),
  computer_use_session_stop: () => import("./session_stop.ts"),
  computer_use_request_consent: () => import("./request_consent.ts"),
  computer_use_revoke_consent: () => import("./revoke_consent.ts"),
  computer_use_execute: () => import("./execute.ts"),
  computer_use_screenshot: () => import("./screenshot.ts"),
  computer_use_ocr: () => import("./read_text.ts"),
  computer_use_find_text: () => import("./find_text.ts"),
  computer_use_manual_prompt: () => import("./manual_prompt.ts"),
};
