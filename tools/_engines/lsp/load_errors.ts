// What is wrong with a project's own files, such as tsconfig.json or Cargo.toml. A server then goes on with what
// it has, so its answers look clean and whole though they are neither.
import { dirname, join } from "node:path";
import type { Diagnostic } from "vscode-languageserver-protocol";
import { sleep } from "#base/async/waiting.ts";
import { stat } from "#base/files/entries.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import type { Context } from "../../tool.ts";
import { findingsOf, type Problem } from "./diagnostics.ts";
import { languageIdOf } from "./languages.ts";
import type { LanguageServer } from "./server.ts";
import { SourceText, uriOf } from "./source_text.ts";
import { askTsserver, tsserverDiagnostics } from "./tsserver.ts";

const waitedFor = new WeakSet<LanguageServer>();

const START = { line: 0, character: 0 };
const atStart = (message: string): Diagnostic => ({ range: { start: START, end: START }, message });

/** Its wrapper drops the diagnostics of a tsconfig.json. */
async function fromTsserver(
  paths: string[],
  server: LanguageServer,
  { signal }: Context,
): Promise<Map<string, Diagnostic[]>> {
  const found = new Map<string, Diagnostic[]>();
  for (const [path] of Map.groupBy(paths.filter((each) => server.sourceOf(each)), dirname).values()) {
    type Info = { configFileName: string; languageServiceDisabled: boolean };
    const info = await askTsserver<Info>(
      "projectInfo",
      { file: uriOf(path), needFileNameList: false },
      server,
      signal,
    );
    const file = info.configFileName;
    // A file outside every project gets one whose name is made up.
    if (!file.endsWith(".json") || found.has(realLocation(file))) continue;
    const commands = ["semanticDiagnosticsSync", "compilerOptionsDiagnostics-full"];
    found.set(
      realLocation(file),
      info.languageServiceDisabled
        ? [
          atStart(
            "It includes so much JavaScript that TypeScript has switched itself off. Exclude build output.",
          ),
        ]
        : await tsserverDiagnostics(commands, { file, projectFileName: file }, server, signal),
    );
  }
  return found;
}

/** The errors in the project files that govern these sources, which the server has open and has answered about. */
export async function loadErrors(paths: string[], server: LanguageServer, ctx: Context): Promise<Problem[]> {
  const { project: { root, language }, state, profile, connection } = server;
  if (profile.loadErrorsDueMs && !waitedFor.has(server)) await sleep(profile.loadErrorsDueMs, ctx.signal);
  waitedFor.add(server);
  await connection.ping(ctx.signal);
  const found = profile.hasTsserver
    ? await fromTsserver(paths, server, ctx)
    : new Map<string, Diagnostic[]>();
  for (const [file, { diagnostics }] of state.published) {
    if (languageIdOf(file, language) || !server.stamps.has(file)) continue;
    if (paths.some((path) => isWithin(path, dirname(file)))) found.set(file, diagnostics);
  }
  const problems: Problem[] = [];
  for (const [file, diagnostics] of found) {
    if (diagnostics.length === 0 || ctx.paths.isDenied(file) || !stat(file)) continue;
    const errors = findingsOf(await SourceText.read(file, ctx), diagnostics).map(({ problem }) => problem)
      .filter(({ severity }) => severity === "error");
    for (const [first] of Map.groupBy(errors, ({ message }) => message).values()) problems.push(first);
  }
  if (problems.length > 0 || !state.loadError) return problems;
  const file = language.rootMarkers.map((name) => join(root, name)).find((each) => stat(each)) ?? root;
  const { message, isWarning } = state.loadError;
  return [
    findingsOf(new SourceText(file, ""), [{ ...atStart(message), severity: isWarning ? 2 : 1 }])[0].problem,
  ];
}

export async function warnOfLoadErrors(paths: string[], server: LanguageServer, ctx: Context): Promise<void> {
  const [first] = await loadErrors(paths, server, ctx);
  if (!first) return;
  const { path, line, message } = first;
  ctx.warn(
    `The project did not load cleanly, so uses may be missing. ${ctx.view.path(path)}:${line}: ${message}`,
  );
}
