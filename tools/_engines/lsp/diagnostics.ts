// Gets files' problems in whichever way their server offers them.
import type { Diagnostic, FullDocumentDiagnosticReport } from "vscode-languageserver-protocol";
import { shorten } from "#base/text/strings.ts";
import type { Context, View } from "../../tool.ts";
import { listPaths } from "../text/mod.ts";
import { DeclinedRequest } from "./connection.ts";
import type { LanguageServer } from "./server.ts";
import { type SourceText, uriOf } from "./source_text.ts";
import { tsserverDiagnostics } from "./tsserver.ts";

/** A server that publishes may do so in several rounds, and never says which is the last. */
const QUIET_MS = 500;
const MAX_MESSAGE_CHARS = 600;
/** By the protocol's number. Its other two, information and hints, are an editor's decorations. */
const SEVERITIES: Record<number, Problem["severity"]> = { 1: "error", 2: "warning" };

/** A diagnostic as replies give it. */
export interface Problem {
  path: string;
  line: number;
  column: number;
  severity: "error" | "warning";
  code?: string;
  message: string;
  /** The import that would cure it, in the server's words. */
  fix?: string;
}

/** A problem, with the diagnostic and the text that it was made from. */
export interface Finding {
  problem: Problem;
  diagnostic: Diagnostic;
  source: SourceText;
}

/** The errors and warnings among a file's diagnostics, in the order of the text. */
export function findingsOf(source: SourceText, diagnostics: Diagnostic[]): Finding[] {
  return diagnostics.flatMap((diagnostic) => {
    const { range, code, message } = diagnostic;
    const severity = SEVERITIES[diagnostic.severity ?? 1];
    if (!severity) return [];
    const { path, line, column } = source.placeOf(source.offsetOf(range.start));
    const text = (typeof message === "string" ? message : message.value).replace(/\s*\n\s*/g, " ");
    const problem = {
      path,
      line,
      column,
      severity,
      code: code?.toString(),
      message: shorten(text, MAX_MESSAGE_CHARS),
    };
    return { problem, diagnostic, source };
  }).sort(({ problem: a }, { problem: b }) => a.line - b.line || a.column - b.column);
}

export function renderProblem(
  { path, line, column, severity, code, message, fix }: Problem,
  view: View,
): string {
  return `${view.paint("path", view.path(path))}:${line}:${column}: ${severity}: ${message}` +
    `${code ? ` [${code}]` : ""}${fix ? ` Fix: ${fix}` : ""}`;
}

async function diagnosticsOf(
  server: LanguageServer,
  path: string,
  signal: AbortSignal,
): Promise<Diagnostic[]> {
  const { profile, state, connection } = server;
  const uri = uriOf(path);
  if (profile.hasTsserver) {
    const commands = ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"];
    return await tsserverDiagnostics(commands, { file: uri }, server, signal);
  }
  if (profile.refreshCommand) {
    state.published.delete(path);
    await connection.request("workspace/executeCommand", profile.refreshCommand(uri), signal);
    if (server.hasPublished(path)) return state.published.get(path)!.diagnostics;
  }
  const hasSettled = (): boolean =>
    profile.parsesOnOpen || (state.isReady && performance.now() - state.lastPublishedAt > QUIET_MS);
  await connection.until(
    () => server.answersDiagnostics || (server.hasPublished(path) && hasSettled()),
    signal,
  );
  if (!server.answersDiagnostics) return state.published.get(path)!.diagnostics;
  const params = { textDocument: { uri } };
  const report = await connection.request<FullDocumentDiagnosticReport>(
    "textDocument/diagnostic",
    params,
    signal,
  );
  return report.items ?? [];
}

/** Warns of the files that the server declines to check, and fails if those are all. */
export async function diagnose(paths: string[], server: LanguageServer, ctx: Context): Promise<Finding[]> {
  const findings: Finding[][] = [];
  const declined = new Map<string, DeclinedRequest>();
  for (let start = 0; start < paths.length; start += server.maxOpened) {
    const batch = paths.slice(start, start + server.maxOpened);
    await server.open(batch, ctx);
    if (!server.profile.parsesOnOpen) await server.untilReady(ctx.signal);
    for (const path of batch) {
      try {
        findings.push(findingsOf(server.sourceOf(path)!, await diagnosticsOf(server, path, ctx.signal)));
      } catch (error) {
        if (!(error instanceof DeclinedRequest)) throw error;
        declined.set(path, error);
      }
    }
  }
  const [reason] = declined.values();
  if (reason && findings.length === 0) throw reason;
  if (reason) {
    ctx.warn(`${listPaths([...declined.keys()], declined.size, ctx.view)} went unchecked. ${reason.message}`);
  }
  return findings.flat();
}
