import type * as z from "zod";
import { type Field, fieldsOf, inspectField } from "../tools/fields.ts";

export type JsonSchema = Record<string, unknown>;

/**
 * JSON Schema in the plain subset that every MCP client takes: no `$ref`, no type arrays, `items` on every array.
 * The brief form is for `tools/list`: it leaves out rare fields and bounds, which clients drop or ignore.
 */
export function jsonSchema(schema: z.ZodType, form: "brief" | "full"): JsonSchema {
  return fieldSchema(inspectField(schema), form);
}

function fieldSchema(field: Field, form: "brief" | "full"): JsonSchema {
  const value = field.mcpDefault ?? field.statedDefault ?? field.defaultValue;
  const goesWithoutSaying = value === false || value === "" || (Array.isArray(value) && value.length === 0);
  return {
    ...typeSchema(field.schema, form),
    ...(field.description && { description: field.description }),
    ...(value !== undefined && (form === "full" || !goesWithoutSaying) && { default: value }),
  };
}

function typeSchema(schema: z.ZodType, form: "brief" | "full"): JsonSchema {
  const { type } = schema.def;
  switch (type) {
    case "string":
    case "boolean":
      return { type };
    case "number": {
      const { minValue, maxValue, isInt } = schema as z.ZodNumber;
      const isBound = (bound: number | null): boolean =>
        form === "full" && bound !== null && Math.abs(bound) < 1e15;
      return {
        type: isInt ? "integer" : "number",
        ...(isBound(minValue) && { minimum: minValue }),
        ...(isBound(maxValue) && { maximum: maxValue }),
      };
    }
    case "enum":
      return { type: "string", enum: (schema as z.ZodEnum).options };
    case "array":
      return { type, items: jsonSchema((schema as z.ZodArray<z.ZodType>).element, form) };
    case "record": {
      const values = jsonSchema((schema as z.ZodRecord).valueType as z.ZodType, form);
      return { type: "object", ...(values.type !== undefined && { additionalProperties: values }) };
    }
    case "union":
      return { anyOf: (schema as z.ZodUnion<z.ZodType[]>).options.map((option) => jsonSchema(option, form)) };
    case "object": {
      const fields = fieldsOf(schema).filter(([, field]) => form === "full" || !field.rare);
      const required = fields.filter(([, field]) => field.required).map(([name]) => name);
      const properties = Object.fromEntries(fields.map(([name, field]) => [name, fieldSchema(field, form)]));
      return { type, properties, ...(required.length > 0 && { required }) };
    }
    case "unknown":
      return {};
    default:
      throw new Error(`Tool inputs cannot use the zod type "${type}".`);
  }
}
