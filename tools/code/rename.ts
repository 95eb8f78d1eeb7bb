import * as z from "zod";
import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { transact } from "../_engines/transaction/transact.ts";
import { editedFiles, renderEditedFiles } from "../_engines/lsp/edited_files.ts";
import { withServer } from "../_engines/lsp/pool.ts";
import { ProjectFinder } from "../_engines/lsp/project.ts";
import type { LanguageServer } from "../_engines/lsp/server.ts";
import { pathOfUri, SourceText } from "../_engines/lsp/source_text.ts";
import { serverTimeoutField } from "../_engines/lsp/timeout_field.ts";
import { wholeAnswer, wordPattern } from "../_engines/lsp/whole_answer.ts";
import {
  isOwnFile,
  planProjectEdit,
  type ProjectEdit,
  projectEditOf,
  type RewrittenFile,
} from "../_engines/lsp/workspace_edit.ts";
import { listPaths, renderChange } from "../_engines/text/change_text.ts";
import { withLf } from "../_engines/text/splice.ts";
import { capField, dryRunField, rare } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { findLeftovers } from "./_lib/leftovers.ts";
import {
  definitionsOf,
  findTarget,
  namesATarget,
  type NameTarget,
  paramsOf,
  requireOneSymbol,
  targetFields,
  unknownTarget,
} from "./_lib/name_target.ts";
import { fittingItems, renderPlaces } from "./_lib/place_list.ts";
import { addUnlistedUses } from "./_lib/unlisted_uses.ts";

