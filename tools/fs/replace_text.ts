import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { renderReplacement, replaceInFile } from "./_lib/replace_in_file.ts";
import {
  countField,
  encodingField,
  expectedCountField,
  forceField,
  permanentField,
} from "./_lib/shared_fields.ts";

export default defineTool({
  name: "fs_replace_text",
  level: "L2",
  everyday: true,
  description: "Replace exact text in one file. Every other byte stays, and LF in `old` matches CRLF.",
  details:
    "Finding nothing is an error that shows the nearest line. Over MCP, `new` is required, and several matches " +
    "need `count` or `expected_count`; the CLI replaces them all. Files up to 256 MB can be edited.",
  input: z.object({
    path: pathField("write"),
    old: z.string().min(1),
    new: z.string().optional(),
    count: countField.optional().describe("Needed for several matches: the first N; 0: all"),
    expected_count: expectedCountField,
    encoding: encodingField,
    force: forceField,
    permanent: permanentField,
  }),
  examples: [{ path: "src/config.ts", old: "retries = 3", new: "retries = 5", expected_count: 1 }],
  run(args, ctx) {
    const isMcp = ctx.view.entrance === "mcp";
    if (isMcp && args.new === undefined) {
      const next = advice`To delete the text, pass ${{ args: { new: "" } }}.`;
      throw new ToolError("invalid_arguments", "new is required.", next);
    }
    const mustBeUnique = isMcp && args.count === undefined && args.expected_count === undefined;
    return replaceInFile({ ...args, new: args.new ?? "", mustBeUnique }, ctx);
  },
  cli: { positionals: ["path", "old", "new"] },
  render: renderReplacement,
});
