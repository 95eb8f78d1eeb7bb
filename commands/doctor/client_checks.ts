// The check of each MCP client that is installed or has this server.
import { isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stat } from "#base/files/entries.ts";
import { toToolError } from "#base/errors.ts";
import { PACKAGE_ROOT, VERSION } from "#base/system/installation.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import type { Table } from "#base/values/table.ts";
import { findProgram } from "../../tools/_engines/process/mod.ts";
import { CLIENTS } from "../install/clients.ts";
import { earlierFlags, executableFile, mergedEntry } from "../install/entry.ts";
import { type Registration, registrationsOf } from "../install/survey.ts";
import type { Scope } from "../pipeline/call.ts";
import { chooseRulesFile, rulesReaderFor } from "../rules/choose_file.ts";
import { checkRules } from "../rules/sync.ts";
import { type Check, type Finding, ok, warning } from "./finding.ts";
import { checkHooks } from "./hook_checks.ts";

/** Codex reads no more than this of a project's rules, unless `project_doc_max_bytes` is raised. */
const CODEX_RULES_BYTES = 32 * 1024;

export const clients: Check = async (scope) => {
  const findings = (await Promise.all(Object.keys(CLIENTS).map((name) => checkClient(name, scope)))).flat();
  if (findings.length === 0) {
    const cure = `Run "codextools install" with one of these: ${Object.keys(CLIENTS).join(", ")}.`;
    return warning("No MCP client has this server, for this project or this user.", cure);
  }
  const detail = findings.map((finding) => finding.detail).join("\n");
  const cures = new Set(findings.flatMap(({ cure }) => cure ?? []));
  return cures.size > 0 ? warning(detail, [...cures].join("; ")) : ok(detail);
};

async function checkClient(name: string, scope: Scope): Promise<Finding[]> {
  const { title, programs } = CLIENTS[name];
  const registrations = registrationsOf(name, scope.settings.workspace, scope.env);
  const findings = registrations.map((registration) => checkEntry(registration, scope));
  if (findings.length === 0 && programs.some((program) => findProgram(program, scope.env))) {
    findings.push(
      warning("installed, but this server is not registered with it.", `codextools install ${name}`),
    );
  }
  if (registrations.some(({ entry }) => entry)) findings.push(checkHooks(name, registrations[0].cure, scope));
  const { rules, workspaceIsAccidental } = scope.settings;
  const keepsRules = registrations.some(({ entry }) => entry && !earlierFlags(entry).includes("--no-rules"));
  if (keepsRules && rules && !workspaceIsAccidental) {
    const unreadable = (error: unknown): Finding =>
      warning(toToolError(error).message, "Repair the rules file.");
    findings.push(await checkRulesFile(name, scope).catch(unreadable));
  }
  return findings.map((finding) => ({ ...finding, detail: `${title}: ${finding.detail}` }));
}

function checkEntry(
  { client, file, scope: level, entry = {}, problem, cure }: Registration,
  scope: Scope,
): Finding {
  if (problem) return warning(problem, cure);
  const command = String(entry.command);
  const program = findProgram(command, scope.env, { cwd: scope.settings.workspace });
  if (!program) {
    return warning(
      `${file} starts ${command}, which is ${isAbsolute(command) ? "gone" : "not on the PATH"}.`,
      cure,
    );
  }
  if (!startsThisCopy(program, entry, scope)) {
    const next = isAbsolute(command) ? cure : `Run "${command} --version", and upgrade that copy.`;
    return warning(`${file} starts another copy than this one, which is ${VERSION}.`, next);
  }
  const renewed = mergedEntry(entry, entry, CLIENTS[client].extras(scope.env, level));
  const lacking = Object.keys(renewed).filter((key) =>
    !isDeepStrictEqual(structuredClone(renewed[key]), structuredClone(entry[key]))
  );
  return lacking.length > 0 ? warning(`${file} is out of date in ${lacking.join(", ")}.`, cure) : ok(file);
}

/** Paths are compared, and nothing is run: the entry may have come with a cloned project. */
function startsThisCopy(program: string, { args }: Table, { env }: Scope): boolean {
  const executable = executableFile(env);
  if (executable) return realLocation(program) === realLocation(executable);
  const files = [program, args].flat().map(String).filter((word) => isAbsolute(word) && stat(word));
  return isWithin(realLocation(files.at(-1)!), realLocation(PACKAGE_ROOT));
}

async function checkRulesFile(
  client: string,
  { settings: { workspace }, paths, env }: Scope,
): Promise<Finding> {
  const file = await chooseRulesFile(rulesReaderFor([client]), workspace, env);
  const shown = paths.show(file.path);
  const sync = `codextools rules sync --client ${client}`;
  if (file.hidingFile) return warning(`${paths.show(file.hidingFile)} is ours, and hides your rules.`, sync);
  if (file.obstacle) return warning(file.obstacle.cause, file.obstacle.cure);
  if (client === "codex" && (stat(file.path)?.size ?? 0) > CODEX_RULES_BYTES) {
    const cure = "Shorten it, or raise project_doc_max_bytes if you have not.";
    return warning(`${shown} is longer than the 32 KiB that it loads by default.`, cure);
  }
  const { state } = await checkRules(file);
  if (state === "outdated") return warning(`the rules block in ${shown} is outdated.`, sync);
  if (state !== "missing") return ok(`it loads the rules block from ${shown}.`);
  const common = { path: join(workspace, "AGENTS.md") };
  return common.path !== file.path && (await checkRules(common)).state !== "missing"
    ? warning(`it loads ${shown}, but the rules block is only in AGENTS.md.`, sync)
    : ok(`the first tool call will add the rules block to ${shown}.`);
}
