// The top of `--help`, which fits one screen, and the pages behind it.
import { loadCatalog } from "../../capabilities/catalog.ts";
import { TOOL_GROUPS } from "../../tools/registry.ts";
import { ALIASES } from "../builtins.ts";
import { dashed } from "#base/text/flags.ts";
import { SETTING_FLAGS } from "./command.ts";
import { visibleBuiltins } from "./find_command.ts";
import { wrapText } from "./parser.ts";

const WIDTH = 80;

export const GROUP_HEADINGS: Record<string, string> = {
  fs: "Files",
  code: "Code",
  proc: "Commands and processes",
  image: "Pictures",
  ui: "Dialogs, charts and sound",
  browser: "Browser",
  computer: "Desktop",
};

type Row = [name: string, text: string];

const HISTORY: Row[] = [
  ["log", "List the changes, turn by turn"],
  ["diff", "Show a change, a turn, or all since a time"],
  ["review", "Look through the changes in a window, and reject parts"],
  ["undo", "Take back a change or a turn, or return to a checkpoint"],
];

const EVERYDAY: Row[] = [
  ["fs-search", "Search the contents of files"],
  ["fs-read", "Read a text file as numbered lines"],
  ["fs-replace", "Replace text across a folder, all or nothing"],
  ["fs-checkpoint", "Mark a state to compare with or return to"],
  ["proc-run", "Run a command so that it can be undone"],
];

const COMMAND_HELP = '"codextools COMMAND --help" shows a command\'s arguments and examples.';

/** Two columns, of which the second is wrapped at its spaces. */
function table(
  heading: string,
  rows: Row[],
  nameWidth = Math.max(...rows.map(([name]) => name.length)),
): string {
  const indent = " ".repeat(nameWidth + 4);
  const lines = rows.map(([name, text]) =>
    `  ${name.padEnd(nameWidth)}  ${wrapText(text, WIDTH - indent.length).replaceAll("\n", `\n${indent}`)}`
  );
  return [`${heading}:`, ...lines].join("\n");
}

function firstSentence(text: string): string {
  return text.split(/\.(?:\s|$)/)[0];
}

/** The text of `codextools --help`. */
export async function overview(): Promise<string> {
  const builtins = (await visibleBuiltins()).map((
    [name, { summary }],
  ): Row => [name, firstSentence(summary)]);
  const toolsOf = Map.groupBy(TOOL_GROUPS.values(), (group) => group);
  const pages = [...toolsOf].map(([group, { length }]): Row => [
    `help ${group}`,
    `${GROUP_HEADINGS[group]}: ${length} commands`,
  ]);
  const sections: [string, Row[]][] = [
    ["See what was done, and take it back", HISTORY],
    ["Everyday tools", EVERYDAY],
    ["Set up and look after", builtins],
    ["Every tool, by group", [...pages, ["help settings", "The flags that every command takes"]]],
  ];
  const nameWidth = Math.max(...sections.flatMap(([, rows]) => rows.map(([name]) => name.length)));
  return [
    "Usage: codextools <command> [arguments]\nSafe local tools for coding agents, and a way to see and undo what they did.",
    ...sections.map(([heading, rows]) => table(heading, rows, nameWidth)),
    [
      "Examples:",
      "  codextools install codex",
      "  codextools undo --turn",
      "  codextools fs-replace oldName newName src --whole-word --dry-run",
    ].join("\n"),
    `Exit codes: 0 done, 1 failed or no match, 2 usage, 3 refused by policy.\n${COMMAND_HELP}`,
  ].join("\n\n");
}

/** The text of `codextools help TOPIC`, for a group of tools or for `settings`. */
export async function topicPage(topic: string): Promise<string> {
  if (topic === "settings") {
    const rows = SETTING_FLAGS.map(({ name, placeholder = "", description }): Row => [
      `--${name} ${placeholder}`,
      description,
    ]);
    return table("The flags that every command takes", rows);
  }
  const tools = await loadCatalog((_, group) => group === topic);
  const shortNames = Object.entries(ALIASES).filter(([, name]) => TOOL_GROUPS.get(name) === topic);
  return [
    table(
      GROUP_HEADINGS[topic],
      tools.map(({ listing }) => [dashed(listing.name), firstSentence(listing.description)]),
    ),
    shortNames.length > 0 && table("Short names", shortNames.map(([alias, name]) => [alias, dashed(name)])),
    COMMAND_HELP,
  ].filter(Boolean).join("\n\n");
}
