import * as z from "zod";
import { defineTool } from "../tool.ts";
import { elementTimeoutField, frameFields, selectorField, sessionField } from "./_lib/fields.ts";
import { act, UNPACED } from "./_lib/page/action.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { runScript } from "./_lib/page/script.ts";
import { chooseFrame, type FrameFacts, frameFacts, locate } from "./_lib/page/targets.ts";
import { requireSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "browser_eval",
  level: "L4",
  description: "Run JavaScript in the page and return its awaited value. A function is called with arg.",
  details:
    "Elements come back as the start of their HTML, and maps, sets, errors and cycles in readable forms. " +
    "A script that is still running after timeout_ms is stopped.",
  input: z.object({
    ...sessionField,
    expression: z.string().min(1),
    arg: z.unknown().optional(),
    selector: selectorField.optional().describe("Call the function with (element, arg)"),
    ...frameFields,
    ...elementTimeoutField,
  }),
  examples: [{ expression: "document.title" }, {
    expression: "el => getComputedStyle(el).color",
    selector: "e12",
  }],
  stateful: true,
  async run(args, ctx) {
    const session = requireSession(args.session_id);
    let facts: FrameFacts | undefined;
    const { value, effects } = await act(
      session,
      { ...UNPACED, timeout_ms: args.timeout_ms },
      ctx,
      async (step) => {
        const { frame, element } = args.selector
          ? await locate(step, args.selector, args)
          : { frame: await chooseFrame(step, args), element: undefined };
        facts = await frameFacts(step.tab, frame);
        return await runScript(step, frame, args.expression, args.arg, element);
      },
    );
    return {
      session_id: session.id,
      ...facts!,
      value: value?.result ?? null,
      finished: value !== undefined,
      effects,
    };
  },
  cli: { positionals: ["expression"], stdin: "expression" },
  render({ value, finished, effects }, view) {
    const shown = typeof value === "string" && value !== "" ? value : JSON.stringify(value);
    return withEffects(finished ? shown : "The script gave no value, as it was interrupted.", effects, view);
  },
});
