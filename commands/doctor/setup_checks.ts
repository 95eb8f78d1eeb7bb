// The checks of how codextools is set up.
import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { SYSTEM } from "#base/system/platform.ts";
import { checkToolLists, offeredTools } from "../../capabilities/listing.ts";
import { ToolError } from "#base/errors.ts";
import { valuesFromFile } from "../../policy/setting_sources.ts";
import { SETTING_ENTRIES } from "../../policy/setting_table.ts";
import { stat } from "#base/files/entries.ts";
import { IS_BUNDLED, PACKAGE_ROOT, VERSION } from "#base/system/installation.ts";
import { checkStores } from "../../tools/_engines/history/storage/mod.ts";
import { recoverAll } from "../../tools/_engines/transaction/mod.ts";
import { TOOL_GROUPS } from "../../tools/registry.ts";
import { counted } from "#base/text/strings.ts";
import { executableFile } from "../install/entry.ts";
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

/** A server recovers only its own workspace, so a failure in another would go unseen. */
export const recovery: Check = async ({ settings: { stateDir } }) => {
  const problems = await recoverAll(stateDir);
  if (problems.length === 0) return ok("No interrupted change is left.");
  return warning(
    problems.join("\n"),
    'Run "codextools fs-history" in that workspace, and check those files.',
  );
};

export const history: Check = async ({ settings: { stateDir } }) => {
  const damaged = await checkStores(stateDir);
  if (damaged.length === 0) return ok("Every stored copy is whole.");
  const lines = damaged.map(({ folder, count, paths }) =>
    `The history of ${folder} has ${counted(count, "damaged copy", "damaged copies")}: ${
      paths.slice(0, 5).join(", ")
    }`
  );
  return warning(
    lines.join("\n"),
    "An undo restores the rest and names these, and the next snapshot stores the files again. " +
      '"codextools storage clear FOLDER" drops that history.',
  );
};

export const settings: Check = async ({ settings }) => {
  checkToolLists(settings);
  const files = settings.workspaceFiles.filter((file) => stat(file));
  for (const file of files) {
    const values = valuesFromFile(file, settings.home);
    const ignored = SETTING_ENTRIES.filter(([key, { tightens }]) => key in values && !tightens);
    if (ignored.length === 0) continue;
    return warning(
      `${file} can only tighten, so these have no effect: ${ignored.map(([key]) => key).join(", ")}.`,
      `Move them to ${settings.configFile}.`,
    );
  }
  if (settings.warnings.length > 0) {
    return warning(settings.warnings.join("\n"), "Correct or remove the file.");
  }
  const rules = settings.deny.length + settings.denyCommands.length;
  return ok([
    `${(await offeredTools(settings)).length} of ${TOOL_GROUPS.size} tools, ${counted(rules, "deny rule")}`,
    `${settings.configFile}${stat(settings.configFile) ? "" : " (absent)"}`,
    ...files,
  ].join("; "));
};
