// A move that also corrects the imports of and in what moved, as the language server says.
import { dirname } from "node:path";
import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import { type Advice, advice } from "#base/advice.ts";
import { lstat, requireFile } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { isWithin } from "#base/files/location.ts";
import { counted } from "#base/text/strings.ts";
import {
  adviseOnComponents,
  type EditedFiles,
  editedFiles,
  type LanguageServer,
  pathAfter,
  type PathMove,
  type ProjectEdit,
  projectEditOf,
  projectFiles,
  ProjectFinder,
  type RewrittenFile,
  rewrittenFiles,
  saveRewritten,
  type ServedProject,
  sourceGlobs,
  SourceText,
  uriOf,
  wholeAnswer,
  withServer,
} from "../../_engines/lsp/mod.ts";
import { type NotReached, notReached } from "../../_engines/search/mod.ts";
import type { Context } from "../../tool.ts";
import { completeImports, importPattern, movedName } from "./importers.ts";
import { type Transfer, transfer, type Transferred } from "./transfer.ts";

/** The project that most of the moving sources belong to, and those sources. */
async function movingSources(
  from: string,
  instead: Advice,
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
): Promise<{ answer: ProjectEdit; holders: string[] }> {
  const { filters } = server.capabilities.workspace!.fileOperations!.willRename!;
  const takesFolders = filters.some(({ pattern }) => pattern.matches !== "file");
  const files = (takesFolders ? [move.from] : sources)
    .map((path) => ({ oldUri: uriOf(path), newUri: uriOf(pathAfter(path, [move])) }));
  return await wholeAnswer(server, {
    about: await Promise.all(sources.slice(0, server.maxOpened).map((path) => SourceText.read(path, ctx))),
    pattern: importPattern(move.from, server),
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
): Promise<Transferred & { imports: EditedFiles & NotReached & { name: string } }> {
  const move = {
    from: ctx.paths.check(args.source, "entry"),
    to: ctx.paths.check(args.destination, "entry"),
  };
  const instead = advice`Nothing was moved. Move it without ${{
    args: { update_imports: true },
  }}, and correct the imports with ${{ tool: "fs_replace_batch" }}.`;
  const [project, sources] = await movingSources(move.from, instead, ctx);
  return await withServer(project, timeoutSeconds, ctx, async (server, timed) => {
    if (!server.capabilities.workspace?.fileOperations?.willRename) {
      throw new ToolError("unsupported", `${server.profile.name} cannot update imports.`, instead);
    }
    const { answer: { texts, moves }, holders } = await askForEdit(move, sources, server, timed);
    if (moves.length > 0) {
      throw new ToolError("unsupported", `${server.profile.name} would have to move further files.`, instead);
    }
    const staysInFolder = (path: string): boolean => dirname(pathAfter(path, [move])) === dirname(path);
    if (
      server.profile.namesFolderInFile && !sources.every((path) => staysInFolder(path) || texts.has(path))
    ) {
      throw new ToolError("failed", `${server.profile.name} would leave a package line as it is.`, instead);
    }
    const missed = await completeImports(move, holders, texts, server, timed);
    adviseOnComponents(missed, server, ctx);
    // A file that the move replaces must not be written back over the moved one.
    for (const path of texts.keys()) if (isWithin(path, move.to)) texts.delete(path);
    let rewritten: RewrittenFile[] = [];
    const moved = await transfer(args, ctx, async (plan, planMove) => {
      rewritten = await rewrittenFiles(plan, texts, server, ctx);
      await planMove(!rewritten.some(({ file }) => isWithin(file.real, move.from)));
      await saveRewritten(plan, rewritten, [move]);
    });
    return {
      ...moved,
      imports: {
        ...editedFiles(rewritten, [move], false, ctx.page(0.85)),
        name: movedName(move.from),
        ...notReached(missed.map((path) => pathAfter(path, [move])), ctx),
      },
    };
  });
}
