// Asks the server which import would cure an error.
import type { CodeAction, CompletionItem, CompletionList } from "vscode-languageserver-protocol";
import type { Context } from "../../tool.ts";
import { filesHolding, wordPattern } from "../search/mod.ts";
import { diagnose, type Finding } from "./diagnostics.ts";
import { noneIfDeclined, paramsOf } from "./requests.ts";
import type { LanguageServer } from "./server.ts";
import { uriOf } from "./source_text.ts";
import { canOpen } from "./whole_answer.ts";

/** Each takes the server up to a second. */
const MAX_ERRORS_ASKED = 8;
const MAX_CHOICES = 3;
const MAX_FILES_LOADED = 20;
const UNKNOWN_NAME =
  /cannot find (name|type|value|function)|not defined|undefined|undeclared|unresolved|cannot be resolved|unknown type|no (member|template|type) named|no such|incomplete type/i;
const ADDS_IMPORT = /^(add import|update import|import|include|add include)\b/i;

async function fromQuickFixes(
  { source, diagnostic }: Finding,
  server: LanguageServer,
  ctx: Context,
): Promise<string[]> {
  const actions = await server.connection.request<CodeAction[] | null>("textDocument/codeAction", {
    textDocument: { uri: uriOf(source.path) },
    range: diagnostic.range,
    context: { diagnostics: [diagnostic], only: ["quickfix"] },
  }, ctx.signal);
  return (actions ?? []).map(({ title }) => title).filter((title) => ADDS_IMPORT.test(title));
}

async function fromCompletions(
  { source, diagnostic }: Finding,
  server: LanguageServer,
  ctx: Context,
): Promise<string[]> {
  const offset = source.offsetOf(diagnostic.range.end);
  const name = source.text.slice(source.offsetOf(diagnostic.range.start), offset);
  if (!/^\p{ID_Continue}+$/u.test(name)) return [];
  // It offers only the names of the files that it has read.
  const defining = `^(class |(async )?def )${wordPattern(name)}|^${name} *[:=]`;
  const holders = await filesHolding(defining, { path: server.project.root }, ctx);
  await diagnose(holders.filter((path) => canOpen(path, server)).slice(0, MAX_FILES_LOADED), server, ctx);
  const list = await server.connection.request<CompletionList | null>(
    "textDocument/completion",
    paramsOf({ source, offset }),
    ctx.signal,
  );
  return (list?.items ?? []).filter(({ label }) => label === name)
    .flatMap(({ data }: CompletionItem) => data?.autoImportText ?? []);
}

/** Sets `fix` on the first errors about an unknown name, where the server knows an import for it. */
export async function addImportFixes(
  findings: Finding[],
  server: LanguageServer,
  ctx: Context,
): Promise<void> {
  const curable = findings.filter(({ problem }) =>
    problem.severity === "error" && UNKNOWN_NAME.test(problem.message)
  );
  const distinct = Map.groupBy(curable, ({ problem }) => `${problem.path} ${problem.message}`);
  const ask = server.profile.completesImports ? fromCompletions : fromQuickFixes;
  for (const [finding] of distinct.values().take(MAX_ERRORS_ASKED)) {
    await server.openAsRead([finding.source], ctx);
    const choices = new Set(await ask(finding, server, ctx).catch(noneIfDeclined));
    if (choices.size > 0) finding.problem.fix = [...choices].slice(0, MAX_CHOICES).join("; or ");
  }
}
