import { dirname, isAbsolute, resolve } from "node:path";
import { absolutePath, type Environment, homeFolder } from "#base/files/places.ts";
import { SETTING_ENTRIES } from "../../policy/setting_table.ts";
import type { Origin } from "../../policy/settings.ts";
import { isTable, type Table } from "#base/values/table.ts";
import { PACKAGE_ROOT, selfCommand } from "#base/system/installation.ts";

/** The one file that this program was started from, if it was. */
export function executableFile(env: Environment): string | undefined {
  if (Deno.build.standalone) return Deno.execPath();
  // Child programs inherit the variable, so it counts only when we run from the unpacked folder.
  const isUnpacked = dirname(Deno.realPathSync(Deno.execPath())) === Deno.realPathSync(PACKAGE_ROOT);
  return isUnpacked ? env.CODEXTOOLS_EXECUTABLE : undefined;
}

/** The settings on this command line, as words for the server's. */
export function serverFlags({ flags, cwd, env }: Origin): string[] {
  return SETTING_ENTRIES.flatMap(([key, { flag, kind }]) =>
    [flags[key] ?? []].flat().flatMap((value) => {
      if (kind === "switch") return [`--${flag}`];
      const isPath = kind.startsWith("folder") || (key === "browser_path" && /[\\/]/.test(String(value)));
      return [`--${flag}`, isPath ? absolutePath(String(value), cwd, homeFolder(env)) : String(value)];
    })
  );
}

/**
 * How a client starts the server. Paths are absolute, as a client started from the desktop has no shell's
 * PATH. The npm package's Deno is named directly, which spares Node's start and Windows's `.cmd` shim.
 */
export function launchEntry({ env, cwd }: Origin, command: string | undefined, flags: string[]): Table {
  const program = command ?? executableFile(env);
  if (program) {
    return { command: command ?? resolve(cwd, program), args: ["mcp", ...flags] };
  }
  const [deno, ...words] = selfCommand();
  return { command: deno, args: [...words, "mcp", ...flags], env: { DENO_NO_UPDATE_CHECK: "1" } };
}

/** The flags that an earlier registration gave the server. */
export function earlierFlags(entry: Table): string[] {
  const args = Array.isArray(entry.args) ? entry.args : [];
  return args.includes("mcp") ? args.slice(args.indexOf("mcp") + 1) : [];
}

/** The user's own way to start the server, such as a bare name or npx, which no upgrade or move outdates. */
export function portableLaunch({ command, args }: Table, flags: string[]): Table | undefined {
  if (typeof command !== "string" || isAbsolute(command)) return undefined;
  if (!Array.isArray(args) || !args.includes("mcp")) return undefined;
  return { command, args: [...args.slice(0, args.indexOf("mcp") + 1), ...flags] };
}

/** A new way to start the server, with all else that the user had set in the old entry. */
export function mergedEntry(old: Table, launch: Table, extras: Table): Table {
  const { url: _url, httpUrl: _httpUrl, ...kept } = old;
  const { type, ...defaults } = extras;
  const entry: Table = { ...type !== undefined && { type }, ...launch, ...defaults, ...kept };
  Object.assign(entry, { command: launch.command, args: launch.args }, "type" in entry && { type: "stdio" });
  const tables = [launch.env, extras.env, kept.env].filter(isTable);
  if (tables.length > 0) entry.env = Object.assign({}, ...tables);
  const lists = [kept.env_vars, extras.env_vars].filter(Array.isArray);
  if (lists.length > 0) entry.env_vars = [...new Set(lists.flat())];
  if (startedInOwnFolder(old)) delete entry.cwd;
  return entry;
}

/** Such a `cwd` served only to find server.py, and would now be taken for the workspace. */
function startedInOwnFolder({ cwd, args }: Table): boolean {
  const slashed = (path: unknown): string => String(path).replaceAll("\\", "/").replace(/^\.\/|\/$/g, "");
  return [args].flat().some((word) => ["server.py", `${slashed(cwd)}/server.py`].includes(slashed(word)));
}
