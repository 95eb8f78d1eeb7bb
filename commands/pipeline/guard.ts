import type * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { once } from "#base/async/once.ts";
import { isSelected } from "../../policy/levels.ts";
import type { Settings } from "../../policy/settings.ts";
import { definitionOf, type Field, inspectField, type Role } from "../../tools/fields.ts";
import { TOOL_GROUPS } from "../../tools/registry.ts";
import type { Context, Tool } from "../../tools/tool.ts";

type Holder = Record<string, unknown>;

/** A value of a marked field, and where it is kept. */
export interface MarkedValue {
  field: Field;
  holder: Holder;
  key: string;
  /** The object that holds it, as `commands[2]`; empty for the arguments themselves. */
  place: string;
}

const commandPolicy = once(() => import("../../policy/commands.ts"));
const accidentGuard = once(() => import("../../tools/_engines/guard/mod.ts"));

function refusal({ name }: Tool, reason: string): ToolError {
  return new ToolError(
    "refused",
    `${name} is blocked by policy: ${reason}.`,
    "Only the user can change that.",
  );
}

export function requireLevel(tool: Tool, { maxLevel }: Settings, when = ""): void {
  if (tool.level > maxLevel) {
    throw refusal(tool, `it is ${tool.level}${when}, and --max-level is ${maxLevel}`);
  }
}

/** Refuses a tool that the settings leave out. */
export function requireOffered(tool: Tool, settings: Settings): void {
  requireLevel(tool, settings);
  if (!isSelected(tool.name, TOOL_GROUPS.get(tool.name)!, settings.toolLists)) {
    throw refusal(tool, "--tools leaves it out");
  }
}

/** Every path, command and value with a role among the arguments, however deep. */
export function markedValues(tool: Tool, args: Holder): MarkedValue[] {
  const found: MarkedValue[] = [];
  const visit = (outer: z.ZodType, holder: Holder, key: string, place: string): void => {
    const field = inspectField(outer);
    const value = holder[key] as Holder;
    if (value === undefined || value === null) return;
    if (field.access || field.command || field.role) found.push({ field, holder, key, place });
    if (field.command || typeof value !== "object") return;
    const { shape, element, valueType, options = [] } = definitionOf(field.schema);
    const inner = Array.isArray(holder) ? `${place}[${key}]` : place ? `${place}.${key}` : key;
    const item = Array.isArray(value) ? element : valueType;
    for (const name in shape) visit(shape[name], value, name, inner);
    for (const name in item ? value : {}) visit(item!, value, name, inner);
    for (const option of options) visit(option, holder, key, place);
  };
  visit(tool.input, { "": args }, "", "");
  return found;
}

export function valuesWithRole(marked: MarkedValue[], role: Role): unknown[] {
  return marked.filter(({ field }) => field.role === role).map(({ holder, key }) => holder[key]);
}

/** Checks every path and command before anything runs, and puts the checked value in its place. */
export async function guard(tool: Tool, args: Holder, ctx: Context): Promise<void> {
  const marked = markedValues(tool, args);
  const beside = (holder: Holder, role: Role): unknown[] =>
    valuesWithRole(marked.filter((each) => each.holder === holder), role);
  for (const { field: { access, command }, holder, key, place } of marked) {
    const given = holder[key] as string;
    if (access) holder[key] = ctx.paths.resolve(given, typeof access === "function" ? access(args) : access);
    if (!command) continue;
    const [reason] = valuesWithRole(marked, "reason") as string[];
    const shell = beside(holder, "shell").includes(true);
    const { vetCommand } = await commandPolicy();
    holder[key] = vetCommand({ tool: tool.name, command: given, reason, shell, place }, ctx.settings);
  }
  // The person is asked only once nothing else can refuse the call.
  const isAgent = ctx.settings.entrance === "mcp";
  const isDryRun = valuesWithRole(marked, "dryRun").includes(true);
  if (isAgent && !isDryRun && valuesWithRole(marked, "permanent").includes(true)) {
    const written = marked.filter(({ field }) => field.access && field.access !== "read");
    await (await accidentGuard()).guardPermanent(
      written.map(({ holder, key }) => holder[key] as string),
      ctx,
    );
  }
  const isUnrecorded = isAgent && ctx.settings.recordCommands &&
    valuesWithRole(marked, "record").includes(false);
  for (const { holder, key } of marked.filter(({ field }) => field.command)) {
    const [cwd = ctx.paths.base] = beside(holder, "folder") as string[];
    const env = Object.assign({}, ctx.env, ...beside(holder, "secrets"));
    await (await accidentGuard()).guardCommand(
      { command: holder[key] as string[], cwd, env },
      ctx,
      isUnrecorded,
    );
  }
}
