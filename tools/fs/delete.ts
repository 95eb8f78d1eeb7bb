import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { asStored } from "#base/files/location.ts";
import { pathField, withRole } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { removeTree, transact } from "../_engines/transaction/mod.ts";
import { renderChange } from "../_engines/text/mod.ts";

export default defineTool({
  name: "fs_delete",
  level: "L2",
  description: "Delete a file, a link or a folder. A link's target is never touched.",
  details: "It can be undone at any size, up to 200,000 entries; more needs `permanent`.",
  input: z.object({
    path: pathField("entry"),
    recursive: z.boolean().default(false).describe("Needed for a folder that is not empty"),
    permanent: withRole("permanent", z.boolean().default(false).describe("No undo")),
  }),
  examples: [{ path: "build", recursive: true }],
  async run({ path, recursive, permanent }, ctx) {
    const { value: deleted, change_id } = await transact(
      ctx,
      { permanent, plansSlowly: recursive },
      async (plan) => {
        const real = asStored(plan.locate(path, "entry"));
        if (!plan.exists(real)) return false;
        if (!recursive && plan.namesIn(real).length > 0) {
          const next = advice`Pass ${{ args: { recursive: true } }} to delete all that it holds.`;
          throw new ToolError("conflict", `${ctx.view.path(path)} is a folder that is not empty.`, next);
        }
        await removeTree(plan, real, ctx.signal);
        return true;
      },
    );
    return { path, deleted, ...(!deleted && { reason: "not found" }), change_id };
  },
  cli: { positionals: ["path"] },
  render: (result, view) =>
    renderChange(`${view.path(result.path)}: ${result.reason ?? "deleted"}`, result, view),
});
