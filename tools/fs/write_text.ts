import * as z from "zod";
import { pathField, rare, withRole } from "../fields.ts";
import { countChars, counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { transact } from "../_engines/transaction/transact.ts";
import { renderChange } from "../_engines/text/change_text.ts";
import { warnWithUndo } from "./_lib/accidents.ts";
import { encodingField, endsInSlash, permanentField } from "./_lib/shared_fields.ts";
import { planTextWrite } from "./_lib/write_file.ts";

export default defineTool({
  name: "fs_write_text",
  level: "L2",
  description: "Write a whole file, or append to it. Its BOM, mode and links stay.",
  input: z.object({
    path: pathField("write"),
    content: withRole("content", z.string()),
    append: z.boolean().default(false),
    create_dirs: rare(z.boolean().default(true).describe("Create missing folders")),
    encoding: encodingField,
    newline: z.enum(["keep", "lf", "crlf"]).optional().describe(
      "Convert line endings; keep: to the file's. Default: as given",
    ),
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
    const { path, content, append, permanent } = args;
    const { value, change_id } = await transact(
      ctx,
      { permanent },
      (plan) => planTextWrite(plan, { ...args, makesParents: args.create_dirs }),
    );
    if (value.doubt) warnWithUndo(ctx, value.doubt, change_id);
    if (value.lostCrlf) {
      ctx.warn(
        `The file had CRLF line endings, and this text was written with LF. ${
          ctx.view.args({ newline: "keep" })
        } converts it.`,
      );
    }
    return {
      path,
      mode: append ? "a" : "w",
      encoding: value.encoding,
      written_chars: countChars(content),
      created: !value.existed,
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
