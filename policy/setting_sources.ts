import { delimiter, dirname } from "node:path";
import { isMissing, ToolError } from "#base/errors.ts";
import { absolutePath, type Environment } from "#base/files/places.ts";
import { SETTING_ENTRIES, SETTING_TABLE, type SettingDefinition, type SettingKey } from "./setting_table.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { isTable } from "#base/values/table.ts";

interface ValueTypes {
  text: string;
  folder: string;
  folders: string[];
  list: string[];
  switch: boolean;
  count: number;
  table: Record<string, unknown>;
}

/** The checked values that one source gives. */
export type SettingValues = { [Key in SettingKey]?: ValueTypes[typeof SETTING_TABLE[Key]["kind"]] };
export type RawSettings = Partial<Record<SettingKey, unknown>>;

const MIN_REPLY = 500;
const COMMA_OUTSIDE_BRACES = /,(?![^{]*\})/;

export function valuesFromFlags(flags: RawSettings, cwd: string, home: string): SettingValues {
  return checkAll(flags, (key) => `--${(SETTING_TABLE[key] as SettingDefinition).flag}`, cwd, home);
}

export function valuesFromVariables(env: Environment, cwd: string, home: string): SettingValues {
  const variable = (key: SettingKey): string => `CODEXTOOLS_${key.toUpperCase()}`;
  const raw: RawSettings = {};
  for (const [key, { kind }] of SETTING_ENTRIES) {
    const text = env[variable(key)];
    if (!text) continue;
    if (kind === "table" || /^\[\s*["\]]/.test(text)) raw[key] = parseJson(text, variable(key));
    else if (kind === "folders") raw[key] = text.split(delimiter);
    else if (key === "browser_arg") raw[key] = text.split(/\s+(?=--)/);
    else raw[key] = kind === "list" ? text.split(COMMA_OUTSIDE_BRACES).map((item) => item.trim()) : text;
  }
  return checkAll(raw, variable, cwd, home);
}

/** A missing or empty file gives no values. A broken one is an error, as it may hold restrictions. */
export function valuesFromFile(file: string, home: string, warn?: (message: string) => void): SettingValues {
  let text: string;
  try {
    // Reading a pipe would wait for a writer without end.
    const { isFifo, isCharDevice } = Deno.statSync(file);
    if (isFifo) throw new Error("it is a pipe, not a file.");
    if (isCharDevice) return {};
    text = new TextDecoder().decode(Deno.readFileSync(file));
  } catch (error) {
    if (isMissing(error)) return {};
    throw new ToolError("invalid_settings", `Cannot read ${file}: ${(error as Error).message}`);
  }
  if (text.trim() === "") {
    warn?.(
      `${file} is empty, so any rules that it had no longer hold. If it is meant to have none, write {} into it.`,
    );
    return {};
  }
  const raw = parseJson(text, file);
  if (!isTable(raw)) throw new ToolError("invalid_settings", `${file} must hold one JSON object.`);
  const keys = Object.keys(SETTING_TABLE);
  const unknown = Object.keys(raw).find((key) => !keys.includes(key) && key !== "$schema");
  if (unknown !== undefined) {
    const next = `${didYouMean(unknown, keys)}The settings are ${keys.join(", ")}.`;
    throw new ToolError("invalid_settings", `${file} has an unknown setting "${unknown}".`, next);
  }
  return checkAll(raw, (key) => `"${key}" in ${file}`, dirname(file), home);
}

function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = `${source} is not valid JSON: ${(error as Error).message}`;
    throw new ToolError("invalid_settings", cause, "Write plain JSON in UTF-8, without comments.");
  }
}

function checkAll(
  raw: RawSettings,
  label: (key: SettingKey) => string,
  base: string,
  home: string,
): SettingValues {
  const values: Record<string, unknown> = {};
  for (const [key, definition] of SETTING_ENTRIES) {
    const given = raw[key];
    if (given === undefined || given === null) continue;
    const reject = (expected: string): never => {
      throw new ToolError(
        "invalid_settings",
        `${label(key)} must be ${expected}, not ${JSON.stringify(given)}.`,
      );
    };
    values[key] = check(key, definition, given, reject, (path) => absolutePath(path, base, home));
  }
  return values as SettingValues;
}

function check(
  key: SettingKey,
  { kind, choices }: SettingDefinition,
  given: unknown,
  reject: (expected: string) => never,
  locate: (path: string) => string,
): unknown {
  const word = String(given).toLowerCase();
  switch (kind) {
    case "text":
    case "folder":
      if (typeof given !== "string") return reject("a string");
      if (!choices) return kind === "folder" ? locate(given) : given;
      return choices.find((choice) => choice.toLowerCase() === word) ??
        reject(`one of ${choices.join(", ")}`);
    case "folders":
    case "list": {
      const items = [given].flat().filter((item) => item !== "");
      if (!items.every((item) => typeof item === "string")) return reject("a list of strings");
      if (kind === "folders") return items.map(locate);
      return key === "tools" ? items.flatMap((item) => item.toLowerCase().match(/[^,\s]+/g) ?? []) : items;
    }
    case "switch":
      if (["true", "1", "yes"].includes(word)) return true;
      return ["false", "0", "no"].includes(word) ? false : reject("true or false");
    case "count": {
      const least = key === "max_output" ? MIN_REPLY : 1;
      return /^\d+$/.test(word) && Number(word) >= least
        ? Number(word)
        : reject(`a whole number from ${least}`);
    }
    case "table":
      if (!isTable(given)) return reject("a JSON object");
      return key !== "encodings" || Object.values(given).every((name) => typeof name === "string")
        ? given
        : reject('an object from glob to encoding, such as {"*.java": "gbk"}');
  }
}
