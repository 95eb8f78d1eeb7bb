import { isDeepStrictEqual } from "node:util";
import { ToolError } from "#base/errors.ts";
import { isTable, type Table } from "#base/values/table.ts";
import type { Client } from "./clients.ts";
import type { ConfigFormat } from "./config_format.ts";

export const SERVER_NAME = "CodexTools";

/** A client's config file. The BOM is kept apart, as the parsers reject it. */
export interface ClientConfig {
  bom: string;
  text: string;
  values: Table;
  servers: Table;
}

export const BY_HAND = 'Repair it, or copy the entry from "--print" into it. Nothing was changed.';

/** Without bytes, the file is missing, which is the same as empty. */
export function parseFile(
  format: ConfigFormat,
  file: string,
  bytes?: Uint8Array,
): Omit<ClientConfig, "servers"> {
  const whole = decode(file, bytes);
  const bom = whole.startsWith("\ufeff") ? "\ufeff" : "";
  const text = whole.slice(bom.length);
  try {
    return { bom, text, values: format.parse(text) };
  } catch (error) {
    throw new ToolError(
      "failed",
      `${file} is not valid ${format.name}: ${(error as Error).message}.`,
      BY_HAND,
    );
  }
}

export function parseConfig(client: Client, file: string, bytes?: Uint8Array): ClientConfig {
  const { bom, text, values } = parseFile(client.format, file, bytes);
  const servers = values[client.key] ?? {};
  if (isTable(servers)) return { bom, text, values, servers };
  throw new ToolError("failed", `"${client.key}" in ${file} is not a table of servers.`, BY_HAND);
}

function decode(file: string, bytes: Uint8Array | undefined): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new ToolError("encoding", `${file} is not UTF-8.`, "Save it as UTF-8, which the client needs too.");
  }
}

/** Whether an entry starts the Python server that this program replaces. */
export function isPythonOriginal(name: string, entry: unknown): boolean {
  if (!isTable(entry)) return false;
  const words = [entry.command, entry.args].flat().map(String);
  return words.some((word) => /(^|[\\/])server\.py$/i.test(word)) &&
    [name, entry.cwd, ...words].some((word) => /codex[-_ ]?tools/i.test(String(word)));
}

/** The names under which this server or the Python original is registered, the proper name first. */
export function ourNames(servers: Table): string[] {
  return Object.keys(servers)
    .filter((name) =>
      name.toLowerCase() === SERVER_NAME.toLowerCase() || isPythonOriginal(name, servers[name])
    )
    .sort((a, b) => Number(b === SERVER_NAME) - Number(a === SERVER_NAME));
}

/** The file's new content, in which the named servers have these entries. Undefined removes one. */
export function withServers(client: Client, config: ClientConfig, entries: Table): string {
  const { format, key } = client;
  const update = (text: string, path: string[], old: unknown, value: unknown): string => {
    if (isDeepStrictEqual(structuredClone(old), structuredClone(value))) return text;
    if (!isTable(old) || !isTable(value)) return format.set(text, path, value);
    // Key by key, so that comments inside an entry stay.
    return Object.keys({ ...old, ...value }).reduce(
      (edited, name) => update(edited, [...path, name], old[name], value[name]),
      text,
    );
  };
  const text = Object.entries(entries).reduce(
    (edited, [name, entry]) => update(edited, [key, name], config.servers[name], entry),
    config.text,
  );
  const servers = Object.entries({ ...config.servers, ...entries }).filter(([, entry]) =>
    entry !== undefined
  );
  if (!readsAs(client, text, { ...config.values, [key]: Object.fromEntries(servers) })) {
    throw new ToolError("unsupported", "The file's layout cannot be edited safely.", BY_HAND);
  }
  return config.bom + text;
}

/** A last check, as a damaged file would take the user's other servers with it. */
function readsAs({ format, key }: Client, text: string, expected: Table): boolean {
  try {
    return isDeepStrictEqual(
      structuredClone({ [key]: {}, ...format.parse(text) }),
      structuredClone(expected),
    );
  } catch {
    return false;
  }
}
