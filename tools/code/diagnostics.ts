import * as z from "zod";
import { advice } from "#base/advice.ts";
import { counted } from "#base/text/strings.ts";
import {
  addImportFixes,
  type ComparedProblems,
  compareProblems,
  DeclinedRequest,
  dependentsOf,
  diagnose,
  type LanguageServer,
  loadErrors,
  MAX_DEPENDENTS,
  type Problem,
  ProjectFinder,
  renderProblem,
  serverTimeoutField,
  withServer,
} from "../_engines/lsp/mod.ts";
import { sortByPath } from "../_engines/search/mod.ts";
import { listPaths } from "../_engines/text/mod.ts";
import { pathField } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { ChangesSinceStart } from "./_lib/changes_since_start.ts";
import { affectedFiles, MAX_CHECKED_FILES, namedFiles } from "./_lib/files_to_check.ts";
import { continuationNotes, pageOf, placeOffsetField } from "./_lib/place_list.ts";

async function newProblems(
  paths: string[],
  changes: ChangesSinceStart,
  server: LanguageServer,
  ctx: Context,
): Promise<ComparedProblems> {
  const { project } = server;
  const { known, unknown } = await changes.sourcesOf(project);
  const unrecorded = unknown.map(({ path }) => path);
  const affected = new Set([
    ...unrecorded,
    ...unknown.length > 0 ? await dependentsOf(unknown, project, Infinity, ctx) : [],
  ]);
  const unjudged = await diagnose(paths.filter((path) => affected.has(path)), server, ctx);
  const { added, oldCount } = await compareProblems(
    paths.filter((path) => !affected.has(path)),
    known,
    server,
    ctx,
  );
  const names = (files: string[]): string => listPaths(files, files.length, ctx.view);
  if (unjudged.length > 0) {
    ctx.warn(
      `The history lacks the earlier text of ${
        names(unrecorded)
      }, so old problems there and in dependents are listed too.`,
    );
  }
  const fromDisk = changes.readFromDiskBy(server);
  if (oldCount > 0 && fromDisk.length > 0) {
    ctx.warn(`${names(fromDisk)} changed too. A problem that only this change causes is counted as old.`);
  }
  return { added: [...added, ...unjudged], oldCount };
}

/** Without `changes`, every problem is listed. */
async function check(
  paths: string[],
  changes: ChangesSinceStart | undefined,
  server: LanguageServer,
  ctx: Context,
): Promise<{ problems: Problem[]; oldCount: number }> {
  const { profile } = server;
  if (profile.diagnosticsCaveat) ctx.warn(profile.diagnosticsCaveat);
  let compared: ComparedProblems;
  try {
    compared = changes
      ? await newProblems(paths, changes, server, ctx)
      : { added: await diagnose(paths, server, ctx), oldCount: 0 };
  } catch (error) {
    const problems = error instanceof DeclinedRequest ? await loadErrors(paths, server, ctx) : [];
    if (problems.every(({ severity }) => severity !== "error")) throw error;
    return { problems, oldCount: 0 };
  }
  const { added, oldCount } = compared;
  await addImportFixes(added, server, ctx);
  await server.open(paths.slice(0, server.maxOpened), ctx);
  const problems = [...await loadErrors(paths, server, ctx), ...added.map(({ problem }) => problem)];
  return { problems, oldCount };
}

export default defineTool({
  name: "code_diagnostics",
  level: "L3",
  stateful: true,
  // Not read-only: the server may be the project's own program, and may run its build scripts.
  hints: { destructive: false },
  description: "What your changes broke: new compiler errors and warnings, from the language server.",
  details:
    `Without paths it checks the files that have changed since the work began, and up to ${MAX_DEPENDENTS} that ` +
    "depend on them; with all, the whole workspace. An error in a project file such as tsconfig.json is always listed. " +
    `One call checks at most ${MAX_CHECKED_FILES} files. The CLI exits with 1 if it lists an error.`,
  input: z.object({
    paths: z.array(pathField("read")).min(1).optional()
      .describe("Files or folders; default: changed files and their dependents"),
    all: z.boolean().default(false).describe("Old problems too"),
    offset: placeOffsetField,
    timeout_sec: serverTimeoutField,
  }),
  examples: [{}, { paths: ["src", "main.py"], all: true }],
  async run({ paths, all, offset, timeout_sec }, ctx) {
    const finder = new ProjectFinder(
      ctx,
      advice`Without a server, ${{ tool: "proc_run" }} can run the compiler.`,
    );
    const changes = all ? undefined : await ChangesSinceStart.read(finder.languages, ctx);
    const byProject = changes && !paths
      ? await affectedFiles(changes, finder, ctx)
      : await namedFiles(paths ?? [ctx.settings.workspace], finder, ctx);
    let problems: Problem[] = [];
    let old_count = 0;
    for (const [project, files] of byProject) {
      const found = await withServer(
        project,
        timeout_sec,
        ctx,
        (server, timed) => check(files, changes, server, timed),
      );
      problems = problems.concat(found.problems);
      old_count += found.oldCount;
    }
    const sorted = sortByPath(problems, ({ severity, path }) => `${severity} ${path}`);
    const [diagnostics, continuation] = pageOf(sorted, offset, ctx.page());
    const error_count = problems.filter(({ severity }) => severity === "error").length;
    return {
      only_changed: !paths && !all,
      only_new: !all,
      file_count: [...byProject.values()].flat().length,
      error_count,
      warning_count: problems.length - error_count,
      old_count,
      ...continuation,
      diagnostics,
    };
  },
  cli: { positionals: ["paths"], exitCode: ({ error_count }) => error_count > 0 ? 1 : 0 },
  render({ only_new, file_count, error_count, warning_count, old_count, diagnostics }, view) {
    const all = view.args({ all: true });
    if (file_count === 0) {
      return `Nothing was checked, as no source file is known to have changed or to depend on a change. ${all} checks them all.`;
    }
    const age = only_new ? "new " : "";
    const counts = `${counted(error_count, `${age}error`)} and ${counted(warning_count, `${age}warning`)}`;
    const old = old_count > 0 ? `; ${counted(old_count, "old problem")}, which ${all} lists` : "";
    return [
      `${counts} in ${counted(file_count, "checked file")}${old}`,
      ...diagnostics.map((problem) => renderProblem(problem, view)),
    ].join("\n");
  },
  notes: (result, view) => continuationNotes(result, view),
});
