import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import {
  editedFiles,
  pathAfter,
  planProjectEdit,
  ProjectFinder,
  renderEditedFiles,
  serverTimeoutField,
  withServer,
} from "../_engines/lsp/mod.ts";
import { notReached, renderNotReached } from "../_engines/search/mod.ts";
import { renderChange } from "../_engines/text/mod.ts";
import { transact } from "../_engines/transaction/mod.ts";
import { capField, dryRunField, rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { findLeftovers } from "./_lib/leftovers.ts";
import { requireNoClash } from "./_lib/name_clash.ts";
import { findTarget, requireOneSymbol, targetFields } from "./_lib/name_target.ts";
import { renderPlaces } from "./_lib/place_list.ts";
import { askForRename, atDefinition, requireOldName } from "./_lib/rename_edit.ts";
import { RenamePreview } from "./_lib/rename_preview.ts";

/** Some servers put in whatever text they are given. The prefix is of a private or a raw name. */
const IDENTIFIER = /^(r?#)?[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;

export default defineTool({
  name: "code_rename",
  level: "L3",
  stateful: true,
  description: "Rename a symbol everywhere, sparing namesakes, and list what still holds the old name.",
  details: "It uses the project's language server, and is one change that fs_undo takes back. " +
    "It is refused if the new name would capture, or collide with, another.",
  input: z.object({
    ...targetFields,
    new_name: z.string().refine(
      (name) => IDENTIFIER.test(name),
      "must be one name, without its class or module",
    ),
    dry_run: dryRunField,
    max_leftovers: rare(capField(8, 0, "How many places that still hold the old name to list")),
    timeout_sec: serverTimeoutField,
  }),
  examples: [
    { path: "src/cart.ts", symbol: "Cart.add", new_name: "addItem" },
    { path: "app.py", line: 12, column: 5, new_name: "total", dry_run: true },
  ],
  async run({ dry_run, max_leftovers, timeout_sec, ...args }, ctx) {
    const given = await findTarget(args, ctx);
    const { name: old_name, source: { path } } = given;
    if (old_name === args.new_name.replace(/^#/, "")) {
      throw new ToolError("invalid_arguments", `It is named ${old_name} already.`);
    }
    // The server replaces a private name's # too, and would so make it public.
    const isPrivate = given.source.text[given.offset - 1] === "#" && /\.[cm]?[jt]sx?$/.test(path);
    const new_name = isPrivate ? args.new_name.replace(/^#?/, "#") : args.new_name;
    const instead = advice`Without a server, ${{ tool: "code_rewrite" }} and ${{
      tool: "fs_replace_batch",
    }} replace by name.`;
    const project = new ProjectFinder(ctx, instead).require(path);
    return await withServer(project, timeout_sec, ctx, async (server, timed) => {
      const target = server.profile.aliasesImports ? await atDefinition(given, server, timed) : given;
      const { edit, references, holders } = await askForRename(target, new_name, server, timed);
      requireOneSymbol(given, edit.texts.get(path)?.map(({ range }) => range) ?? [], ctx);
      const preview = await RenamePreview.of(edit, server, timed);
      const answered = {
        name: old_name,
        path: target.source.path,
        holders,
        locations: preview.locations,
        references,
      };
      const leftovers = await findLeftovers(answered, server, timed);
      await requireNoClash({ target, newName: new_name, preview, references }, server, timed);
      const { value: rewritten, change_id } = await transact(ctx, { dryRun: dry_run }, async (plan) => {
        const rewritten = await planProjectEdit(plan, edit, server, ctx);
        for (const file of rewritten) requireOldName(file, old_name, new_name);
        return rewritten;
      });
      const places = preview.placesAfter(leftovers.spots, old_name, server);
      return {
        old_name,
        new_name,
        server: server.profile.name,
        dry_run,
        change_id,
        ...editedFiles(rewritten, edit.moves, dry_run, ctx.page(0.6)),
        moves: edit.moves,
        namesake_count: leftovers.namesakes,
        ...notReached(leftovers.notReached.map((each) => pathAfter(each, edit.moves)), ctx),
        leftover_count: places.length,
        leftovers: ctx.page(0.25).take(places.slice(0, max_leftovers)),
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
      ...renderNotReached(result, old_name, view),
      leftover_count > 0 && `"${old_name}" remains in ${counted(leftover_count, "other place")}${listed}:`,
      leftover_count + result.not_reached_count === 0 && `Nothing else holds "${old_name}".`,
      ...renderPlaces(leftovers, view),
    ].filter(Boolean).join("\n");
  },
});
