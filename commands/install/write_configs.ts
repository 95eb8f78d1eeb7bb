import { dirname, join } from "node:path";
import { lstat, stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { isTable, type Table } from "#base/values/table.ts";
import { utf8 } from "#base/text/strings.ts";
import type { Origin } from "../../policy/settings.ts";
import { ABSENT, type Plan, transact } from "../../tools/_engines/transaction/mod.ts";
import type { Context } from "../../tools/tool.ts";
import { createContext, openScope } from "../pipeline/call.ts";
import { planRemoval } from "../rules/remove.ts";
import type { Client } from "./clients.ts";
import { earlierFlags } from "./entry.ts";
import { json } from "./json_format.ts";
import {
  BY_HAND,
  isPythonOriginal,
  ourNames,
  parseConfig,
  parseFile,
  SERVER_NAME,
  withServers,
} from "./registration.ts";
import type { SideEdit } from "./side_edits.ts";

export type InstallAction = "added" | "updated" | "replaced" | "unchanged" | "removed" | "absent";

/** The servers to set, or with undefined to remove, and what that amounts to. */
interface ConfigEdit {
  entries: Table;
  action: InstallAction;
  warnings: string[];
}

interface ConfigChanges {
  client: Client;
  file: string;
  /** Makes the new entry from the old one. Without it, the entry is removed. */
  entryAfter: ((old: Table) => Table) | undefined;
  edits: SideEdit[];
  /** The files from which the rules block is to go. */
  rulesFiles: string[];
}

interface ConfigsWritten extends Omit<ConfigEdit, "entries"> {
  entry: Table | undefined;
  /** The side edits that changed something. */
  also: Pick<SideEdit, "file" | "subject" | "isRemoval">[];
  change_id: string | null;
}

/** Changes all of a client's files or none, as one change that can be undone. */
export async function writeConfigs(changes: ConfigChanges, origin: Origin): Promise<ConfigsWritten> {
  const { client, file, entryAfter } = changes;
  const edits = changes.edits.filter(({ file, onlyWith }) =>
    !onlyWith || (stat(file)?.isFile && onlyWith.test(Deno.readTextFileSync(file)))
  );
  const ctx = contextFor([file, ...edits.map((edit) => edit.file), ...changes.rulesFiles], origin);
  const { value, change_id } = await transact(ctx, {}, async (plan) => {
    const changed = new Map<string, Uint8Array>();
    const read = async (path: string): Promise<Uint8Array | undefined> =>
      changed.get(path) ??
        (plan.exists(plan.locate(path, "write")) ? (await plan.readFile(path)).bytes : undefined);
    const config = parseConfig(client, file, await read(file));
    const { entries, ...outcome } = entryAfter
      ? registration(config.servers, entryAfter)
      : removal(config.servers);
    const content = withServers(client, config, entries);
    if (content !== config.bom + config.text) changed.set(file, utf8(content));
    else outcome.action = entryAfter ? "unchanged" : "absent";
    const entry = entries[SERVER_NAME] as Table | undefined;
    const also: ConfigsWritten["also"] = [];
    for (const edit of edits) {
      const { bom, text } = parseFile(json, edit.file, await read(edit.file));
      const edited = applyChecked(edit, text, entry);
      if (edited === text) continue;
      changed.set(edit.file, utf8(bom + edited));
      also.push({ file: edit.file, subject: edit.subject, isRemoval: edit.isRemoval });
    }
    for (const [path, bytes] of changed) {
      if (isLeftEmpty(path, bytes)) await removeWithEmptyFolders(path, plan, ctx.settings.workspace);
      else await plan.writeFile(path, bytes);
    }
    for (const file of changes.rulesFiles) {
      if (await planRemoval(file, plan)) also.push({ file, subject: "the rules block", isRemoval: true });
    }
    return { ...outcome, entry, also };
  });
  return { ...value, change_id };
}

/** Whether a file holds no setting and no comment any more. A link is the user's own doing, and stays. */
function isLeftEmpty(path: string, bytes: Uint8Array): boolean {
  const text = new TextDecoder().decode(bytes).replace(/\s/g, "");
  return /^(\{("(mcpServers|servers)":\{\}|"version":1)?\}|\[mcp_servers\])?$/.test(text) &&
    lstat(path)?.isFile === true;
}

async function removeWithEmptyFolders(path: string, plan: Plan, workspace: string): Promise<void> {
  await plan.put(plan.locate(path, "entry"), ABSENT);
  const folder = dirname(path);
  const isSpare = folder !== workspace && isWithin(folder, workspace) && lstat(folder)?.isDirectory &&
    plan.namesIn(folder).every((name) => !plan.exists(join(folder, name)));
  if (isSpare) await removeWithEmptyFolders(folder, plan, workspace);
}

/** An edit has worked if its result parses and needs no more editing. A key that stands twice can defeat it. */
function applyChecked(edit: SideEdit, text: string, entry: Table | undefined): string {
  try {
    const edited = edit.apply(text, entry);
    if (edit.apply(edited, entry) === edited) return edited;
  } catch (error) {
    if (error instanceof ToolError) throw error;
  }
  throw new ToolError("unsupported", `The layout of ${edit.file} cannot be edited safely.`, BY_HAND);
}

function registration(servers: Table, entryAfter: (old: Table) => Table): ConfigEdit {
  const names = ourNames(servers);
  const old = names.map((name) => servers[name]).find(isTable) ?? {};
  const entry = entryAfter(old);
  // One of them may have been a limit, which must not go unseen.
  const isLost = (word: string): boolean => !earlierFlags(entry).includes(word);
  const earlier = earlierFlags(old);
  const others = names.filter((name) => name !== SERVER_NAME).map((name) => [name, undefined]);
  const wasPython = names.some((name) => isPythonOriginal(name, servers[name]));
  return {
    entries: { ...Object.fromEntries(others), [SERVER_NAME]: entry },
    action: wasPython ? "replaced" : names.length > 0 ? "updated" : "added",
    warnings: earlier.some(isLost)
      ? [`The new flags replace the earlier ones, which were: ${earlier.join(" ")}`]
      : [],
  };
}

function removal(servers: Table): ConfigEdit {
  const names = Object.keys(servers).filter((name) => name.toLowerCase() === SERVER_NAME.toLowerCase());
  const entries = Object.fromEntries(names.map((name) => [name, undefined]));
  return { entries, action: "removed", warnings: [] };
}

/** The limits on the command line are meant for the server, so they do not hold for these writes. */
function contextFor(files: string[], origin: Origin): Context {
  const allow_dir = files.map((file) => dirname(realLocation(file)));
  const flags = { workspace: origin.flags.workspace, allow_dir };
  const caller = { signal: new AbortController().signal, progress() {}, colour: false };
  return createContext("install", openScope({ ...origin, flags }), caller).ctx;
}
