import type * as z from "zod";
import { ToolError } from "../../policy/_base/errors.ts";
import { isSelected } from "../../policy/levels.ts";
import type { Settings } from "../../policy/settings.ts";
import { type Field, inspectField } from "../../tools/fields.ts";
import { TOOL_GROUPS } from "../../tools/registry.ts";
import type { Context, Tool } from "../../tools/tool.ts";

type Holder = Record<string, unknown>;

/** A value of a marked field, and where it is kept. */
export interface MarkedValue {
  field: Field;
  holder: Holder;
  key: string;
}

/** Refuses a tool that the settings leave out. */
export function requireOffered(tool: Tool, settings: Settings): void {
  const refuse = (reason: string): never => {
    throw new ToolError(
      "refused",
      `${tool.name} is blocked by policy: ${reason}.`,
      "Only the user can change that.",
    );
  };
  if (tool.level > settings.maxLevel) refuse(`it is ${tool.level}, and --max-level is ${settings.maxLevel}`);
  if (!isSelected(tool.name, TOOL_GROUPS.get(tool.name)!, settings.toolLists)) {
    refuse("--tools leaves it out");
  }
}

/** Every path and command among the arguments, however deep. */
export function markedValues(tool: Tool, args: Holder): MarkedValue[] {
  const found: MarkedValue[] = [];
  const visit = (outer: z.ZodType, holder: Holder, key: string): void => {
    const field = inspectField(outer);
    const value = holder[key] as Holder;
    if (value === undefined || value === null) return;
    if (field.access || field.command) return void found.push({ field, holder, key });
    const { type, shape, element, options } = field.schema.def as Partial<z.core.$ZodObjectDef> & {
      element?: z.ZodType;
      options?: z.ZodType[];
    };
    if (typeof value !== "object") return;
    if (type === "object") { for (const name in shape) visit(shape[name] as z.ZodType, value, name); }
    else if (element && Array.isArray(value)) { for (const index in value) visit(element, value, index); }
    else for (const option of options ?? []) visit(option, holder, key);
  };
  visit(tool.input, { args }, "args");
  return found;
}

/** Checks every marked field before anything runs, and puts the checked value in its place. */
export async function guard(tool: Tool, args: Holder, ctx: Context): Promise<void> {
  for (const { field: { access }, holder, key } of markedValues(tool, args)) {
    if (access) {
      holder[key] = ctx.paths.resolve(
        holder[key] as string,
        typeof access === "function" ? access(args) : access,
      );
    } else {
      const { vetCommand } = await import("../../policy/commands.ts");
      holder[key] = vetCommand(
        { tool: tool.name, command: holder[key] as string, holder, args },
        ctx.settings,
      );
    }
  }
}
