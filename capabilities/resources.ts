import { ToolError } from "#base/errors.ts";
import { type Level, LEVEL_INFO, LEVELS } from "../policy/levels.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { loadTool } from "../tools/registry.ts";
import { annotationsOf } from "./annotations.ts";
import type { CatalogEntry } from "./catalog.ts";
import { jsonSchema } from "./schema.ts";

export const RESOURCE_ROOT = "codextools://capabilities/";
const JSON_TYPE = "application/json";
const MARKDOWN_TYPE = "text/markdown";

export interface Resource {
  uri: string;
  name: string;
  description: string;
  mimeType: string;
}

function resource(name: string, description: string, mimeType = JSON_TYPE): Resource {
  return { uri: RESOURCE_ROOT + name, name, description, mimeType };
}

export const RESOURCES: Resource[] = [
  resource("index", "Every tool in one line, by level", MARKDOWN_TYPE),
  resource("declaration", "The levels, and the rules that give each tool its level"),
  ...LEVELS.map((level) => resource(`levels/${level}`, LEVEL_INFO[level].description)),
];

export const TOOL_TEMPLATE = {
  uriTemplate: `${RESOURCE_ROOT}tools/{name}`,
  name: "tool",
  description: "One tool with all its arguments, limits and examples",
  mimeType: JSON_TYPE,
};

/** The body of a resource, named by its URI or by the part after the root, for the tools on offer. */
export async function readResource(
  uri: string,
  tools: CatalogEntry[],
): Promise<{ mimeType: string; text: string }> {
  const name = uri.replace(RESOURCE_ROOT, "");
  const json = (body: object): { mimeType: string; text: string } => ({
    mimeType: JSON_TYPE,
    text: `${JSON.stringify(body, null, 2)}\n`,
  });
  if (name === "index") return { mimeType: MARKDOWN_TYPE, text: index(tools) };
  if (name === "declaration") return json(declaration(tools));
  const level = LEVELS.find((each) => name.toLowerCase() === `levels/${each.toLowerCase()}`);
  if (level) return json(levelPage(level, tools));
  const entry = tools.find(({ listing }) => name.replaceAll("-", "_") === `tools/${listing.name}`);
  if (entry) return json(await toolPage(entry));
  const known = [
    ...RESOURCES.map((each) => each.name),
    ...tools.map(({ listing }) => `tools/${listing.name}`),
  ];
  const next = `${didYouMean(name, known)}There are index, declaration, levels/L1 to L4 and tools/{name}.`;
  throw new ToolError("not_found", `Unknown resource "${uri}".`, next);
}

function levelMeta(level: Level): object {
  return { id: level, ...LEVEL_INFO[level] };
}

function classification(level: Level, group: string): { level: Level; category: string; risk: string } {
  return { level, category: group, risk: LEVEL_INFO[level].risk };
}

function searchTags({ listing, group }: CatalogEntry): string[] {
  return [...new Set([group, ...listing.name.split("_")])];
}

function index(tools: CatalogEntry[]): string {
  const sections = LEVELS.map((level) => {
    const lines = tools.filter((tool) => tool.level === level).map(({ listing }) =>
      `- \`${listing.name}\`: ${listing.description}`
    );
    return `## ${level}: ${LEVEL_INFO[level].name}\n\n${LEVEL_INFO[level].description}\n\n${
      lines.join("\n") || "None on offer."
    }`;
  });
  const guide = `\`${TOOL_TEMPLATE.uriTemplate}\` gives a tool's every argument, its limits and examples.`;
  return `${["# CodexTools capabilities", guide, ...sections].join("\n\n")}\n`;
}

function declaration(tools: CatalogEntry[]): object {
  const kinds = Map.groupBy(tools, ({ level, group }) => `${level} ${group}`);
  return {
    server: "CodexTools",
    levels: LEVELS.map(levelMeta),
    defaultClassification: classification("L4", "unknown"),
    classificationRules: [...kinds.values()].map((entries) => ({
      match: { exact: entries.map(({ listing }) => listing.name), prefix: [] },
      ...classification(entries[0].level, entries[0].group),
    })),
  };
}

function levelPage(level: Level, tools: CatalogEntry[]): object {
  const entries = tools.filter((tool) => tool.level === level).map((entry) => ({
    tool: entry.listing.name,
    category: entry.group,
    risk: LEVEL_INFO[level].risk,
    description: entry.listing.description,
    searchTags: searchTags(entry),
  }));
  return { level, levelMeta: levelMeta(level), toolCount: entries.length, tools: entries };
}

async function toolPage(entry: CatalogEntry): Promise<object> {
  const tool = await loadTool(entry.listing.name);
  const { name, description, details, input, examples, level } = tool;
  return {
    tool: name,
    resourceUri: `${RESOURCE_ROOT}tools/${name}`,
    description,
    details,
    inputSchema: jsonSchema(input, "full"),
    examples,
    annotations: annotationsOf(tool),
    classification: { ...classification(level, entry.group), searchTags: searchTags(entry) },
    levelMeta: levelMeta(level),
  };
}
