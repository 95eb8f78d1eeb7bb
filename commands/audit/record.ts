import type { ToolError } from "../../policy/errors.ts";
import type { Settings } from "../../policy/settings.ts";
import type { Tool } from "../../tools/tool.ts";

/** A call that has ended. `args` is absent when it was refused before validation or failed it. */
export interface FinishedCall {
  tool: Tool;
  given: unknown;
  args?: Record<string, unknown>;
  result?: object;
  error?: ToolError;
  startedAt: number;
}

export function recordCall(_call: FinishedCall, _settings: Settings): void {}
