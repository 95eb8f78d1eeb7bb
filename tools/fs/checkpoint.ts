import * as z from "zod";
import { defineTool } from "../tool.ts";
import { withStore } from "../_engines/history/snapshots/recording.ts";
import { openHistory } from "./_lib/history/workspace.ts";

export default defineTool({
  name: "fs_checkpoint",
  level: "L2",
  description: "Mark the workspace's state, for fs_diff since and fs_undo to.",
  details: "It holds all that git does not ignore, and small ignored files such as .env. " +
    "A name can be used again, and then means the newest checkpoint that has it.",
  input: z.object({ name: z.string().max(200).default("").describe("Stands for its id") }),
  examples: [{}, { name: "before-upgrade" }],
  hints: { destructive: false },
  async run({ name }, callContext) {
    const ctx = await openHistory(callContext, "L2");
    return await withStore(ctx, async (store) => {
      const tree = await store.snapshot(ctx);
      const facts = { kind: "checkpoint", tool: ctx.toolName, label: name } as const;
      const checkpoint_id = store.addRecord(ctx, facts, { tree, differences: [] });
      await store.tidy(ctx);
      return { checkpoint_id, name, workspace: store.workspace };
    });
  },
  cli: { positionals: ["name"] },
  render: ({ checkpoint_id, name, workspace }, view) =>
    `Checkpoint ${view.paint("number", checkpoint_id)}${name && ` ${JSON.stringify(name)}`} of ${workspace}`,
  audit: ({ checkpoint_id }) => ({ targets: [checkpoint_id] }),
});
