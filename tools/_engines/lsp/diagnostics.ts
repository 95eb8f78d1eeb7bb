// Gets a file's diagnostics in whichever way its server offers them.
import type { Diagnostic, FullDocumentDiagnosticReport } from "vscode-languageserver-protocol";
import { ToolError } from "#base/errors.ts";
import type { Context } from "../../tool.ts";
import type { LanguageServer } from "./server.ts";
import { type SourceText, uriOf } from "./source_text.ts";

/** A server that publishes may do so in several rounds, and never says which is the last. */
const QUIET_MS = 500;

interface TsserverDiagnostic {
  start: { line: number; offset: number };
  text: string;
  code: number;
  category: string;
}

async function fromTsserver(
  { connection }: LanguageServer,
  path: string,
  signal: AbortSignal,
): Promise<Diagnostic[]> {
  const found: TsserverDiagnostic[] = [];
  for (const command of ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"]) {
    const params = { command: "typescript.tsserverRequest", arguments: [command, { file: uriOf(path) }] };
    const reply = await connection.request<{ body?: TsserverDiagnostic[] }>(
      "workspace/executeCommand",
      params,
      signal,
    );
    if (!reply?.body) throw new ToolError("failed", "TypeScript's server gave no diagnostics.", "Try again.");
    found.push(...reply.body);
  }
  return found.map(({ start, text, code, category }) => {
    const position = { line: start.line - 1, character: start.offset - 1 };
    const severity = category === "error" ? 1 : category === "warning" ? 2 : 4;
    return { range: { start: position, end: position }, message: text, code, severity };
  });
}

async function diagnosticsOf(
  server: LanguageServer,
  path: string,
  signal: AbortSignal,
): Promise<Diagnostic[]> {
  const { profile, state, connection, capabilities } = server;
  if (profile.hasTsserver) return await fromTsserver(server, path, signal);
  const canBeAsked = (): boolean =>
    !!capabilities.diagnosticProvider || state.registered.has("textDocument/diagnostic");
  const hasSettled = (): boolean =>
    profile.parsesOnOpen || (state.isReady && performance.now() - state.lastPublishedAt > QUIET_MS);
  await connection.until(() => canBeAsked() || (server.hasPublished(path) && hasSettled()), signal);
  if (!canBeAsked()) return state.published.get(path)!.diagnostics;
  const params = { textDocument: { uri: uriOf(path) } };
  return (await connection.request<FullDocumentDiagnosticReport>("textDocument/diagnostic", params, signal))
    .items;
}

/** Each file's diagnostics, with the text that their positions refer to. */
export async function* diagnose(
  server: LanguageServer,
  paths: string[],
  ctx: Context,
): AsyncGenerator<[SourceText, Diagnostic[]]> {
  for (let start = 0; start < paths.length; start += server.maxOpened) {
    const batch = paths.slice(start, start + server.maxOpened);
    await server.open(batch, ctx);
    if (!server.profile.parsesOnOpen) await server.untilReady(ctx.signal);
    for (const path of batch) {
      yield [server.sourceOf(path)!, await diagnosticsOf(server, path, ctx.signal) ?? []];
    }
  }
}
