// Reads the clients' own settings. It is on the way of the first tool call, so parsers load only when needed.
import { join } from "node:path";
import { stat } from "#base/files/entries.ts";
import { type Environment, homeFolder } from "#base/files/places.ts";

export const codexFolder = (env: Environment): string => env.CODEX_HOME || join(homeFolder(env), ".codex");

export const claudeFolder = (env: Environment): string =>
  env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude");

export const geminiFolder = (env: Environment): string =>
  join(env.GEMINI_CLI_HOME || homeFolder(env), ".gemini");

/** The names that a setting lists, in the first of the files that has it. A broken file counts as empty. */
export async function namesInSetting(files: string[], keys: string[]): Promise<string[] | undefined> {
  for (const file of files) {
    const value = await readSetting(file, keys).catch(() => undefined);
    if (value !== undefined) return [value].flat().filter((name) => typeof name === "string");
  }
  return undefined;
}

async function readSetting(file: string, keys: string[]): Promise<unknown> {
  const text = stat(file)?.isFile ? new TextDecoder().decode(Deno.readFileSync(file)) : "";
  if (!text.includes(keys.at(-1)!)) return undefined;
  const format = file.endsWith(".toml")
    ? (await import("./toml_format.ts")).toml
    : (await import("./json_format.ts")).json;
  return keys.reduce((value: unknown, key) => Object(value)[key], format.parse(text));
}

/** The rules files that Gemini CLI loads. A project's list replaces the user's; leave `workspace` out for that. */
export async function geminiRulesNames(env: Environment, workspace?: string): Promise<string[]> {
  const folders = [...workspace ? [join(workspace, ".gemini")] : [], geminiFolder(env)];
  const files = folders.map((folder) => join(folder, "settings.json"));
  const names = await namesInSetting(files, ["context", "fileName"]);
  return names?.length ? names : ["GEMINI.md"];
}
