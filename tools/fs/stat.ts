import * as z from "zod";
import { pathField } from "../fields.ts";
import { formatBytes } from "../text.ts";
import { defineTool } from "../tool.ts";
import { describeEntry } from "./entry_facts.ts";

export default defineTool({
  name: "fs_stat",
  level: "L1",
  description: "Whether a path exists, with its kind, size, mode and times.",
  details: "Links are followed; `link_target` says that the path is one. Times are seconds since 1970.",
  input: z.object({ path: pathField("read") }),
  examples: [{ path: "package.json" }],
  run: ({ path }) => ({ path, ...describeEntry(path) }),
  cli: { positionals: ["path"], exitCode: ({ exists }) => exists ? 0 : 1 },
  render(result, view) {
    const name = view.path(result.path) + (result.link_target ? ` -> ${result.link_target}` : "");
    if (!result.exists) return `${name}: does not exist`;
    const size = result.kind === "file" && `${formatBytes(result.size_bytes)}`;
    const modified = `modified ${new Date(result.modified * 1000).toISOString()}`;
    return `${name}: ${
      [result.kind, size, result.mode && `mode ${result.mode}`, modified].filter(Boolean).join(", ")
    }`;
  },
});
