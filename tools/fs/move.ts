import * as z from "zod";
import { counted } from "#base/text/strings.ts";
import { type EditedFiles, renderEditedFiles, serverTimeoutField } from "../_engines/lsp/mod.ts";
import { type NotReached, renderNotReached } from "../_engines/search/mod.ts";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import {
  destinationFields,
  namesItsDestination,
  renderTransfer,
  transfer,
  type Transferred,
} from "./_lib/transfer.ts";

export default defineTool({
  name: "fs_move",
  level: "L2",
  description: "Move, rename or copy a file, a link or a folder. Missing parent folders are created.",
  details:
    "Moving a link moves the link alone. A copy follows a link given as the source, and keeps the links inside a folder. " +
    "With update_imports, which needs L3, the move and the corrected imports are one change.",
  input: z.object({
    source: pathField((args) => args.copy ? "read" : "entry"),
    ...destinationFields,
    copy: z.boolean().default(false),
    update_imports: z.boolean().default(false).describe("Through the language server"),
    timeout_sec: serverTimeoutField,
  }).check(namesItsDestination)
    .refine(
      ({ copy, update_imports }) => !(copy && update_imports),
      "update_imports is for a move, not a copy.",
    ),
  needs: ({ update_imports }) => update_imports ? { level: "L3", stateful: true } : undefined,
  examples: [{ source: "src/old", destination: "src/new" }, {
    source: "template",
    destination: "app",
    copy: true,
  }, { source: "src/cart.ts", destination: "src/shop/cart.ts", update_imports: true }],
  async run(args, ctx): Promise<Transferred & { imports?: EditedFiles & NotReached & { name: string } }> {
    if (!args.update_imports) return await transfer(args, ctx);
    const { moveWithImports } = await import("./_lib/move_with_imports.ts");
    return await moveWithImports(args, args.timeout_sec, ctx);
  },
  cli: { positionals: ["source", "destination"] },
  render({ imports, ...moved }, view) {
    if (!imports) return renderTransfer(moved, view);
    const updated = imports.file_count > 0
      ? `Updated imports in ${counted(imports.file_count, "file")}:`
      : "The language server found no import to update.";
    return [
      renderTransfer(moved, view),
      updated,
      ...renderEditedFiles(imports, view),
      ...renderNotReached(imports, imports.name, view),
    ].join("\n");
  },
});
