import type * as z from "zod";
import { ToolError } from "#base/errors.ts";
import type { Entrance } from "../../policy/settings.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { isTable } from "#base/values/table.ts";
import { inspectField } from "../../tools/fields.ts";
import { asJsonFile, parseWithSpellings, SpelledNumber, withPlainNumbers } from "./json_numbers.ts";

const TRUTH = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }));
const NUMBER = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i;

/**
 * Reads a value as its sender meant it: "5" for 5, null for absent, JSON in a string, an enum in any case.
 * What cannot be read is passed on as it is, for validation to report. An unknown key throws.
 */
export function coerce(outer: z.ZodType, value: unknown, entrance: Entrance, at = ""): unknown {
  const { schema, role } = inspectField(outer);
  if (value instanceof SpelledNumber && schema.def.type !== "array") {
    return schema.def.type === "string" ? value.spelling : coerce(outer, value.value, entrance, at);
  }
  switch (schema.def.type) {
    case "string":
      if (role === "content" && typeof value === "object" && value !== null) return asJsonFile(value);
      return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
    case "number":
      return typeof value === "string" && NUMBER.test(value) ? Number(value) : value;
    case "boolean":
      return typeof value === "object" ? value : TRUTH.get(String(value).trim().toLowerCase()) ?? value;
    case "enum": {
      const wanted = String(value).toLowerCase();
      return (schema as z.ZodEnum).options.find((option) => String(option).toLowerCase() === wanted) ?? value;
    }
    case "array": {
      const element = (schema as z.ZodArray<z.ZodType>).element;
      return asList(value, element).map((item, index) => coerce(element, item, entrance, `${at}[${index}]`));
    }
    case "record": {
      const table = asTable(value);
      if (!isTable(table)) return value;
      const item = (schema as z.ZodRecord).valueType as z.ZodType;
      const present = Object.entries(table).filter(([, each]) =>
        each !== null || item.def.type === "unknown"
      );
      return Object.fromEntries(
        present.map(([key, each]) => [key, coerce(item, each, entrance, `${at}.${key}`)]),
      );
    }
    case "object": {
      const table = fromJson(value);
      return isTable(table) ? coerceObject(schema as z.ZodObject, table, entrance, at) : value;
    }
    case "union":
      return coerceUnion(schema as z.ZodUnion<z.ZodType[]>, value, entrance, at);
    default:
      return withPlainNumbers(value);
  }
}

function coerceObject(
  schema: z.ZodObject,
  given: Record<string, unknown>,
  entrance: Entrance,
  at: string,
): object {
  const { shape } = schema;
  const isOpen = schema.def.catchall !== undefined && (schema.def.catchall as z.ZodType).def.type !== "never";
  const result: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(given)) {
    if (value === null || value === undefined) continue;
    const place = at ? `${at}.${key}` : key;
    if (Object.hasOwn(shape, key)) result[key] = coerce(shape[key], value, entrance, place);
    else if (isOpen) result[key] = withPlainNumbers(value);
    else {
      const known = Object.keys(shape);
      const next = `${didYouMean(key, known)}Known: ${known.join(", ") || "none"}.`;
      throw new ToolError("invalid_arguments", `Unknown argument "${place}".`, next);
    }
  }
  if (entrance === "mcp") {
    for (const key in shape) {
      const { mcpDefault } = inspectField(shape[key]);
      if (mcpDefault !== undefined) result[key] ??= mcpDefault;
    }
  }
  return result;
}

function coerceUnion(
  schema: z.ZodUnion<z.ZodType[]>,
  value: unknown,
  entrance: Entrance,
  at: string,
): unknown {
  const optionFor = (candidate: unknown): z.ZodType | undefined => {
    const kinds = Array.isArray(candidate)
      ? ["array"]
      : isTable(candidate)
      ? ["object", "record"]
      : [typeof candidate];
    return schema.options.find((option) => kinds.includes(option.def.type));
  };
  const parsed = fromJson(value);
  const meant = optionFor(parsed) ? parsed : value;
  return coerce(optionFor(meant) ?? schema.options[0], meant, entrance, at);
}

function fromJson(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return parseWithSpellings(value) ?? JSON.parse(value);
  } catch {
    return value;
  }
}

function asList(value: unknown, element: z.ZodType): unknown[] {
  if (Array.isArray(value)) return value;
  const parsed = fromJson(value);
  const kind = inspectField(element).schema.def.type;
  // "[0]" is likelier a glob or a regex than a list of one number.
  if (Array.isArray(parsed) && (kind !== "string" || parsed.every((item) => typeof item === "string"))) {
    return parsed;
  }
  return kind === "number" && typeof value === "string" ? value.split(",") : [value];
}

/** Also takes `NAME=value` words, which is how a shell user writes a table. */
function asTable(value: unknown): unknown {
  const parsed = fromJson(value);
  const words = [parsed].flat();
  if (!words.every((word) => typeof word === "string" && word.indexOf("=") > 0)) return parsed;
  return Object.fromEntries((words as string[]).map((word) => word.split(/=(.*)/s, 2)));
}
