import * as z from "zod";
import { defineTool } from "../tool.ts";
import { addCheckpoint, catchUp } from "../_engines/history/mod.ts";

export default defineTool({
  name: "fs_checkpoint",
  level: "L2",
  description: "Save the project's state, for fs_diff since and fs_undo to.",
  details: "It holds the whole repository with its ignored files, but no caches or build output. " +
    "A name can be used again, and then means the newest checkpoint that has it.",
  input: z.object({ name: z.string().max(200).default("").describe("Stands for its id") }),
  examples: [{}, { name: "before-upgrade" }],
  hints: { destructive: false },
  async run({ name }, ctx) {
    await catchUp(ctx);
    const { id, folder } = await addCheckpoint(ctx, name);
    return { checkpoint_id: id, name, workspace: folder };
  },
  cli: { positionals: ["name"] },
  render: ({ checkpoint_id, name, workspace }, view) =>
    `Checkpoint ${view.paint("number", checkpoint_id)}${name && ` ${JSON.stringify(name)}`} of ${workspace}`,
  audit: ({ checkpoint_id }) => ({ targets: [checkpoint_id] }),
});
