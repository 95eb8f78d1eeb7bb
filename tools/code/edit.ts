import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { dryRunField, pathField, rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { openTextFile, refuseElision, sightOf, transact, unlessForced } from "../_engines/transaction/mod.ts";
import { describeFault, requireSourceFile, sourceOf, symbolsOf } from "../_engines/syntax/mod.ts";
import { encodingFor, renderChange, SHORT_DIFF_LINES } from "../_engines/text/mod.ts";
import { targetOf } from "./_lib/edit_target.ts";
import { saveSource } from "./_lib/save_source.ts";
import { editSection } from "./_lib/section_edit.ts";
import { encodingField } from "./_lib/source_files.ts";
import { ACTIONS, SymbolEdit } from "./_lib/symbol_edit.ts";

const DONE = {
  replace: "replaced",
  insert_before: "inserted before",
  insert_after: "inserted after",
  delete: "deleted",
};

export default defineTool({
  name: "code_edit",
  level: "L2",
  description:
    "Replace, delete or insert beside a symbol; content is indented to fit. Its doc comment and decorators stay unless content has its own.",
  details:
    "A deleted symbol takes its doc comment and decorators with it. A name that fits several symbols is refused.",
  input: z.object({
    path: pathField("write"),
    symbol: z.string().trim().min(1).max(1000),
    action: z.enum(ACTIONS).default("replace"),
    content: z.string().optional(),
    line: z.number().int().min(1).optional().describe("Chooses among overloads"),
    dry_run: rare(dryRunField),
    force: rare(z.boolean().default(false).describe("Write what was refused as doubtful")),
    encoding: encodingField,
  }).refine(
    ({ action, content }) => action === "delete" || content?.trim(),
    "content is required. To remove a symbol, use the action delete.",
  ).refine(({ action, content }) => action !== "delete" || !content, "The action delete takes no content."),
  examples: [
    { path: "cart.py", symbol: "Cart.total", content: "def total(self): return sum(self.prices)" },
    { path: "src/cart.ts", symbol: "oldHelper", action: "delete" },
  ],
  async run(args, ctx) {
    const { path, action, content = "", dry_run } = args;
    const { signal, view } = ctx;
    if (!content.isWellFormed()) {
      throw new ToolError("encoding", "content holds half a character (a lone surrogate).");
    }
    const grammar = requireSourceFile(path, view.path(path));
    const { value, change_id } = await transact(ctx, { dryRun: dry_run, plansSlowly: true }, async (plan) => {
      const file = await openTextFile(plan, path, encodingFor(path, ctx, args.encoding));
      const source = sourceOf(path, file.shown, grammar, file.raw);
      const [symbols] = await symbolsOf([source], { signal, withComments: true });
      const { symbol, content: code } = targetOf(source, symbols, { ...args, content }, view);
      const { splices, kept } = symbol.kind === "heading"
        ? editSection(source, symbol, action, code)
        : await new SymbolEdit(source, symbol).apply(action, code, signal);
      if ((action === "replace" || action === "delete") && !args.force) {
        refuseElision({ raw: source.text, shown: file.shown }, splices);
        const { isStale } = await sightOf(file.real, file.bytes, [
          source.lineAt(symbol.start),
          source.lineAt(symbol.end),
        ]);
        if (isStale) {
          throw unlessForced(
            `${file.shown} has changed since it was read, and ${symbol.name} may have.`,
            "Read it again.",
          );
        }
      }
      const { changed, diff } = await saveSource(plan, file, source, splices, signal);
      return { source, symbol, kept, changed, diff: diff(dry_run ? Infinity : SHORT_DIFF_LINES) };
    });
    const { source, symbol: { name, headStart }, kept, changed, diff } = value;
    if (source.fault) ctx.warn(`Before this edit: ${describeFault(source, view.path(path))}.`);
    const wasExported = source.text.startsWith("export ", headStart);
    if (action === "replace" && wasExported && !/\bexport\b/.test(content)) {
      ctx.warn(`${name} was exported, and the new code is not.`);
    }
    return { path, symbol: name, action, kept, changed, dry_run, change_id, diff };
  },
  cli: { positionals: ["path", "symbol", "content"], stdinOnRequest: "content" },
  render(result, view) {
    const { path, symbol, action, kept, changed, dry_run } = result;
    if (!changed) return `${view.path(path)}: ${symbol} is already so; nothing was changed`;
    const keeping = kept.length > 0 ? `, keeping its ${kept.join(" and ")}` : "";
    const done = `${dry_run ? "dry run: would have " : ""}${DONE[action]} ${symbol}${keeping}`;
    return renderChange(`${view.path(path)}: ${done}`, result, view);
  },
});
