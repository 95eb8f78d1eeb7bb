import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { dryRunField, pathField, rare } from "../fields.ts";
import { defineTool, type View } from "../tool.ts";
import { openTextFile, saveSplices } from "../_engines/transaction/text_file.ts";
import { transact } from "../_engines/transaction/transact.ts";
import { ambiguous, candidatesFor } from "../_engines/syntax/find_symbol.ts";
import { cutsConditional, hasPreprocessor } from "../_engines/syntax/preprocessor.ts";
import { requireSourceFile, type Source, sourceOf } from "../_engines/syntax/source.ts";
import { type CodeSymbol, symbolsOf } from "../_engines/syntax/symbols.ts";
import { renderChange } from "../_engines/text/change_text.ts";
import { diffOfSplices, SHORT_DIFF_LINES } from "../_engines/text/diff.ts";
import { fitSplices } from "../_engines/text/splice.ts";
import { encodingField } from "./_lib/source_files.ts";
import { ACTIONS, SymbolEdit } from "./_lib/symbol_edit.ts";

const DONE = {
  replace: "replaced",
  insert_before: "inserted before",
  insert_after: "inserted after",
  delete: "deleted",
};

/** Refuses a symbol that cannot be taken out without something else. */
function requireRemovable(source: Source, symbol: CodeSymbol, symbols: CodeSymbol[], view: View): void {
  const refusal = (cause: string): ToolError =>
    new ToolError("conflict", cause, `Nothing was changed. Edit it with ${view.tool("fs_replace_text")}.`);
  if (hasPreprocessor(source) && cutsConditional(source.slice(symbol))) {
    throw refusal(`${symbol.name} begins or ends inside an #if.`);
  }
  const other = symbols.find((each) =>
    each !== symbol && each.start === symbol.start && each.end === symbol.end
  );
  // `int a, b;` is two things, but `typedef struct a {...} b` is one with two names.
  if (other && ![symbol, other].some(({ kind }) => kind === "struct" || kind === "enum")) {
    throw refusal(`${symbol.name} shares its declaration with ${other.name}.`);
  }
}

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
    const grammar = requireSourceFile(path, view.path(path));
    const { value, change_id } = await transact(ctx, { dryRun: dry_run, plansSlowly: true }, async (plan) => {
      const file = await openTextFile(plan, path, args.encoding);
      const source = sourceOf(path, file.shown, grammar, file.raw);
      const [symbols] = await symbolsOf([source], { signal, withComments: true });
      const candidates = candidatesFor(source, symbols, args, view);
      if (candidates.length > 1) throw ambiguous(source, candidates, args, view);
      const [symbol] = candidates;
      if (action === "replace" || action === "delete") requireRemovable(source, symbol, symbols, view);
      const edit = new SymbolEdit(source, symbol);
      const splices = [...fitSplices(file.raw, await edit.splices(action, content, signal))];
      const changed = splices.some(({ start, end, text }) => file.raw.slice(start, end) !== text);
      if (changed) await saveSplices(plan, file, splices, signal);
      const diff = changed ? diffOfSplices(file.raw, splices, dry_run ? Infinity : SHORT_DIFF_LINES) : "";
      const wasExported = source.text.startsWith("export ", symbol.headStart);
      return { name: symbol.name, kept: edit.kept, wasExported, changed, diff };
    });
    const { name, kept, wasExported, changed, diff } = value;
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
