import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { pathField, rare, withRole } from "../fields.ts";
import { countChars } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { transact } from "../_engines/transaction/transact.ts";
import { renderChange } from "../_engines/text/change_text.ts";
import { describeTwin, warnWithUndo } from "./_lib/accidents.ts";
import { encodingField, endsInSlash, permanentField } from "./_lib/shared_fields.ts";
import { planTextWrite, requireParent } from "./_lib/write_file.ts";

export default defineTool({
  name: "fs_create",
  level: "L2",
  description: "Create a file or a folder. An existing file is an error unless `overwrite`.",
  input: z.object({
    path: pathField("write"),
    kind: z.enum(["file", "dir", "directory"]).default("file"),
    content: withRole("content", z.string()).default(""),
    encoding: rare(encodingField),
    parents: rare(z.boolean().default(true).describe("Create missing folders above it")),
    overwrite: z.boolean().default(false),
    permanent: permanentField,
  }).refine(
    ({ path, kind }) => kind !== "file" || !endsInSlash(path),
    'path ends in a slash, so it names no file. For a folder, kind must be "dir".',
  ),
  examples: [{ path: "src/utils", kind: "dir" }, { path: ".nvmrc", content: "20" }],
  async run({ path, kind, content, encoding, parents, overwrite, permanent }, ctx) {
    let doubt: string | undefined;
    const { value, change_id } = await transact(ctx, { permanent }, async (plan) => {
      const real = plan.locate(path, "write");
      const existed = plan.exists(real);
      if (kind !== "file") {
        if (!parents) requireParent(plan, real);
        doubt = describeTwin(path, ctx.paths);
        await plan.makeFolder(real);
        return { kind: "directory", created: !existed, exists: true };
      }
      if (existed && !overwrite) {
        throw new ToolError(
          "conflict",
          `${ctx.view.path(path)} already exists.`,
          `Pass ${ctx.view.args({ overwrite: true })} to replace it.`,
        );
      }
      const written = await planTextWrite(plan, { path, content, encoding, makesParents: parents });
      doubt = written.doubt;
      return {
        kind,
        created: true,
        overwritten: existed,
        encoding: written.encoding,
        written_chars: countChars(content),
      };
    });
    if (doubt) warnWithUndo(ctx, doubt, change_id);
    return { path, ...value, change_id };
  },
  cli: { positionals: ["path"] },
  render(result, view) {
    const state = result.overwritten ? "overwritten" : result.created ? "created" : "already exists";
    return renderChange(`${view.path(result.path)}: ${result.kind} ${state}`, result, view);
  },
});
