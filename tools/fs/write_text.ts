import * as z from "zod";
import { pathField, rare, withRole } from "../fields.ts";
import { countChars, counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { renderChange } from "../_engines/text/mod.ts";
import { encodingField, endsInSlash, forceField, permanentField } from "./_lib/shared_fields.ts";
import { writeText } from "./_lib/write_file.ts";

export default defineTool({
  name: "fs_write_text",
  level: "L2",
  description:
    "Write a whole file, or append to it. Read an existing file first. Its encoding and CRLF stay.",
  details:
    "Over MCP, a file is replaced only if it was read whole and has not changed since, or with `overwrite`.",
  input: z.object({
    path: pathField("write"),
    content: withRole("content", z.string()),
    append: z.boolean().default(false),
    overwrite: rare(z.boolean().default(false).describe("Over MCP: replace a file that was not read whole")),
    create_dirs: rare(z.boolean().default(true).describe("Create missing folders")),
    encoding: encodingField,
    newline: z.enum(["keep", "lf", "crlf"]).optional().describe(
      "Convert line endings; keep: to the file's",
    ),
    force: forceField,
    permanent: permanentField,
  }).refine(
    ({ path }) => !endsInSlash(path),
    "path ends in a slash, so it names no file. Add the file's name.",
  ),
  examples: [{ path: "notes/todo.md", content: "Buy tea" }, {
    path: "build.log",
    content: "done",
    append: true,
  }],
  async run(args, ctx) {
    const { path, content, append, overwrite, create_dirs } = args;
    const ifExists = append ? "append" : overwrite || ctx.view.entrance === "cli" ? "replace" : "seen";
    const { encoding, existed, change_id } = await writeText(
      { ...args, ifExists, makesParents: create_dirs },
      ctx,
    );
    return {
      path,
      mode: append ? "a" : "w",
      encoding,
      written_chars: countChars(content),
      created: !existed,
      change_id,
    };
  },
  cli: { positionals: ["path", "content"], stdin: "content" },
  render(result, view) {
    const verb = result.created ? "created with" : result.mode === "a" ? "appended" : "overwritten with";
    return renderChange(
      `${view.path(result.path)}: ${verb} ${counted(result.written_chars, "character")}`,
      result,
      view,
    );
  },
});
