import { advice } from "#base/advice.ts";
import type { Objection } from "./operators.ts";
import { programName } from "./words.ts";

/** By the tools that replace them. Programs that only look, such as ls and grep, are not among them. */
const REPLACED: Record<string, string> = {
  "fs_read_text": "cat type get-content",
  "fs_write_text": "echo tee tee-object set-content add-content clear-content out-file truncate",
  "fs_replace_text fs_replace_regex fs_read_text": "sed gsed",
  "fs_search_text fs_replace_regex": "awk gawk mawk nawk perl",
  "fs_copy_file": "cp copy xcopy robocopy copy-item cpi",
  "fs_move": "mv move ren move-item rename-item",
  "fs_delete": "rm del erase rmdir rd unlink remove-item",
  "fs_create": "mkdir md touch new-item ni",
};

const REPLACEMENTS = new Map(
  Object.entries(REPLACED).flatMap(([tools, names]) =>
    names.split(" ").map((name) => [name, tools] as const)
  ),
);

/** Objects to a file or text utility that an fs_* tool replaces. */
export function objectionToUtility([program, ...args]: string[]): Objection | undefined {
  const name = programName(program);
  if (name === "find" && args.includes("-delete")) {
    return replaced("find -delete", "fs_delete");
  }
  // Perl is a text utility in one-liners, and a language when it runs a project's script.
  if (name === "perl" && runsPerlScript(args)) return undefined;
  const tools = REPLACEMENTS.get(name);
  return tools === undefined ? undefined : replaced(name, tools);
}

function runsPerlScript(args: string[]): boolean {
  return /\.(pl|pm|t)$|^(-v|--version)$/i.test(args.find((word) => !/^-([IM].+|[cwT])$/.test(word)) ?? "");
}

function replaced(name: string, tools: string): Objection {
  const forFolders = tools === "fs_copy_file"
    ? advice` For a folder, use ${{ tool: "fs_move", args: { copy: true } }}.`
    : "";
  const choices = tools.split(" ").flatMap((tool) => [" or ", { tool }]).slice(1);
  return { cause: `"${name}" is a file or text utility`, next: advice`Use ${choices} instead.${forFolders}` };
}
