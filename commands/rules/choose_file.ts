// Which file a client loads its rules from. tests/clients/rules_test.js holds these facts against the real ones.
import { basename, dirname, join } from "node:path";
import { stat } from "#base/files/entries.ts";
import type { Environment } from "#base/files/places.ts";
import { textOutsideBlock } from "../../policy/rules_block.ts";
import { repositoryOf } from "../../tools/_engines/git/mod.ts";
import { claudeFolder, codexFolder, geminiRulesNames, namesInSetting } from "../install/client_settings.ts";

export type RulesReader = "claude" | "codex" | "gemini" | "other";

export interface RulesFile {
  path: string;
  /** A file with nothing but our block in it, which keeps the client from loading one of the user's. */
  hidingFile?: string;
  /** Why the client will not load the block from there, and what cures that. */
  obstacle?: { cause: string; cure: string };
}

const READERS: [RegExp, RulesReader][] = [
  [/claude/i, "claude"],
  [/codex/i, "codex"],
  [/gemini/i, "gemini"],
  [/cursor|visual studio code|vscode/i, "other"],
];
const MODEL_VARIABLES = ["CODEX_MODEL", "MODEL", "OPENAI_MODEL", "ANTHROPIC_MODEL", "LLM_MODEL"];
const AGENTS = "AGENTS.md";
/** Release 1.0.0 put this line into a new CLAUDE.md beside an AGENTS.md. */
const AGENTS_IMPORT = "@AGENTS.md";
/** A larger file holds more than our block, so it need not be read to tell. */
const MAX_BLOCK_FILE_BYTES = 8192;
const MAX_FOLDERS_SEARCHED = 500;

/** The first hint that names a known client decides. Model variables count only when none does. */
export function rulesReaderFor(hints: string[], env: Environment = {}): RulesReader {
  const [named] = hints.flatMap((hint) => READERS.filter(([pattern]) => pattern.test(hint)));
  return named?.[1] ?? (MODEL_VARIABLES.some((name) => /claude/i.test(env[name] ?? "")) ? "claude" : "other");
}

/** The file in the workspace that the client loads, or would load without dropping any that it loads now. */
export async function chooseRulesFile(
  reader: RulesReader,
  workspace: string,
  env: Environment,
): Promise<RulesFile> {
  const chosen = await CHOOSERS[reader](workspace, env);
  if (stat(chosen.path)) return chosen;
  // A second file that differs only in case would break the repository on macOS and Windows.
  const name = basename(chosen.path);
  const twin = [...Deno.readDirSync(workspace)].find((entry) =>
    entry.name !== name && entry.name.toLowerCase() === name.toLowerCase()
  );
  if (!twin) return chosen;
  const obstacle = { cause: `Clients do not load ${twin.name} here.`, cure: `Rename it to ${name}.` };
  return { ...chosen, path: join(workspace, twin.name), obstacle };
}

const CHOOSERS: Record<RulesReader, (workspace: string, env: Environment) => RulesFile | Promise<RulesFile>> =
  {
    claude: forClaude,
    codex: forCodex,
    async gemini(workspace, env) {
      const names = (await geminiRulesNames(env, workspace)).filter(isPlainName);
      return { path: join(workspace, names.includes(AGENTS) ? AGENTS : names[0] ?? "GEMINI.md") };
    },
    other: (workspace) => ({ path: join(workspace, AGENTS) }),
  };

/** In each folder Codex loads one file: the first that exists of the override, AGENTS.md and the fallbacks. */
async function forCodex(workspace: string, env: Environment): Promise<RulesFile> {
  const [override, agents] = [join(workspace, "AGENTS.override.md"), join(workspace, AGENTS)];
  if (stat(override)?.isFile) return { path: override };
  const folders = upFrom(workspace);
  const top = folders.indexOf(repositoryOf(workspace)?.top ?? workspace);
  const configFolders = folders.slice(0, top + 1).map((folder) => join(folder, ".codex"));
  const configs = [...configFolders, codexFolder(env), "/etc/codex"].map((each) => join(each, "config.toml"));
  const names = await namesInSetting(configs, ["project_doc_fallback_filenames"]) ?? [];
  const fallback = names.filter(isPlainName).map((name) => join(workspace, name))
    .find((path) => path !== agents && stat(path)?.isFile);
  if (fallback && !stat(agents)) return { path: fallback };
  const hides = fallback && authorOf(agents) === "us" && authorOf(fallback) === "user";
  return hides ? { path: fallback, hidingFile: agents } : { path: agents };
}

/** Claude Code loads every AGENTS.md, but only while it finds no CLAUDE.md with text, here or above. */
function forClaude(workspace: string, env: Environment): RulesFile {
  const inEach = (folders: string[], ...names: string[]): string[] =>
    folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const folders = upFrom(workspace);
  const [own, nested] = inEach([workspace], "CLAUDE.md", ".claude/CLAUDE.md");
  const isOurs = authorOf(own) === "us";
  const personal = join(claudeFolder(env), "CLAUDE.md");
  const usesClaudeFiles = inEach(folders, "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    .some((path) => path !== personal && !(path === own && isOurs) && authorOf(path));
  if (usesClaudeFiles) return { path: !stat(own) && nested !== personal && stat(nested) ? nested : own };

  const agentsFiles = inEach(folders, AGENTS, `.claude/${AGENTS}`);
  const path = agentsFiles.slice(0, 2).find((each) => stat(each)?.isFile) ?? agentsFiles[0];
  if (!isOurs) return { path: agentsFiles.some(authorOf) || hasAgentsFileBelow(workspace) ? path : own };
  const isImported = Deno.readTextFileSync(own).includes(AGENTS_IMPORT);
  const hides = agentsFiles.slice(isImported ? 1 : 0).some((each) => authorOf(each) === "user") ||
    hasAgentsFileBelow(workspace);
  return hides ? { path, hidingFile: own } : { path: own };
}

/** Whose text a rules file holds. Undefined when it is missing or blank. */
export function authorOf(path: string): "us" | "user" | undefined {
  try {
    const { isFile, size } = Deno.statSync(path);
    if (!isFile) return undefined;
    if (size > MAX_BLOCK_FILE_BYTES) return "user";
    const text = Deno.readTextFileSync(path).trim();
    const rest = textOutsideBlock(text).trim();
    if (text === "") return undefined;
    return rest !== text && (rest === "" || rest === AGENTS_IMPORT) ? "us" : "user";
  } catch {
    // The client cannot read it either.
    return undefined;
  }
}

/** Looks through the nearest subfolders, where a repository of several packages keeps their rules. */
function hasAgentsFileBelow(workspace: string): boolean {
  const folders = [workspace];
  for (const folder of folders) {
    try {
      for (const { name, isDirectory } of Deno.readDirSync(folder)) {
        if (name === AGENTS && folder !== workspace && authorOf(join(folder, name)) === "user") return true;
        const isSearched = isDirectory && !name.startsWith(".") && name !== "node_modules";
        if (isSearched && folders.length < MAX_FOLDERS_SEARCHED) folders.push(join(folder, name));
      }
    } catch {
      // A folder that cannot be listed has no rules for the client either.
    }
  }
  return false;
}

function upFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];
}

/** A cloned project's settings must not send the block into another folder. */
function isPlainName(name: string): boolean {
  return name !== "" && basename(name) === name;
}
