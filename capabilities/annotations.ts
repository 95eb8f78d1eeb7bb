import type { Tool } from "../tools/tool.ts";

/** The hints by which a client decides whether to ask the person first. */
export function annotationsOf({ level, hints = {} }: Tool): Record<string, boolean> {
  const readOnlyHint = hints.readOnly ?? level === "L1";
  return {
    readOnlyHint,
    destructiveHint: hints.destructive ?? !readOnlyHint,
    openWorldHint: hints.openWorld ?? level >= "L3",
  };
}
