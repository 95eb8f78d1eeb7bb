import { defineTool } from "../tool.ts";
import { list, listInput, renderListing } from "./_lib/listing.ts";

export default defineTool({
  name: "fs_list",
  level: "L1",
  description: "List a folder's files and folders. A recursive list skips ignored files and .git.",
  input: listInput,
  examples: [{ path: "src" }, { depth: 2 }, { path: ".", recursive: true, pattern: "*.md" }],
  run: (args, ctx) => list(args, false, ctx),
  cli: { positionals: ["path"] },
  render: renderListing,
  notes: ({ note }) => [`[${note}]`],
});
