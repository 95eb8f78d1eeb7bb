import * as z from "zod";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { destinationFields, namesItsDestination, renderTransfer, transfer } from "./_lib/transfer.ts";

export default defineTool({
  name: "fs_copy_file",
  level: "L2",
  description: "Copy one file, with its mode and modification time.",
  input: z.object({ source: pathField("read"), ...destinationFields }).check(namesItsDestination),
  examples: [{ source: "config.sample.json", destination: "config.json" }],
  run: (args, ctx) => transfer({ ...args, copy: true, filesOnly: true }, ctx),
  cli: { positionals: ["source", "destination"] },
  render: renderTransfer,
});
