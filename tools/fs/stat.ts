import * as z from "zod";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { describeEntry, renderEntry } from "./_lib/entry_facts.ts";

export default defineTool({
  name: "fs_stat",
  level: "L1",
  description: "Whether a path exists, with its kind, size, mode and times.",
  details: "Links are followed; `link_target` says that the path is one. Times are seconds since 1970.",
  input: z.object({ path: pathField("read") }),
  examples: [{ path: "package.json" }],
  run: ({ path }) => ({ path, ...describeEntry(path) }),
  cli: { positionals: ["path"], exitCode: ({ exists }) => exists ? 0 : 1 },
  render: renderEntry,
});
