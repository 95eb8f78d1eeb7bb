// The bundler replaces this module with its result, so that listing the tools loads none of them.
import type { Level } from "../policy/levels.ts";
import { loadTool, TOOL_GROUPS } from "../tools/registry.ts";
import type { Tool } from "../tools/tool.ts";
import { annotationsOf } from "./annotations.ts";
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
    _meta?: Record<string, unknown>;
  };
}

export async function loadCatalog(
  wanted: (name: string, group: string) => boolean = () => true,
): Promise<CatalogEntry[]> {
  const names = [...TOOL_GROUPS].filter(([name, group]) => wanted(name, group));
  return await Promise.all(names.map(async ([name, group]) => entryFor(await loadTool(name), group)));
}

function entryFor(tool: Tool, group: string): CatalogEntry {
  const { name, level, description, input, everyday } = tool;
  const listing = {
    name,
    description,
    inputSchema: jsonSchema(input, "brief"),
    annotations: annotationsOf(tool),
    // Claude Code hides every other tool behind a search.
    ...everyday && { _meta: { "anthropic/alwaysLoad": true } },
  };
  return { group, level, listing };
}
