import * as z from "zod";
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
  name: "fs_replace_regex",
  level: "L2",
  description: "Replace a Python regex across one whole file.",
  details:
    "The pattern sees LF line endings. It is stopped after 5 s, plus 1 s for each 2 million characters.",
  input: z.object({
    path: pathField("write"),
    pattern: z.string().min(1),
    repl: z.string().default("").describe("Groups are \\1 or \\g<name>, not $1"),
    count: countField.default(0),
    flags: z.string().default("").describe("Any of imsxa"),
    expected_count: expectedCountField,
    encoding: encodingField,
    force: forceField,
    permanent: permanentField,
  }),
  examples: [{ path: "setup.py", pattern: 'version="(\\d+)\\.\\d+"', repl: 'version="\\1.0"' }],
  async run(args, ctx) {
    const { pattern, repl, flags, count } = args;
    return {
      ...await replaceInFile({ ...args, old: pattern, new: repl, regex: true }, ctx),
      pattern,
      flags,
      count,
    };
  },
  cli: { positionals: ["path", "pattern", "repl"] },
  render: renderReplacement,
});