/** Some servers put in whatever text they are given. The prefix is of a private or a raw name. */
const IDENTIFIER = /^(r?#)?[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;

/** Asked at an imported name, TypeScript would only give the import an alias. */
async function atDefinition(target: NameTarget, server: LanguageServer, ctx: Context): Promise<NameTarget> {
  await server.openAsRead([target.source], ctx);
  const [definition] = await definitionsOf(target, server, ctx.signal);
  const path = definition && pathOfUri(definition.uri);
  if (!path || path === target.source.path || ctx.paths.isDenied(path) || !isOwnFile(path, server)) {
    return target;
  }
  const source = await SourceText.read(path, ctx);
  const [offset, end] = [definition.range.start, definition.range.end].map((each) => source.offsetOf(each));
  return source.text.slice(offset, end) === target.name ? { ...target, source, offset } : target;
}

async function askForEdit(
  target: NameTarget,
  newName: string,
  server: LanguageServer,
  ctx: Context,
): Promise<ProjectEdit> {
  const params = { ...paramsOf(target), newName };
  const edit = await wholeAnswer(server, {
    about: [target.source],
    word: target.name,
    async ask() {
      const edit = projectEditOf(
        await server.connection.request<WorkspaceEdit | null>("textDocument/rename", params, ctx.signal),
      );
      if (server.profile.renamesOnlyListedFiles && edit.texts.size > 0) {
        await addUnlistedUses(edit, target, newName, server, ctx);
      }
      return edit;
    },
    filesIn: ({ texts }) => [...texts.keys()],
  }, ctx);
  if (edit.texts.size === 0) throw unknownTarget(target, server, ctx);
  return edit;
}

/** A server whose index is behind the disk would put the new name in the wrong place. */
function requireOldName({ file, splices }: RewrittenFile, oldName: string, newName: string): void {
  const text = withLf(file.raw);
  if (splices.every((each) => each.text !== newName || text.slice(each.start, each.end).includes(oldName))) {
    return;
  }
  const cause = `The language server would replace text other than "${oldName}" in ${file.shown}.`;
  throw new ToolError("conflict", cause, "Nothing was changed. Its index may be out of date; try again.");
}

/** A clash can change what a name refers to without any compiler error. */
function warnIfTaken(rewritten: RewrittenFile[], newName: string, { warn, view }: Context): void {
  const word = new RegExp(wordPattern(newName));
  const holders = rewritten.filter(({ file }) => word.test(file.raw)).map(({ file }) => file.real);
  if (holders.length === 0) return;
  warn(
    `"${newName}" already stood in ${
      listPaths(holders, holders.length, view)
    }. Check that it does not clash.`,
  );
}

export default defineTool({
  name: "code_rename",
  level: "L3",
  stateful: true,
  description: "Rename a symbol everywhere, sparing namesakes, and list what still holds the old name.",
  details: "It uses the project's language server, and is one change that fs_undo takes back. " +
    "Not every server notices that the new name is taken or reserved, so follow it with code_diagnostics.",
  input: z.object({
    ...targetFields,
    new_name: z.string().refine(
      (name) => IDENTIFIER.test(name),
      "must be one name, without its class or module",
    ),
    dry_run: dryRunField,
    max_leftovers: rare(capField(8, 0, "How many places that still hold the old name to list")),
    timeout_sec: serverTimeoutField,
  }).check(namesATarget),
  examples: [
    { path: "src/cart.ts", symbol: "Cart.add", new_name: "addItem" },
    { path: "app.py", line: 12, column: 5, new_name: "total", dry_run: true },
  ],
  async run({ dry_run, max_leftovers, timeout_sec, ...args }, ctx) {
    const path = ctx.paths.check(args.path, "read");
    const given = await findTarget(await SourceText.read(path, ctx), args, ctx);
    const old_name = given.name;
    if (old_name === args.new_name.replace(/^#/, "")) {
      throw new ToolError("invalid_arguments", `It is named ${old_name} already.`);
    }
    // The server replaces a private name's # too, and would so make it public.
    const isPrivate = given.source.text[given.offset - 1] === "#" && /\.[cm]?[jt]sx?$/.test(path);
    const new_name = isPrivate ? args.new_name.replace(/^#?/, "#") : args.new_name;
    const instead = `Without a server, ${ctx.view.tool("code_rewrite")} and ${
      ctx.view.tool("fs_replace_batch")
    } replace by name.`;
    const project = new ProjectFinder(ctx, instead).require(path);
    return await withServer(project, timeout_sec, ctx, async (server, timed) => {
      const target = server.profile.aliasesImports ? await atDefinition(given, server, timed) : given;
      const edit = await askForEdit(target, new_name, server, timed);
      requireOneSymbol(given, edit.texts.get(path)?.map(({ range }) => range) ?? [], ctx);
      const { places, namesakes } = await findLeftovers(old_name, edit, server, timed);
      const { value: rewritten, change_id } = await transact(ctx, { dryRun: dry_run }, async (plan) => {
        const rewritten = await planProjectEdit(plan, edit, server, ctx);
        for (const file of rewritten) requireOldName(file, old_name, new_name);
        return rewritten;
      });
      warnIfTaken(rewritten, new_name, ctx);
      return {
        old_name,
        new_name,
        server: server.profile.name,
        dry_run,
        change_id,
        ...editedFiles(rewritten, edit.moves, dry_run, { ...ctx, budget: ctx.budget * 0.7 }),
        moves: edit.moves,
        namesake_count: namesakes,
        leftover_count: places.length,
        leftovers: fittingItems(places.slice(0, max_leftovers), ctx.budget * 0.25, ctx),
      };
    });
  },
  cli: { positionals: ["path", "symbol", "new_name"] },
  render(result, view) {
    const { old_name, edit_count, file_count, namesake_count, leftover_count, leftovers } = result;
    const done = `${
      result.dry_run ? "Dry run: would rename" : "Renamed"
    } ${old_name} to ${result.new_name}: ${counted(edit_count, "edit")} in ${counted(file_count, "file")}`;
    const listed = leftovers.length < leftover_count ? `; the likeliest ${leftovers.length}` : "";
    return [
      renderChange(done, result, view),
      ...result.moves.map(({ from, to }) => `${view.path(from)} -> ${view.path(to)}`),
      ...renderEditedFiles(result, view),
      namesake_count > 0 &&
      `Left alone: ${counted(namesake_count, "use")} of other symbols named ${old_name}.`,
      leftover_count === 0
        ? `Nothing else holds "${old_name}".`
        : `"${old_name}" remains in ${
          counted(leftover_count, "other place")
        }, such as strings and comments${listed}:`,
      ...renderPlaces(leftovers, view),
    ].filter(Boolean).join("\n");
  },
});
