import type { Tool } from "../tools/tool.ts";

/**
 * The hints by which a client decides whether to ask the person first. The brief form, for `tools/list`, leaves
 * out what goes without saying: that a tool is not read-only, and that a read-only one destroys nothing.
 * A hint of danger is always stated, so that it also reaches a client that does not apply the defaults.
 */
export function annotationsOf({ level, hints = {} }: Tool, form: "brief" | "full"): Record<string, boolean> {
  const readOnlyHint = hints.readOnly ?? level === "L1";
  const destructiveHint = hints.destructive ?? !readOnlyHint;
  const openWorldHint = hints.openWorld ?? level >= "L3";
  if (form === "full") return { readOnlyHint, destructiveHint, openWorldHint };
  return readOnlyHint ? { readOnlyHint, openWorldHint } : { destructiveHint, openWorldHint };
}
