import type { ToolError } from "../../policy/_base/errors.ts";
import type { Settings } from "../../policy/settings.ts";
import { shorten } from "../../policy/_base/text.ts";
import type { Tool } from "../../tools/tool.ts";
import { markedValues } from "../pipeline/guard.ts";
import { appendEntry, type AuditEntry } from "./log_file.ts";
import { redactCommand, redactUrl, redactUrlsIn } from "./redact.ts";

/** A call that has ended. `args` is absent when it was refused before validation or failed it. */
export interface FinishedCall {
  tool: Tool;
  given: unknown;
  args?: Record<string, unknown>;
  result?: object;
  error?: ToolError;
  startedAt: number;
}

type Table = Record<string, unknown>;

const MAX_TARGETS = 20;
/** A shorter value, such as "1", would hide every word that happens to hold it. */
const MIN_SECRET = 4;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

/** Adds the call to the audit log. Only chosen fields are copied, so a new tool's text cannot leak into it. */
export function recordCall(call: FinishedCall, settings: Settings): void {
  try {
    const args: Table = Object(call.args ?? call.given);
    const result: Table = Object(call.result);
    appendEntry(settings.stateDir, {
      time: new Date(call.startedAt).toISOString(),
      tool: call.tool.name,
      level: call.tool.level,
      entrance: settings.entrance,
      workspace: settings.workspace,
      target: targetsOf(call.tool, args, result),
      reason: isText(args.reason) ? shorten(redactUrlsIn(args.reason), 300) : undefined,
      ...call.error ? outcomeOfError(call.error) : outcomeOfResult(call.tool, result),
      change_id: isText(result.change_id) ? result.change_id : undefined,
      duration_ms: Date.now() - call.startedAt,
    });
  } catch {
    // The call has had its effect, and a full or read-only state folder must not make it look failed.
  }
}

function targetsOf(tool: Tool, args: Table, result: Table): string[] {
  const marked = markedValues(tool, args).map(({ field, holder, key }) => {
    const value = holder[key];
    if (!field.command) return value;
    return (isText(value) || Array.isArray(value)) && redactCommand(value, secretsIn(holder.env));
  });
  // A patch and an undo name their files only in the result.
  const files = [result.files, result.paths].filter(Array.isArray).flat().map((file) => file?.path ?? file);
  const targets = [
    ...new Set([
      ...marked,
      ...[args.url, args.cdp_url].filter(isText).map(redactUrl),
      args.session_id ?? result.session_id,
      args.process_id ?? result.process_id,
      args.change_id,
      result.path,
      ...files,
    ].filter(isText)),
  ];
  const more = targets.length > MAX_TARGETS ? [`and ${targets.length - MAX_TARGETS} more`] : [];
  return [...targets.slice(0, MAX_TARGETS).map((target) => shorten(target, 400)), ...more];
}

function secretsIn(env: unknown): string[] {
  return Object.values(Object(env)).map(String).filter((value) => value.length >= MIN_SECRET);
}

type AuditOutcome = Pick<AuditEntry, "outcome" | "detail">;

/** Other messages may quote a file's line or typed text; the policy's quote only its own rules and paths. */
function outcomeOfError({ code, message }: ToolError): AuditOutcome {
  if (code !== "refused") return { outcome: "failed", detail: code };
  const why = message.match(/blocked by policy: (.*?)\.?$/s)?.[1];
  return { outcome: "refused", detail: why && shorten(redactUrlsIn(why), 200) };
}

function outcomeOfResult(tool: Tool, result: Table): AuditOutcome {
  const failures = result.failed_count ?? (result.summary as Table | undefined)?.non_zero_count;
  const detail = [
    result.dry_run === true && "dry run",
    result.timed_out === true && "timed out",
    result.cancelled === true && "cancelled",
    result.ready === false && "not ready",
    typeof result.returncode === "number" &&
    (result.returncode === -1 ? "not started" : `exit ${result.returncode}`),
    typeof failures === "number" && failures > 0 && `${failures} failed`,
  ].filter(Boolean).join(", ") || undefined;
  return { outcome: tool.cli?.exitCode?.(result) ? "failed" : "ok", detail };
}
