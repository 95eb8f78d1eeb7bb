// Puts the errors that an edit has caused into that edit's own reply, if a server is running anyway.
import { advice } from "#base/advice.ts";
import { stat } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import { counted, shorten } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import type { EditedFile } from "../transaction/mod.ts";
import { dependentsOf, MAX_DEPENDENTS } from "./dependents.ts";
import { diagnose, type Problem, renderProblem } from "./diagnostics.ts";
import { addImportFixes } from "./import_fixes.ts";
import { languageIdOf } from "./languages.ts";
import { compareProblems } from "./new_problems.ts";
import type { ServedProject } from "./project.ts";
import type { LanguageServer } from "./server.ts";
import { type ChangedSource, isTooLargeToOpen, SourceText } from "./source_text.ts";
import { canOpen } from "./whole_answer.ts";

const MAX_WAIT_MS = 2000;
const MAX_ERRORS_SHOWN = 8;
const MAX_MESSAGE_CHARS = 200;
/** The files are checked in growing batches, so that what was found in time can be told. */
const FIRST_BATCH = 10;

export interface RunningServer {
  project: ServedProject;
  /** Runs `work` once the server knows of the edit. Rejects if it would have to be started anew for that. */
  use(signal: AbortSignal, work: (server: LanguageServer) => Promise<void>): Promise<void>;
}

/** Adds to `errors` as it goes. False if not all could be judged. */
async function findErrors(
  files: EditedFile[],
  errors: Problem[],
  server: LanguageServer,
  ctx: Context,
): Promise<boolean> {
  // A file that was moved here or appended to comes without its bytes, so its errors may be new or old.
  const unknown = files.filter(({ path, before, after }) => !before && !after && stat(path)).map(({ path }) =>
    path
  );
  const changes: ChangedSource[] = [];
  for (const { path, before } of files.filter(({ path }) => !unknown.includes(path))) {
    changes.push({ path, before: before && await SourceText.decode(path, before, ctx) });
  }
  const dependents = await dependentsOf(changes, server.project, 1, ctx);
  const left = [...changes.map(({ path }) => path).filter((path) => stat(path)), ...dependents]
    .filter((path) => canOpen(path, server));
  for (let size = FIRST_BATCH; left.length > 0; size *= 4) {
    const { added } = await compareProblems(left.splice(0, size), changes, server, ctx);
    for (const { problem } of added) if (problem.severity === "error") errors.push(problem);
    await addImportFixes(added, server, ctx);
  }
  const unjudged = await diagnose(unknown, server, ctx);
  return dependents.length <= MAX_DEPENDENTS && unjudged.every(({ problem }) => problem.severity !== "error");
}

/** Never fails, as the edit has been made. */
export async function checkEdit(files: EditedFile[], servers: RunningServer[], ctx: Context): Promise<void> {
  const timed = { ...ctx, signal: AbortSignal.any([ctx.signal, AbortSignal.timeout(MAX_WAIT_MS)]) };
  const errors: Problem[] = [];
  let isFinished = true;
  await Promise.all(servers.map(async ({ project, use }) => {
    const sources = files.filter(({ path }) =>
      isWithin(path, project.root) && languageIdOf(path, project.language) && !isTooLargeToOpen(path)
    );
    if (sources.length === 0) return;
    await use(timed.signal, async (server) => {
      if (!await findErrors(sources, errors, server, timed)) isFinished = false;
    }).catch(() => isFinished = false);
  }));
  const lines = new Set(
    errors.map((each) =>
      renderProblem({ ...each, message: shorten(each.message, MAX_MESSAGE_CHARS) }, ctx.view)
    ),
  );
  const diagnostics = { tool: "code_diagnostics" };
  if (lines.size > 0) {
    const rest = lines.size > MAX_ERRORS_SHOWN
      ? [ctx.view.advice(advice`${diagnostics} lists the rest.`)]
      : [];
    const shown = [...lines].slice(0, MAX_ERRORS_SHOWN);
    ctx.warn([`This edit caused ${counted(lines.size, "new error")}:`, ...shown, ...rest].join("\n"));
  }
  if (!isFinished) {
    ctx.warn(ctx.view.advice(advice`The check for new errors did not finish; ${diagnostics} does it.`));
  }
}
