import { spellAdvice } from "#base/advice.ts";
import { join } from "node:path";
import { toToolError } from "#base/errors.ts";
import { PathPolicy } from "../../policy/paths.ts";
import { loadSettings, type Origin } from "../../policy/settings.ts";
import { PACKAGE_ROOT, VERSION } from "#base/system/installation.ts";
import type { Style } from "../../tools/tool.ts";
import { print } from "../cli/output.ts";
import { openScope, type Scope } from "../pipeline/call.ts";
import { createView } from "../pipeline/view.ts";
import { clients } from "./client_checks.ts";
import type { Check, Finding } from "./finding.ts";
import {
  browser,
  desktop,
  display,
  languages,
  ocr,
  pictures,
  sandbox,
  search,
  sound,
  syntax,
} from "./machine_checks.ts";
import { history, program, recovery, settings, state, workspace } from "./setup_checks.ts";

const CHECKS: Record<string, Check> = {
  program,
  workspace,
  settings,
  state,
  recovery,
  history,
  clients,
  search,
  syntax,
  sandbox,
  languages,
  pictures,
  ocr,
  browser,
  display,
  desktop,
  sound,
};

const NEED_SETTINGS = ["workspace", "state", "recovery", "history", "clients"];

const STYLES: Record<Finding["status"], Style> = { ok: "added", warning: "path", failed: "match" };

export async function doctor(origin: Origin): Promise<number> {
  const { scope, checks } = checksFor(origin);
  const findings = await Promise.all(
    Object.entries(checks).map(async ([name, check]) => ({ name, ...await attempt(check, scope) })),
  );
  const passed = findings.every(({ status }) => status !== "failed");
  if (scope.settings.format === "json") {
    print(JSON.stringify({ ok: passed, version: VERSION, checks: findings }, null, 2));
  } else {
    const { paint } = createView("cli", String, Deno.stdout.isTerminal() && !Deno.noColor);
    for (const { name, status, detail, cure } of findings) {
      const text = [detail, ...cure ? [`Cure: ${cure}`] : []].join("\n").replaceAll(
        "\n",
        `\n${" ".repeat(20)}`,
      );
      print(`${paint(STYLES[status], status.padEnd(8))} ${name.padEnd(10)} ${text}`);
    }
  }
  return passed ? 0 : 1;
}

/** Broken settings stop every other command. Here they are one finding, and the machine is still checked. */
function checksFor(origin: Origin): { scope: Scope; checks: Record<string, Check> } {
  try {
    // The sandbox is on by default only for the server.
    const served = openScope({ ...origin, entrance: "mcp" });
    return { scope: openScope(origin), checks: { ...CHECKS, sandbox: () => sandbox(served) } };
  } catch (error) {
    const defaults = loadSettings({
      entrance: "cli",
      flags: { format: origin.flags.format === "json" ? "json" : "text" },
      env: { CODEXTOOLS_CONFIG: join(PACKAGE_ROOT, "no-config.json") },
      cwd: PACKAGE_ROOT,
    });
    const independent = Object.entries(CHECKS).filter(([name]) => !NEED_SETTINGS.includes(name));
    return {
      scope: { settings: defaults, paths: new PathPolicy(defaults, PACKAGE_ROOT), env: origin.env },
      checks: { ...Object.fromEntries(independent), settings: () => Promise.reject(error) },
    };
  }
}

async function attempt(check: Check, scope: Scope): Promise<Finding> {
  try {
    return await check(scope);
  } catch (thrown) {
    const { message, next, code } = toToolError(thrown);
    const cure = spellAdvice(next, "cli") ||
      (code === "invalid_settings" ? "Correct or remove it." : "Install codextools again.");
    return { status: "failed", detail: message, cure };
  }
}
