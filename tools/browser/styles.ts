import * as z from "zod";
import { defineTool } from "../tool.ts";
import { allRare, elementTimeoutField, frameFields, selectorField, sessionField } from "./_lib/fields.ts";
import { read } from "./_lib/page/step.ts";
import { locate } from "./_lib/page/targets.ts";
import { requireSession } from "./_lib/sessions.ts";
import { MAX_LOSERS, renderStyles, reportStyles } from "./_lib/styles/report.ts";

export default defineTool({
  name: "browser_styles",
  level: "L4",
  description: "An element's box and CSS values, with the rules that won and lost.",
  details: "Without `properties`, it gives the box and the most telling computed values. " +
    `For each property it names the winning rule and up to ${MAX_LOSERS} others, each with its file and line.`,
  input: z.object({
    ...sessionField,
    selector: selectorField,
    properties: z.array(z.string().min(1)).max(50).optional(),
    ...allRare(frameFields),
    ...elementTimeoutField,
  }),
  examples: [{ selector: "#pay" }, { selector: "e12", properties: ["color", "margin"] }],
  hints: { readOnly: true, destructive: false, openWorld: false },
  stateful: true,
  async run(args, ctx) {
    const { selector, properties = [] } = args;
    const session = requireSession(args.session_id);
    const report = await read(
      session,
      args,
      ctx,
      async (step) => reportStyles(step, await locate(step, selector, args), properties),
    );
    return { session_id: session.id, selector, ...report };
  },
  cli: { positionals: ["selector", "properties"] },
  render: renderStyles,
});
