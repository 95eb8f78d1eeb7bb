import * as z from "zod";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { destinationFields, namesItsDestination, renderTransfer, transfer } from "./_lib/transfer.ts";

export default defineTool({
  name: "fs_move_file",
  level: "L2",
  description: "Move or rename one file, never a folder.",
  input: z.object({ source: pathField("entry"), ...destinationFields }).check(namesItsDestination),
  examples: [{ source: "draft.md", destination: "docs/guide.md" }],
  run: (args, ctx) => transfer({ ...args, copy: false, filesOnly: true }, ctx),
  cli: { positionals: ["source", "destination"] },
  render: renderTransfer,
});
