import { join } from "node:path";
import { checkToolLists } from "../../capabilities/listing.ts";
import { ToolError } from "#base/errors.ts";
import { realLocation } from "#base/files/location.ts";
import type { Environment } from "#base/files/places.ts";
import { loadSettings, type Origin, type Settings } from "../../policy/settings.ts";
import { didYouMean } from "#base/text/suggest.ts";
import type { Table } from "#base/values/table.ts";
import type { Values } from "../cli/command.ts";
import { print, printError } from "../cli/output.ts";
import { chooseRulesFile, rulesReaderFor } from "../rules/choose_file.ts";
import { type Client, clientFile, CLIENTS, type ClientScope } from "./clients.ts";
import { earlierFlags, launchEntry, mergedEntry, portableLaunch, serverFlags } from "./entry.ts";
import { HOOKS } from "./hooks.ts";
import { SERVER_NAME } from "./registration.ts";
import { sideEdits } from "./side_edits.ts";
import { registrationsOf } from "./survey.ts";
import { type InstallAction, writeConfigs } from "./write_configs.ts";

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
  const client = CLIENTS[name];
  checkRequest(client, values, settings);
  const scope: ClientScope = values.user ? "user" : "project";
  const { workspace } = settings;
  const { env } = origin;
  const file = clientFile(client, scope, workspace, env);
  const entryAfter = entryMaker(client, scope, values, origin);
  const [uninstall, unattended] = [values.uninstall, values.unattended].map(Boolean);
  const hooks = values.hooks !== false;
  const edits = await sideEdits({ client: name, scope, workspace, env, uninstall, unattended, hooks });
  const asJson = origin.flags.format === "json";
  if (values.print) {
    const entry = entryAfter({});
    if (asJson) {
      print(JSON.stringify({ client: name, scope, file, entry }));
      return 0;
    }
    print(client.format.set("", [client.key, SERVER_NAME], entry));
    printError(`This belongs in ${file}.`);
    for (const [other, ofFile] of Map.groupBy(edits, (edit) => edit.file)) {
      const text = ofFile.reduce((edited, edit) => edit.apply(edited, entry), "");
      if (text) printError(`And this belongs in ${other}:\n${text.trimEnd()}`);
    }
    return 0;
  }

  const rulesFiles = uninstall ? await unneededRulesFiles(name, file, settings, env) : [];
  const { entry, action, warnings, also, change_id } = await writeConfigs(
    { client, file, edits, rulesFiles, entryAfter: uninstall ? undefined : entryAfter },
    origin,
  );
  for (const { problem, cure } of uninstall ? [] : registrationsOf(name, workspace, env)) {
    if (problem) warnings.push(`${problem} See to it with: ${cure}`);
  }
  if (asJson) {
    print(
      JSON.stringify({ client: name, scope, file, action, entry: entry ?? null, also, change_id, warnings }),
    );
    return 0;
  }
  print(`${SENTENCES[action]} ${file}.`);
  for (const { file, subject, isRemoval } of also) {
    print(isRemoval ? `Removed ${subject} from ${file}.` : `Set ${subject} in ${file}.`);
  }
  if (uninstall) {
    if (change_id) {
      print(`Restart ${client.title}. The history stays; "codextools storage clear" deletes it.`);
    }
  } else {
    if (unattended) print(`${client.title} will make every call to it without asking.`);
    print(`\n${describeProtection(client.title, hooks)}`);
    const steps = [
      `Restart ${client.title}.`,
      scope === "project" && client.approval,
      hooks && HOOKS[name].approval,
    ];
    if (change_id) print(`\nStill to do: ${steps.filter(Boolean).join(" ")}`);
    if (hooks) print('"codextools doctor" shows whether the hooks fire.');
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

function describeProtection(title: string, hasHooks: boolean): string {
  if (!hasHooks) {
    return `Without hooks, what ${title} does with its own shell and edit tools is not protected.`;
  }
  return `What ${title} does with its own shell and edit tools will be recorded, and "codextools undo" takes it ` +
    "back.\nYou are asked first about what cannot be undone, such as a forced push or a database reset.";
}

/** The rules files of this workspace, less those in which another registration still keeps the block. */
async function unneededRulesFiles(
  name: string,
  leaving: string,
  { workspace, workspaceIsAccidental }: Settings,
  env: Environment,
): Promise<string[]> {
  if (workspaceIsAccidental) return [];
  const fileOf = async (client: string): Promise<string> =>
    (await chooseRulesFile(rulesReaderFor([client]), workspace, env)).path;
  const staying = Object.keys(CLIENTS).filter((client) =>
    registrationsOf(client, workspace, env).some(({ file, entry }) => entry && file !== leaving)
  );
  const needed = (await Promise.all(staying.map(fileOf))).map((path) => realLocation(path));
  const files = new Set([await fileOf(name), join(workspace, "AGENTS.md")].map((path) => realLocation(path)));
  return [...files].filter((path) => !needed.includes(path));
}

function checkRequest(client: Client, values: Values, { workspace, workspaceIsAccidental }: Settings): void {
  if (values.print && values.uninstall) {
    throw new ToolError("invalid_arguments", "--print and --uninstall do not go together.", "Pass one.");
  }
  if (values.unattended && !client.unattended) {
    const next = `Leave the flag out, and approve the tools in ${client.title} itself.`;
    throw new ToolError("invalid_arguments", `--unattended is not available for ${client.title}.`, next);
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
    const command = values.command as string | undefined;
    const launch = (command ? undefined : portableLaunch(old, flags)) ?? launchEntry(origin, command, flags);
    const entry = mergedEntry(old, launch, client.extras(origin.env, scope));
    return values.unattended ? { ...entry, ...client.unattended } : entry;
  };
}
