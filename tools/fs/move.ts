import * as z from "zod";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { destinationFields, namesItsDestination, renderTransfer, transfer } from "./_lib/transfer.ts";

export default defineTool({
  name: "fs_move",
  level: "L2",
  description: "Move, rename or copy a file, a link or a folder. Missing parent folders are created.",
  details:
    "Moving a link moves the link alone. A copy follows a link given as the source, and keeps the links inside a folder.",
  input: z.object({
    source: pathField((args) => args.copy ? "read" : "entry"),
    ...destinationFields,
    copy: z.boolean().default(false),
  }).check(namesItsDestination),
  examples: [{ source: "src/old", destination: "src/new" }, {
    source: "template",
    destination: "app",
    copy: true,
  }],
  run: transfer,
  cli: { positionals: ["source", "destination"] },
  render: renderTransfer,
});
