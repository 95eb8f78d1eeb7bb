import type { CatalogEntry } from "../capabilities/catalog.ts";
import { type JsonSchema, jsonSchema } from "../capabilities/schema.ts";
import { GROUP_HEADINGS } from "../commands/cli/overview.ts";
import { commandLine } from "../commands/cli/tool_command.ts";
import { loadTool } from "../tools/registry.ts";

const INTRODUCTION = `# Tool reference

Generated from the tool definitions by \`npm run generate\`. On the command line a name has dashes for underscores, and an argument is a flag: \`max_matches\` is \`--max-matches\`. Defaults are those over MCP; the [command line](cli.md) has no default limits on output. [Settings](settings.md#levels) explains the levels.`;

/** The text of docs/tools.md. */
export async function toolReference(catalog: CatalogEntry[]): Promise<string> {
  const contents: string[] = [];
  const parts: string[] = [];
  for (const [group, entries] of Map.groupBy(catalog, (entry) => entry.group)) {
    const names = entries.map(({ listing }) => listing.name);
    contents.push(`- **${GROUP_HEADINGS[group]}:** ${names.map((name) => `[${name}](#${name})`).join(", ")}`);
    parts.push(`## ${GROUP_HEADINGS[group]}`, ...await Promise.all(names.map(section)));
  }
  return `${[INTRODUCTION, contents.join("\n"), ...parts].join("\n\n")}\n`;
}

async function section(name: string): Promise<string> {
  const tool = await loadTool(name);
  const rows = argumentRows(jsonSchema(tool.input, "full"), "", new Map());
  return [
    `### ${name}`,
    asText([`${tool.level}.`, tool.description, tool.details].filter(Boolean).join(" ")),
    rows.length > 0 && ["| Argument | Type | Default | Notes |", "|---|---|---|---|", ...rows].join("\n"),
    ["```sh", ...tool.examples.map((example) => commandLine(tool, example)), "```"].join("\n"),
  ].filter(Boolean).join("\n\n");
}

/** `described` has the place of each nested object so far, so that one used twice is spelled out once. */
function argumentRows(object: JsonSchema, prefix: string, described: Map<string, string>): string[] {
  return Object.entries(object.properties as Record<string, JsonSchema>).flatMap(([key, schema]) => {
    const inner = (schema.items ?? schema) as JsonSchema;
    const place = prefix + key + (schema.items ? "[]" : "");
    const shape = JSON.stringify(inner.properties);
    const twin = described.get(shape);
    const isRequired = (object.required as string[] | undefined)?.includes(key);
    const cells = [
      `\`${prefix}${key}\``,
      typeName(schema),
      isRequired ? "required" : "default" in schema ? `\`${JSON.stringify(schema.default)}\`` : "",
      [asText(String(schema.description ?? "")), twin && `As \`${twin}\``].filter(Boolean).join(". "),
    ];
    const row = `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
    if (!shape || twin) return row;
    described.set(shape, place);
    return [row, ...argumentRows(inner, `${place}.`, described)];
  });
}

function typeName({ type, anyOf, items, minimum, maximum, enum: choices }: JsonSchema): string {
  if (anyOf) return (anyOf as JsonSchema[]).map(typeName).join(" or ");
  if (choices) return (choices as string[]).map((choice) => `\`${choice}\``).join(", ");
  if (items) return `list of ${typeName(items as JsonSchema)}`;
  const bounds = [minimum !== undefined && `from ${minimum}`, maximum !== undefined && `to ${maximum}`];
  return [type ?? "any", ...bounds].filter(Boolean).join(" ");
}

/** Descriptions are plain text, apart from their code spans. */
function asText(description: string): string {
  return description.replace(/`[^`]*`|[*<\\]/g, (found) => found.length > 1 ? found : `\\${found}`);
}
