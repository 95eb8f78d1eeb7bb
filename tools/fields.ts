import * as z from "zod";
import type { Access } from "../policy/paths.ts";

/** What the pipeline, the CLI and the tool list need to know of a field beyond its type. */
export interface Marks {
  description?: string;
  /** A path. The tool receives it absolute and checked for this access. */
  access?: Access | ((args: Record<string, unknown>) => Access);
  /** A command. The tool receives it as a vetted argument vector. */
  command?: boolean;
  /** Accepted and documented, but left out of `tools/list`. */
  rare?: boolean;
  /** The value over MCP when none is given. The CLI has no default for it. */
  mcpDefault?: number;
}

const marksBySchema = new WeakMap<z.ZodType, Marks>();

function mark<Schema extends z.ZodType>(schema: Schema, marks: Marks): Schema {
  const copy = schema.clone();
  marksBySchema.set(copy, { ...marksBySchema.get(schema), ...described(schema), ...marks });
  return copy;
}

/** A path field. Only wrap it (`optional`, `default`, `z.array`): other zod methods would drop the mark. */
export function pathField(access: NonNullable<Marks["access"]>, description?: string): z.ZodString {
  return mark(z.string(), { access, description });
}

/** A command as one string or as words. `run` always receives words. */
export function commandField(description?: string): z.ZodType<string[], string | string[]> {
  const either = z.union([z.string(), z.array(z.string()).min(1)]);
  return mark(either, { command: true, description }) as z.ZodType<string[], string | string[]>;
}

/** Keeps a field out of `tools/list`. Apply it last. */
export function rare<Schema extends z.ZodType>(schema: Schema): Schema {
  return mark(schema, { rare: true });
}

/** A limit that protects a model's context. It is undefined on the CLI unless asked for. */
export function capField(
  mcpDefault: number,
  least: number,
  description?: string,
): z.ZodOptional<z.ZodNumber> {
  return mark(z.number().int().min(least), { mcpDefault, description }).optional();
}

function described(schema: z.ZodType): Marks {
  return schema.description === undefined ? {} : { description: schema.description };
}

/** A field seen through its `optional` and `default` wrappers. */
export interface Field extends Marks {
  schema: z.ZodType;
  required: boolean;
  defaultValue?: unknown;
}

const fieldsBySchema = new WeakMap<z.ZodType, Field>();

export function inspectField(outer: z.ZodType): Field {
  let field = fieldsBySchema.get(outer);
  if (field) return field;
  const own = { ...marksBySchema.get(outer), ...described(outer) };
  if (own.description === undefined) delete own.description;
  const def = outer.def as { type: string; innerType?: z.ZodType; defaultValue?: unknown };
  field = def.innerType
    ? { ...inspectField(def.innerType), ...own, required: false }
    : { ...own, schema: outer, required: def.type !== "unknown" };
  if (def.type === "default") field.defaultValue = def.defaultValue;
  fieldsBySchema.set(outer, field);
  return field;
}

/** An object schema's fields by name. */
export function fieldsOf(object: z.ZodType): [string, Field][] {
  return Object.entries((object as z.ZodObject).shape).map(([name, schema]) => [name, inspectField(schema)]);
}
