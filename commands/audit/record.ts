import type { ToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";
import { harmlessCommand, harmlessSentence, harmlessUrl } from "../../policy/harmless.ts";
import type { Settings } from "../../policy/settings.ts";
import { shorten } from "#base/text/strings.ts";
import type { Table } from "#base/values/table.ts";
import { fieldsOf } from "../../tools/fields.ts";
import type { AuditFacts, Tool } from "../../tools/tool.ts";
import { type MarkedValue, markedValues, valuesWithRole } from "../pipeline/guard.ts";
import { appendEntry, type AuditEntry } from "./log_file.ts";

/** A call that has ended. `args` is absent when it was refused before validation or failed it. */
export interface FinishedCall {
  tool: Tool;
  given: unknown;
  args?: Record<string, unknown>;
  result?: object;
  error?: ToolError;
  /** What engines noted while it ran. */
  noted: AuditFacts[];
  startedAt: number;
}

const MAX_TARGETS = 20;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

/** Adds the call to the audit log. Only what is marked or declared is copied, so no content can leak into it. */
export function recordCall(call: FinishedCall, settings: Settings): void {
  try {
    const { tool, result, error } = call;
    const marked = markedValues(tool, Object(call.args ?? call.given));
    const facts = [...call.noted, result && tool.audit?.(result) || {}];
    const hasFreeText = marked.some(({ field }) => field.command || field.role === "reason");
    const secrets = hasFreeText ? secretVariables(valuesWithRole(marked, "secrets")) : {};
    const [reason] = valuesWithRole(marked, "reason");
    const detail = facts.map((each) => each.detail).filter(isText).join(", ") || undefined;
    appendEntry(settings.stateDir, {
      time: new Date(call.startedAt).toISOString(),
      tool: tool.name,
      level: tool.level,
      entrance: settings.entrance,
      workspace: settings.workspace,
      target: bounded([
        ...namedTargets(call, marked, secrets),
        ...facts.flatMap((each) => each.targets ?? []),
      ]),
      reason: isText(reason) ? shorten(harmlessSentence(reason, secrets), 300) : undefined,
      ...error ? outcomeOfError(error) : { outcome: tool.cli?.exitCode?.(result!) ? "failed" : "ok", detail },
      change_id: facts.findLast((each) => each.changeId)?.changeId,
      duration_ms: Date.now() - call.startedAt,
    });
  } catch {
    // The call has had its effect, and a full or read-only state folder must not make it look failed.
  }
}

function namedTargets(
  { tool, result }: FinishedCall,
  marked: MarkedValue[],
  secrets: Environment,
): unknown[] {
  const given = marked.map(({ field: { access, command, role }, holder, key }) => {
    const value = holder[key];
    if (command) return (isText(value) || Array.isArray(value)) && harmlessCommand(value, secrets);
    return role === "url" ? isText(value) && harmlessUrl(value) : (access || role === "id") && value;
  });
  const ids = fieldsOf(tool.input).filter(([, { role }]) => role === "id");
  return [...given, ...ids.map(([name]) => (result as Table | undefined)?.[name])];
}

function bounded(values: unknown[]): string[] {
  const targets = [...new Set(values.filter(isText))];
  const more = targets.length > MAX_TARGETS ? [`and ${targets.length - MAX_TARGETS} more`] : [];
  return [...targets.slice(0, MAX_TARGETS).map((target) => shorten(target, 400)), ...more];
}

/** Our own variables, and the values of the call's `env`, each of which counts as a secret whatever its name. */
function secretVariables(tables: unknown[]): Environment {
  return {
    ...Deno.env.toObject(),
    CALL_SECRET: tables.flatMap((table) => Object.values(Object(table))).join("\n"),
  };
}

type AuditOutcome = Pick<AuditEntry, "outcome" | "detail">;

/** Other messages may quote a file's line or typed text; the policy's quote only its own rules and paths. */
function outcomeOfError({ code, message }: ToolError): AuditOutcome {
  if (code !== "refused") return { outcome: "failed", detail: code };
  const why = message.match(/blocked by policy: (.*?)\.?$/s)?.[1];
  return { outcome: "refused", detail: why && shorten(harmlessSentence(why), 200) };
}
