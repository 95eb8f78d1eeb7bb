import * as z from "zod";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { renderReplacement, replaceInFile } from "./_lib/replace_in_file.ts";
import { countField, encodingField, expectedCountField, permanentField } from "./_lib/shared_fields.ts";

export default defineTool({
  name: "fs_replace_text",
  level: "L2",
  everyday: true,
  description: "Replace exact text in one file. Every other byte stays, and LF in `old` matches CRLF.",
  details: "Finding nothing is an error that shows the nearest line. Files up to 256 MB can be edited.",
  input: z.object({
    path: pathField("write"),
    old: z.string().min(1),
    new: z.string().default(""),
    count: countField,
    expected_count: expectedCountField,
    encoding: encodingField,
    permanent: permanentField,
  }),
  examples: [{ path: "src/config.ts", old: "retries = 3", new: "retries = 5", expected_count: 1 }],
  run: replaceInFile,
  cli: { positionals: ["path", "old", "new"] },
  render: renderReplacement,
});
