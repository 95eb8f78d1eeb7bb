import { defineTool } from "../tool.ts";
import { list, listInput, renderListing } from "./_lib/listing.ts";

export default defineTool({
  name: "fs_list_files",
  level: "L1",
  description: "As fs_list, but files only, with their sizes in bytes.",
  input: listInput,
  examples: [{ path: "src", recursive: true, pattern: "*.{ts,tsx}" }],
  run: (args, ctx) => list(args, true, ctx),
  cli: { positionals: ["path"] },
  render: renderListing,
  notes: ({ note }) => [`[${note}]`],
});
