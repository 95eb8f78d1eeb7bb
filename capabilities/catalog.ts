// The bundler replaces this module with its result, so that listing the tools loads none of them.
import type { Level } from "../policy/levels.ts";
import { loadTool, TOOL_GROUPS } from "../tools/registry.ts";
import type { Tool } from "../tools/tool.ts";
import { type JsonSchema, jsonSchema } from "./schema.ts";

export interface CatalogEntry {
  group: string;
  level: Level;
  /** The tool as `tools/list` gives it. */
  listing: {
    name: string;
    description: string;
    inputSchema: JsonSchema;
    annotations: Record<string, boolean>;
  };
}

export async function loadCatalog(
  wanted: (name: string, group: string) => boolean = () => true,
): Promise<CatalogEntry[]> {
  const names = [...TOOL_GROUPS].filter(([name, group]) => wanted(name, group));
  return await Promise.all(names.map(async ([name, group]) => entryFor(await loadTool(name), group)));
}

function entryFor({ name, level, description, input, hints = {} }: Tool, group: string): CatalogEntry {
  const readOnlyHint = hints.readOnly ?? level === "L1";
  const annotations = {
    readOnlyHint,
    destructiveHint: hints.destructive ?? !readOnlyHint,
    openWorldHint: hints.openWorld ?? level >= "L3",
  };
  return {
    group,
    level,
    listing: { name, description, inputSchema: jsonSchema(input, "brief"), annotations },
  };
}
