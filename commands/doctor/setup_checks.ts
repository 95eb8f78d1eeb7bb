// The checks of how codextools is set up.
import { accessSync, constants } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { SYSTEM } from "../../policy/_base/platform.ts";
import { checkToolLists, offeredTools } from "../../capabilities/listing.ts";
import { ToolError } from "../../policy/_base/errors.ts";
import { WORKSPACE_SETTINGS_FILE } from "../../policy/_base/places.ts";
import { valuesFromFile } from "../../policy/setting_sources.ts";
import { SETTING_ENTRIES } from "../../policy/setting_table.ts";
import { stat } from "../../policy/_base/entries.ts";
import { IS_BUNDLED, PACKAGE_ROOT, VERSION } from "../../policy/_base/installation.ts";
import { TOOL_GROUPS } from "../../tools/registry.ts";
import { counted } from "../../policy/_base/text.ts";
import { CLIENTS } from "../install/clients.ts";
import { executableFile } from "../install/entry.ts";
import { registrationsOf } from "../install/survey.ts";
import { type Check, ok, warning } from "./finding.ts";

export const program: Check = ({ env }) => {
  const form = executableFile(env)
    ? `the ${Deno.build.standalone ? "native" : "self-unpacking"} executable`
    : `the ${IS_BUNDLED ? "npm package" : "source"} in ${PACKAGE_ROOT}`;
  return ok(`codextools ${VERSION}, ${form}; Deno ${Deno.version.deno}, ${SYSTEM} ${Deno.build.arch}`);
};

/** Whether files can be made in a folder, which may itself have to be made first. */
function canWriteIn(folder: string): boolean {
  const info = stat(folder);
  if (!info) return dirname(folder) !== folder && canWriteIn(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return info.isDirectory;
  } catch {
    return false;
  }
}

export const workspace: Check = ({ settings: { workspace, workspaceIsAccidental } }) => {
  if (workspaceIsAccidental) {
    return warning(`${workspace} is not a project's folder.`, "Start in a project, or pass --workspace.");
  }
  return canWriteIn(workspace)
    ? ok(workspace)
    : warning(`${workspace} is read-only, so edits will fail.`, "Check its owner and permissions.");
};

export const state: Check = ({ settings: { stateDir } }) => {
  if (canWriteIn(stateDir)) return ok(stateDir);
  const cause = `${stateDir} cannot be written, and every change is recorded there.`;
  throw new ToolError("failed", cause, "Set CODEXTOOLS_STATE_DIR to a folder of your own.");
};

export const settings: Check = async ({ settings }) => {
  checkToolLists(settings);
  const local = join(settings.workspace, WORKSPACE_SETTINGS_FILE);
  const values = valuesFromFile(local, settings.home);
  const ignored = SETTING_ENTRIES.filter(([key, { tightens }]) => key in values && !tightens);
  if (ignored.length > 0) {
    return warning(
      `${local} can only tighten, so these have no effect: ${ignored.map(([key]) => key).join(", ")}.`,
      `Move them to ${settings.configFile}.`,
    );
  }
  const rules = settings.deny.length + settings.denyCommands.length;
  return ok([
    `${(await offeredTools(settings)).length} of ${TOOL_GROUPS.size} tools, ${counted(rules, "deny rule")}`,
    `${settings.configFile}${stat(settings.configFile) ? "" : " (absent)"}`,
    ...stat(local) ? [local] : [],
  ].join("; "));
};

export const clients: Check = ({ settings, env }) => {
  const found = Object.keys(CLIENTS).flatMap((name) => registrationsOf(name, settings.workspace, env));
  const broken = found.flatMap(({ file, command, problem, cure }) => {
    const isGone = command !== undefined && isAbsolute(command) && !stat(command);
    const cause = problem ?? (isGone && `${file} starts ${command}, which is gone.`);
    return cause ? [{ cause, cure }] : [];
  });
  if (broken.length > 0) {
    return warning(broken.map(({ cause }) => cause).join("\n"), broken.map(({ cure }) => cure).join("; "));
  }
  if (found.length > 0) {
    return ok(found.map(({ client, file }) => `${CLIENTS[client].title}: ${file}`).join("\n"));
  }
  const cure = `Run "codextools install" with one of these: ${Object.keys(CLIENTS).join(", ")}.`;
  return warning("No MCP client has this server, for this project or this user.", cure);
};
