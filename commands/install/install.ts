import { dirname } from "node:path";
import { checkToolLists } from "../../capabilities/listing.ts";
import { ToolError } from "../../policy/_base/errors.ts";
import { realLocation } from "../../policy/_base/location.ts";
import { loadSettings, type Origin, type Settings } from "../../policy/settings.ts";
import { didYouMean } from "../../policy/_base/suggest.ts";
import { isTable, type Table } from "../../policy/_base/table.ts";
import { transact } from "../../tools/_engines/change/transact.ts";
import { utf8 } from "../../policy/_base/text.ts";
import type { Context } from "../../tools/tool.ts";
import type { Values } from "../cli/command.ts";
import { print, printError } from "../cli/output.ts";
import { createContext, openScope } from "../pipeline/call.ts";
import { type Client, clientFile, CLIENTS, type ClientScope } from "./clients.ts";
import { earlierFlags, launchEntry, mergedEntry, serverFlags } from "./entry.ts";
import { isPythonOriginal, ourNames, parseConfig, SERVER_NAME, withServers } from "./registration.ts";
import { registrationsOf } from "./survey.ts";

type InstallAction = "added" | "updated" | "replaced" | "unchanged" | "removed" | "absent";

/** The servers to set, or with undefined to remove, and what that amounts to. */
interface ConfigEdit {
  entries: Table;
  action: InstallAction;
  warnings: string[];
}

const SENTENCES: Record<InstallAction, string> = {
  added: `Added ${SERVER_NAME} to`,
  updated: `Updated ${SERVER_NAME} in`,
  replaced: `Replaced the Python server with ${SERVER_NAME} in`,
  unchanged: `${SERVER_NAME} is already up to date in`,
  removed: `Removed ${SERVER_NAME} from`,
  absent: `${SERVER_NAME} is not in`,
};

export async function install(values: Values, origin: Origin): Promise<number> {
  const name = clientName(values.client as string | undefined);
  const settings = loadSettings(origin);
  checkRequest(values, settings);
  const client = CLIENTS[name];
  const scope: ClientScope = values.user ? "user" : "project";
  const { workspace } = settings;
  const file = clientFile(client, scope, workspace, origin.env);
  const entryAfter = entryMaker(client, scope, values, origin);
  const asJson = origin.flags.format === "json";
  if (values.print) {
    const entry = entryAfter({});
    if (asJson) {
      print(JSON.stringify({ client: name, scope, file, entry }));
      return 0;
    }
    print(client.format.set("", [client.key, SERVER_NAME], entry));
    printError(`This belongs in ${file}.`);
    return 0;
  }

  const { value: { entries, action, warnings }, change_id } = await transact(
    contextFor(file, origin),
    {},
    async (plan) => {
      const bytes = plan.exists(plan.locate(file, "write")) ? (await plan.readFile(file)).bytes : undefined;
      const config = parseConfig(client, file, bytes);
      const edit = values.uninstall ? removal(config.servers) : registration(config.servers, entryAfter);
      const content = withServers(client, config, edit.entries);
      if (content !== config.bom + config.text) await plan.writeFile(file, utf8(content));
      else edit.action = values.uninstall ? "absent" : "unchanged";
      return edit;
    },
  );
  for (const { problem, cure } of values.uninstall ? [] : registrationsOf(name, workspace, origin.env)) {
    if (problem) warnings.push(`${problem} See to it with: ${cure}`);
  }
  if (asJson) {
    const entry = entries[SERVER_NAME] ?? null;
    print(JSON.stringify({ client: name, scope, file, action, entry, change_id, warnings }));
    return 0;
  }
  print(`${SENTENCES[action]} ${file}.`);
  if (change_id) {
    const approval = scope === "project" && !values.uninstall ? ` ${client.approval}` : "";
    print(`Restart ${client.title}.${approval}`);
  }
  for (const warning of warnings) printError(`Warning: ${warning}`);
  return 0;
}

function clientName(given: string | undefined): string {
  const names = Object.keys(CLIENTS);
  if (given && names.includes(given.toLowerCase())) return given.toLowerCase();
  throw new ToolError(
    "invalid_arguments",
    given ? `Unknown client "${given}".` : "Name a client.",
    `${given ? didYouMean(given, names) : ""}The clients are ${names.join(", ")}.`,
  );
}

function checkRequest(values: Values, { workspace, workspaceIsAccidental }: Settings): void {
  if (values.print && values.uninstall) {
    throw new ToolError("invalid_arguments", "--print and --uninstall do not go together.", "Pass one.");
  }
  if (values.command === "") {
    throw new ToolError("invalid_arguments", "--command is empty.", "Name a program, or leave the flag out.");
  }
  // In the home folder, some clients' project file is their user file, and the others' is in the wrong place.
  if (workspaceIsAccidental && !values.user && !values.print && !values.uninstall) {
    const next = "Run this in a project, or pass --user to register the server for every project.";
    throw new ToolError("invalid_arguments", `${workspace} is not a project's folder.`, next);
  }
}

/** Checks the server's flags now, and returns what makes the new entry from the old one. */
function entryMaker(
  client: Client,
  scope: ClientScope,
  values: Values,
  origin: Origin,
): (old: Table) => Table {
  // For a project, --workspace says which project; and --json is about our own output.
  const workspace = scope === "user" ? origin.flags.workspace : undefined;
  const server = { ...origin, flags: { ...origin.flags, workspace, format: values.format } };
  checkToolLists(loadSettings(server));
  const given = serverFlags(server);
  return (old) => {
    const flags = given.length > 0 ? given : earlierFlags(old);
    const launch = launchEntry(origin, values.command as string | undefined, flags);
    return mergedEntry(old, launch, client.extras(origin.env, scope));
  };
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

/** The limits on the command line are meant for the server, so they do not hold for this write. */
function contextFor(file: string, origin: Origin): Context {
  const flags = { workspace: origin.flags.workspace, allow_dir: [dirname(realLocation(file))] };
  const caller = { signal: new AbortController().signal, progress() {}, colour: false };
  return createContext("install", openScope({ ...origin, flags }), caller).ctx;
}
