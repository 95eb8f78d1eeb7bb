// A move that also corrects the imports of and in what moved, as the language server says.
import { basename, dirname, extname } from "node:path";
import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import { lstat, requireFile } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { isWithin } from "#base/files/location.ts";
import { counted } from "#base/text/strings.ts";
import { type EditedFiles, editedFiles } from "../../_engines/lsp/edited_files.ts";
import { projectFiles } from "../../_engines/lsp/file_stamps.ts";
import { sourceGlobs } from "../../_engines/lsp/languages.ts";
import { pathAfter, type PathMove } from "../../_engines/lsp/path_moves.ts";
import { withServer } from "../../_engines/lsp/pool.ts";
import { ProjectFinder, type ServedProject } from "../../_engines/lsp/project.ts";
import type { LanguageServer } from "../../_engines/lsp/server.ts";
import { SourceText, uriOf } from "../../_engines/lsp/source_text.ts";
import { wholeAnswer } from "../../_engines/lsp/whole_answer.ts";
import {
  type ProjectEdit,
  projectEditOf,
  type RewrittenFile,
  rewrittenFiles,
  saveRewritten,
} from "../../_engines/lsp/workspace_edit.ts";
import type { Context } from "../../tool.ts";
import { type Transfer, transfer, type Transferred } from "./transfer.ts";

/** The project that most of the moving sources belong to, and those sources. */
async function movingSources(
  from: string,
  instead: string,
  ctx: Context,
): Promise<[ServedProject, string[]]> {
  const finder = new ProjectFinder(ctx, instead);
  const info = lstat(from);
  if (!info?.isDirectory) requireFile(info, ctx.view.path(from));
  const sources = info!.isFile
    ? [from]
    : await projectFiles(from, { names: sourceGlobs(finder.languages) }, ctx);
  if (sources.length === 0) {
    throw new ToolError("unsupported", `${ctx.view.path(from)} holds no source file.`, instead);
  }
  const [largest] = [...Map.groupBy(sources, (path) => finder.find(path)).values()].sort((a, b) =>
    b.length - a.length
  );
  if (largest.length < sources.length) {
    const others = counted(sources.length - largest.length, "file");
    ctx.warn(`The imports of ${others} in another language or project were not updated.`);
  }
  return [finder.require(largest[0]), largest];
}

async function askForEdit(
  move: PathMove,
  sources: string[],
  server: LanguageServer,
  ctx: Context,
): Promise<ProjectEdit> {
  const { filters } = server.capabilities.workspace!.fileOperations!.willRename!;
  const takesFolders = filters.some(({ pattern }) => pattern.matches !== "file");
  const files = (takesFolders ? [move.from] : sources)
    .map((path) => ({ oldUri: uriOf(path), newUri: uriOf(pathAfter(path, [move])) }));
  const name = basename(move.from, extname(move.from));
  return await wholeAnswer(server, {
    about: await Promise.all(sources.slice(0, server.maxOpened).map((path) => SourceText.read(path, ctx))),
    // An index file is imported by the name of its folder.
    word: /^(index|mod|__init__)$/.test(name) ? basename(dirname(move.from)) : name,
    ask: async () =>
      projectEditOf(
        await server.connection.request<WorkspaceEdit | null>(
          "workspace/willRenameFiles",
          { files },
          ctx.signal,
        ),
      ),
    filesIn: ({ texts }) => [...texts.keys()],
  }, ctx);
}

export async function moveWithImports(
  args: Transfer,
  timeoutSeconds: number,
  ctx: Context,
): Promise<Transferred & { imports: EditedFiles }> {
  const move = {
    from: ctx.paths.check(args.source, "entry"),
    to: ctx.paths.check(args.destination, "entry"),
  };
  const instead = `Nothing was moved. Move it without update_imports, and correct them with ${
    ctx.view.tool("fs_replace_batch")
  }.`;
  const [project, sources] = await movingSources(move.from, instead, ctx);
  return await withServer(project, timeoutSeconds, ctx, async (server, timed) => {
    if (!server.capabilities.workspace?.fileOperations?.willRename) {
      throw new ToolError("unsupported", `${server.profile.name} cannot update imports.`, instead);
    }
    const { texts, moves } = await askForEdit(move, sources, server, timed);
    if (moves.length > 0) {
      throw new ToolError("unsupported", `${server.profile.name} would have to move further files.`, instead);
    }
    // A file that the move replaces must not be written back over the moved one.
    for (const path of texts.keys()) if (isWithin(path, move.to)) texts.delete(path);
    let rewritten: RewrittenFile[] = [];
    const moved = await transfer(args, ctx, async (plan, planMove) => {
      rewritten = await rewrittenFiles(plan, texts, server, ctx);
      await planMove(!rewritten.some(({ file }) => isWithin(file.real, move.from)));
      await saveRewritten(plan, rewritten, [move]);
    });
    return { ...moved, imports: editedFiles(rewritten, [move], false, ctx) };
  });
}
