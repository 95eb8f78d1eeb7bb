import * as z from "zod";
import { pathField, rare, withRole } from "../fields.ts";
import { countChars } from "#base/text/strings.ts";
import { describeTwin } from "../../policy/look_alike.ts";
import { defineTool } from "../tool.ts";
import { transact } from "../_engines/transaction/mod.ts";
import { renderChange } from "../_engines/text/mod.ts";
import { encodingField, endsInSlash, forceField, permanentField } from "./_lib/shared_fields.ts";
import { requireParent, writeText } from "./_lib/write_file.ts";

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
    force: forceField,
    permanent: permanentField,
  }).refine(
    ({ path, kind }) => kind !== "file" || !endsInSlash(path),
    'path ends in a slash, so it names no file. For a folder, kind must be "dir".',
  ),
  examples: [{ path: "src/utils", kind: "dir" }, { path: ".nvmrc", content: "20" }],
  async run(args, ctx) {
    const { path, kind, content, parents, overwrite, permanent } = args;
    if (kind === "file") {
      const write = { ...args, makesParents: parents, ifExists: overwrite ? "replace" : "fail" } as const;
      const { encoding, existed, change_id } = await writeText(write, ctx);
      const written_chars = countChars(content);
      return { path, kind, created: true, overwritten: existed, encoding, written_chars, change_id };
    }
    const twin = describeTwin(path, ctx.paths);
    const { value: existed, change_id } = await transact(ctx, { permanent }, async (plan) => {
      const real = plan.locate(path, "write");
      const existed = plan.exists(real);
      if (!parents) requireParent(plan, real);
      await plan.makeFolder(real);
      return existed;
    });
    if (twin) ctx.warn(twin);
    return { path, kind: "directory", created: !existed, exists: true, change_id };
  },
  cli: { positionals: ["path"] },
  render(result, view) {
    const state = result.overwritten ? "overwritten" : result.created ? "created" : "already exists";
    return renderChange(`${view.path(result.path)}: ${result.kind} ${state}`, result, view);
  },
});
