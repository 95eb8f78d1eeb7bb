import { isSelected, type Level, selects } from "../policy/levels.ts";
import { ToolError } from "#base/errors.ts";
import type { Settings } from "../policy/settings.ts";
import { TOOL_GROUPS } from "../tools/registry.ts";
import { type CatalogEntry, loadCatalog } from "./catalog.ts";

/** The tools that these settings offer. */
export async function offeredTools(
  settings: { maxLevel: Level; toolLists: string[][] },
): Promise<CatalogEntry[]> {
  const selected = await loadCatalog((name, group) => isSelected(name, group, settings.toolLists));
  return selected.filter((entry) => entry.level <= settings.maxLevel);
}

/** A mistyped `--tools` would otherwise hide tools without a word. */
export function checkToolLists({ toolLists }: Settings): void {
  const unknown = toolLists.flat().find((item) =>
    ![...TOOL_GROUPS].some(([name, group]) => selects(item, name, group))
  );
  if (unknown === undefined) return;
  const next = `Name tools, or these groups: ${[...new Set(TOOL_GROUPS.values())].join(", ")}.`;
  throw new ToolError("invalid_settings", `--tools has "${unknown}", which names no tool.`, next);
}
