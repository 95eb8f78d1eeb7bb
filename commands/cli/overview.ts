import { loadCatalog } from "../../capabilities/catalog.ts";
import { ALIASES, BUILTINS } from "../builtins.ts";
import { dashed } from "#base/text/flags.ts";
import { SETTING_FLAGS } from "./command.ts";
import { loadCommand } from "./find_command.ts";

export const GROUP_HEADINGS: Record<string, string> = {
  fs: "Files",
  code: "Code",
  proc: "Commands and processes",
  image: "Pictures",
  ui: "Dialogs, charts and sound",
  browser: "Browser",
  computer: "Desktop",
};

const row = (name: string, text: string): string =>
  `  ${name.padEnd(30)} ${text.split(/\.(?:\s+[A-Z`]|$)/)[0]}`;

/** The text of `codextools --help`. */
export async function overview(): Promise<string> {
  const builtins: string[] = [];
  for (const name in BUILTINS) {
    const { summary, hidden } = await loadCommand(name);
    if (!hidden) builtins.push(row(name, summary));
  }
  const groups = Map.groupBy(await loadCatalog(), (entry) => entry.group);
  return [
    "Usage: codextools <command> [arguments]",
    "Safe local tools for files, commands, pictures, dialogs, browsers and the desktop.",
    ["Commands:", ...builtins].join("\n"),
    ...[...groups].map(([group, entries]) =>
      [
        `${GROUP_HEADINGS[group]}:`,
        ...entries.map(({ listing }) => row(dashed(listing.name), listing.description)),
      ]
        .join("\n")
    ),
    ["Short names:", ...Object.entries(ALIASES).map(([alias, name]) => row(alias, dashed(name)))].join("\n"),
    [
      "Settings:",
      ...SETTING_FLAGS.map((flag) => row(`--${flag.name} ${flag.placeholder ?? ""}`, flag.description)),
    ].join("\n"),
    [
      "Examples:",
      "  codextools fs-search TODO src",
      "  codextools fs-replace oldName newName src --whole-word --dry-run",
      "  codextools proc-run --reason 'run the tests' -- npm test",
    ].join("\n"),
    "Exit codes: 0 done, 1 failed or no match, 2 usage, 3 refused by policy.\n" +
    '"codextools <command> --help" shows a command\'s arguments and examples.',
  ].join("\n\n");
}
