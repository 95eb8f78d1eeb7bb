import * as z from "zod";
import type { Access } from "../policy/paths.ts";

/**
 * - `reason`: why a command must run. A blank one is refused, and the log keeps it.
 * - `shell`: whether the command beside it is meant for a shell.
 * - `folder`: where the command beside it runs.
 * - `secrets`: a table whose values the log must never hold.
 * - `url`: the log keeps it without its credentials and query.
 * - `id`: names a session, process or change. Without one, the log takes the result's key of the same name.
 * - `permanent`, `record`: true, and false, have the call leave no record for undo.
 * - `dryRun`: true has the call change nothing.
 * - `content`: goes into a file, so an object or a list stands for its JSON.
 */
export type Role =
  | "reason"
  | "shell"
  | "folder"
  | "secrets"
  | "url"
  | "id"
  | "permanent"
  | "record"
  | "dryRun"
  | "content";

/** What the pipeline, the CLI and the tool list need to know of a field beyond its type. */
export interface Marks {
  description?: string;
  /** A path. The tool receives it absolute and checked for this access. */
  access?: Access | ((args: Record<string, unknown>) => Access);
  /** A command. The tool receives it as a vetted argument vector. */
  command?: boolean;
  /** What the value is to the pipeline, the command policy and the audit log, which know no argument by its name. */
  role?: Role;
  /** Accepted and documented, but left out of `tools/list`. */
  rare?: boolean;
  /** The value over MCP when none is given. The CLI has no default for it. */
  mcpDefault?: number;
  /** A default that is stated but not filled in, so that the tool can tell whether a value was given. */
  statedDefault?: number;
}

/** The parts of zod's definitions that hold other schemas, and our marks. */
interface Definition {
  type: string;
  marks?: Marks;
  innerType?: z.ZodType;
  defaultValue?: unknown;
  shape?: Record<string, z.ZodType>;
  element?: z.ZodType;
  valueType?: z.ZodType;
  options?: z.ZodType[];
}

export function definitionOf(schema: z.ZodType): Definition {
  return schema.def as Definition;
}

/** Marks live in the schema's definition, which zod copies in `min`, `refine` and every method like them. */
function mark<Schema extends z.ZodType>(schema: Schema, marks: Marks): Schema {
  const definition = Object.defineProperties({}, Object.getOwnPropertyDescriptors(schema.def)) as Definition;
  definition.marks = { ...definition.marks, ...described(schema), ...marks };
  return schema.clone(definition as Schema["def"]);
}

const PLAIN_TYPES = ["string", "number", "boolean", "enum", "unknown"];

/** Throws for a schema in which the pipeline could pass a path or a command by, unchecked. */
export function requireReachableMarks(outer: z.ZodType, place: string): void {
  const { schema, command } = inspectField(outer);
  const { type, shape, element, valueType, options } = definitionOf(schema);
  if (command || PLAIN_TYPES.includes(type)) return;
  const inner = shape ? Object.values(shape) : options ?? [element ?? valueType];
  const unclear = options?.map(inspectField).some((option) => option.access || option.command);
  if (unclear || inner.includes(undefined)) {
    throw new Error(`${place} uses the zod type "${type}", in which a path or command could go unchecked.`);
  }
  for (const each of inner) requireReachableMarks(each!, place);
}

export function withRole<Schema extends z.ZodType>(role: Role, schema: Schema): Schema {
  return mark(schema, { role });
}

/** A path field. The tool receives it absolute and checked. */
export function pathField(access: NonNullable<Marks["access"]>, description?: string): z.ZodString {
  return mark(z.string(), { access, description });
}

/** A command as one string or as words. `run` always receives words. */
export function commandField(description?: string): z.ZodType<string[], string | string[]> {
  const either = z.union([z.string(), z.array(z.string()).min(1)]);
  return mark(either, { command: true, description }) as z.ZodType<string[], string | string[]>;
}

/** Keeps a field out of `tools/list`. */
export function rare<Schema extends z.ZodType>(schema: Schema): Schema {
  return mark(schema, { rare: true });
}

export function withStatedDefault<Schema extends z.ZodType>(
  schema: Schema,
  statedDefault: number,
): z.ZodOptional<Schema> {
  return mark(schema, { statedDefault }).optional();
}

/** A limit that protects a model's context. It is undefined on the CLI unless asked for. */
export function capField(
  mcpDefault: number,
  least: number,
  description?: string,
): z.ZodOptional<z.ZodNumber> {
  return mark(z.number().int().min(least), { mcpDefault, description }).optional();
}

export const dryRunField: z.ZodDefault<z.ZodBoolean> = withRole(
  "dryRun",
  z.boolean().default(false).describe("Only show the diff"),
);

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
  const def = definitionOf(outer);
  const own = { ...def.marks, ...described(outer) };
  if (own.description === undefined) delete own.description;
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
