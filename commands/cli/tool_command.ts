import type * as z from "zod";
import { type Field, fieldsOf } from "../../tools/fields.ts";
import type { Tool } from "../../tools/tool.ts";
import { ALIASES } from "../builtins.ts";
import { asFlags, dashed, shellWord } from "#base/text/flags.ts";
import type { Command, Flag, Positional, Values } from "./command.ts";
import { runTool } from "./run_tool.ts";

const INPUT_FLAG: Flag = {
  key: "input",
  name: "input",
  placeholder: "JSON|@file|-",
  description: "Arguments as one JSON object; flags and positionals win over it",
};

/** A tool as a subcommand. Everything in it is derived from the tool's definition. */
export function toolCommand(tool: Tool, isPaged = false): Command {
  const fields = new Map(fieldsOf(tool.input));
  const positionals = (tool.cli?.positionals ?? []).map((key): Positional => {
    const field = fields.get(key)!;
    const required = field.required && key !== tool.cli?.stdin;
    const standIn = tool.cli?.standIns?.[key];
    return { key, required, standIn, variadic: takesWords(field), description: describe(key, field, tool) };
  });
  return {
    summary: tool.description,
    details: [tool.details, `Level ${tool.level}. MCP name: ${tool.name}.`].filter(Boolean).join("\n\n"),
    positionals,
    flags: [...[...fields].map(([key, field]) => flagFor(key, field, tool)), INPUT_FLAG],
    shorthands: Object.entries(tool.cli?.short ?? {}).flatMap(([letter, meaning]) =>
      typeof meaning === "string" ? [] : {
        letter,
        description: asFlags(meaning) ? `Short for ${asFlags(meaning)}` : "Accepted, and changes nothing",
        values: meaning as Values,
      }
    ),
    get examples() {
      return tool.examples.map((example) => commandLine(tool, example));
    },
    run: (values, origin) => runTool(tool, values, origin, isPaged),
  };
}

/** The arguments as one would type them. */
export function commandLine(tool: Tool, args: Record<string, unknown>): string {
  const fields = new Map(fieldsOf(tool.input));
  const flags = { ...args };
  const words: string[] = [];
  let trailing: string[] = [];
  for (const key of tool.cli?.positionals ?? []) {
    if (flags[key] === undefined) break;
    const given = (takesWords(fields.get(key)!) ? [flags[key]].flat() : [flags[key]]).map(shellWord);
    if (fields.get(key)!.command) trailing = ["--", ...given];
    else if (given.some((word) => /^'?-(?!\d)/.test(word))) break;
    else words.push(...given);
    delete flags[key];
  }
  const name = Object.keys(ALIASES).find((alias) => ALIASES[alias] === tool.name) ?? dashed(tool.name);
  return ["codextools", name, ...words, asFlags(flags), ...trailing].filter(Boolean).join(" ");
}

function takesWords(field: Field): boolean {
  return field.schema.def.type === "array" || field.command === true;
}

function flagFor(key: string, field: Field, tool: Tool): Flag {
  const { type } = field.schema.def;
  const letter = Object.entries(tool.cli?.short ?? {}).find(([, meaning]) => meaning === key)?.[0];
  const common = { key, name: dashed(key), letter, description: describe(key, field, tool) };
  if (type === "boolean") return { ...common, negatable: true };
  const placeholders: Record<string, string> = {
    string: "TEXT",
    number: "N",
    object: "JSON",
    record: "NAME=VALUE",
  };
  return {
    ...common,
    placeholder: field.access ? "PATH" : placeholders[type] ?? "VALUE",
    repeatable: type === "array" || type === "record",
    choices: type === "enum" ? (field.schema as z.ZodEnum).options.map(String) : undefined,
  };
}

function describe(
  key: string,
  { description, statedDefault, defaultValue = statedDefault, mcpDefault, required, schema }: Field,
  tool: Tool,
): string {
  const hasDefault = defaultValue !== undefined && defaultValue !== false && typeof defaultValue !== "object";
  const remarks = [
    key === tool.cli?.stdin ? "read from stdin if not given" : required && "required",
    key === tool.cli?.stdinOnRequest && "- reads it from stdin",
    hasDefault &&
    (defaultValue === true
      ? `on; --no-${dashed(key)} turns it off`
      : `default: ${JSON.stringify(defaultValue)}`),
    mcpDefault !== undefined && `no limit here; ${mcpDefault} over MCP`,
    schema.def.type === "array" && "repeatable, or a JSON list",
  ].filter(Boolean);
  return [description, remarks.length > 0 && `(${remarks.join("; ")})`].filter(Boolean).join(" ");
}
