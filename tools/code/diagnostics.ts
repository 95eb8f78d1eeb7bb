import * as z from "zod";
import { counted, shorten } from "#base/text/strings.ts";
import { diagnose } from "../_engines/lsp/diagnostics.ts";
import { withServer } from "../_engines/lsp/pool.ts";
import { ProjectFinder } from "../_engines/lsp/project.ts";
import type { LanguageServer } from "../_engines/lsp/server.ts";
import { serverTimeoutField } from "../_engines/lsp/timeout_field.ts";
import { sortByPath } from "../_engines/search/selection.ts";
import { pathField } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { changedFiles, MAX_CHANGED_FILES, MAX_NAMED_FILES, namedFiles } from "./_lib/files_to_check.ts";
import { continuationNotes, pageOf, placeOffsetField } from "./_lib/place_list.ts";

const MAX_MESSAGE_CHARS = 600;
/** By the protocol's number. Its other two, information and hints, are an editor's decorations. */
const SEVERITIES: Record<number, Problem["severity"]> = { 1: "error", 2: "warning" };

interface Problem {
  path: string;
  line: number;
  column: number;
  severity: "error" | "warning";
  code?: string;
  message: string;
}

async function problemsIn(paths: string[], server: LanguageServer, ctx: Context): Promise<Problem[]> {
  if (server.profile.diagnosticsCaveat) ctx.warn(server.profile.diagnosticsCaveat);
  const problems: Problem[] = [];
  for await (const [source, diagnostics] of diagnose(server, paths, ctx)) {
    for (const { range, severity = 1, code, message } of diagnostics) {
      if (!SEVERITIES[severity]) continue;
      const { path, line, column } = source.placeOf(source.offsetOf(range.start));
      const text = (typeof message === "string" ? message : message.value).replace(/\s*\n\s*/g, " ");
      problems.push({
        path,
        line,
        column,
        severity: SEVERITIES[severity],
        code: code?.toString(),
        message: shorten(text, MAX_MESSAGE_CHARS),
      });
    }
  }
  return problems.sort((a, b) => a.line - b.line || a.column - b.column);
}

export default defineTool({
  name: "code_diagnostics",
  level: "L3",
  stateful: true,
  // Not read-only: the server may be the project's own program, and may run its build scripts.
  hints: { destructive: false },
  description: "Compiler errors and warnings, from the language server.",
  details:
    "Without paths it checks the workspace's files that changed or had problems since its last such call, " +
    `at first all of them, up to the ${MAX_CHANGED_FILES} latest. Files that only use a changed one are not checked: ` +
    `name their folder. One call checks at most ${MAX_NAMED_FILES} files. The CLI exits with 1 if there is an error.`,
  input: z.object({
    paths: z.array(pathField("read")).min(1).optional()
      .describe("Files or folders; default: changed since the last call"),
    offset: placeOffsetField,
    timeout_sec: serverTimeoutField,
  }),
  examples: [{}, { paths: ["src", "main.py"] }],
  async run({ paths, offset, timeout_sec }, ctx) {
    const finder = new ProjectFinder(
      ctx,
      `Without a server, ${ctx.view.tool("proc_run")} can run the compiler.`,
    );
    const { byProject, remember } =
      await (paths ? namedFiles(paths, finder, ctx) : changedFiles(finder, ctx));
    let problems: Problem[] = [];
    for (const [project, files] of byProject) {
      problems = problems.concat(
        await withServer(project, timeout_sec, ctx, (server, timed) => problemsIn(files, server, timed)),
      );
    }
    remember(problems.map(({ path }) => path));
    const sorted = sortByPath(problems, ({ severity, path }) => `${severity} ${path}`);
    const [diagnostics, continuation] = pageOf(sorted, offset, ctx);
    const error_count = problems.filter(({ severity }) => severity === "error").length;
    return {
      only_changed: !paths,
      file_count: [...byProject.values()].flat().length,
      error_count,
      warning_count: problems.length - error_count,
      ...continuation,
      diagnostics,
    };
  },
  cli: { positionals: ["paths"], exitCode: ({ error_count }) => error_count > 0 ? 1 : 0 },
  render({ only_changed, file_count, error_count, warning_count, diagnostics }, view) {
    if (file_count === 0) return "No source file has changed since the last call, which found no problem.";
    return [
      `${counted(error_count, "error")} and ${counted(warning_count, "warning")} in ${
        counted(file_count, "checked file")
      }${only_changed ? " (changed, or faulty before)" : ""}`,
      ...diagnostics.map(({ path, line, column, severity, code, message }) =>
        `${view.paint("path", view.path(path))}:${line}:${column}: ${severity}: ${message}${
          code ? ` [${code}]` : ""
        }`
      ),
    ].join("\n");
  },
  notes: (result, view) => continuationNotes(result, view),
});
