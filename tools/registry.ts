import { ToolError } from "#base/errors.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { tools as browser } from "./browser/registry.ts";
import { tools as code } from "./code/registry.ts";
import { tools as computer } from "./computer/registry.ts";
import { tools as fs } from "./fs/registry.ts";
import { tools as image } from "./image/registry.ts";
import { tools as proc } from "./proc/registry.ts";
import type { Tool, ToolTable } from "./tool.ts";
import { tools as ui } from "./ui/registry.ts";

const GROUPS: Record<string, ToolTable> = { fs, code, proc, image, ui, browser, computer };

/** Each tool's group, by the tool's name, in listing order. */
export const TOOL_GROUPS: ReadonlyMap<string, string> = new Map(
  Object.entries(GROUPS).flatMap(([group, table]) =>
    Object.keys(table).map((name) => [name, group] as const)
  ),
);

/** Calls that arrive together share one import; see `once`. */
const loaded = new Map<string, Promise<Tool>>();

export async function loadTool(name: string): Promise<Tool> {
  const group = TOOL_GROUPS.get(name);
  if (!group) {
    const next = `${
      didYouMean(name, [...TOOL_GROUPS.keys()])
    }codextools://capabilities/index lists the tools.`;
    throw new ToolError("invalid_arguments", `unknown tool: ${name}`, next);
  }
  if (!loaded.has(name)) loaded.set(name, GROUPS[group][name]().then((module) => module.default));
  return await loaded.get(name)!;
}
