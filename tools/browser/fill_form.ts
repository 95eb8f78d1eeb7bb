import * as z from "zod";
import { ToolError } from "../../policy/errors.ts";
import { pathField } from "../fields.ts";
import { counted } from "../text.ts";
import { defineTool } from "../tool.ts";
import { frameFields, rareTimeoutField, selectorField, sessionField, typingFields } from "./fields.ts";
import { act } from "./page/action.ts";
import { fillControl, requireUploads } from "./page/controls.ts";
import { withEffects } from "./page/effects.ts";
import { click, reach } from "./page/pointer.ts";
import { locate } from "./page/targets.ts";
import { requireSession } from "./sessions.ts";

const field = z.object({
  selector: selectorField,
  value: z.union([z.string(), z.boolean(), z.array(z.string())]).optional()
    .describe("Text, an option's label or value, or true/false for a checkbox or radio"),
  files: z.array(pathField("read")).optional().describe("To upload"),
}).refine(
  ({ value, files }) => (value === undefined) !== (files === undefined),
  "give either value or files.",
);

export default defineTool({
  name: "browser_fill_form",
  level: "L4",
  description: "Fill text fields, selects, checkboxes and uploads in one call.",
  details:
    "Fields are filled in order, and an error says how many were done. A list of values chooses several options. " +
    "`files` goes to a file input, hidden or not, or to the button that opens the file chooser.",
  input: z.object({
    ...sessionField,
    fields: z.array(field).min(1),
    submit: selectorField.optional().describe("Then click this"),
    ...frameFields,
    ...typingFields,
    ...rareTimeoutField,
  }),
  examples: [{
    fields: [
      { selector: "#name", value: "Li Lei" },
      { selector: "#terms", value: true },
      { selector: "#photo", files: ["photo.png"] },
    ],
    submit: "text=Send",
  }],
  stateful: true,
  async run(args, ctx) {
    const { fields, submit } = args;
    const session = requireSession(args.session_id, ctx);
    requireUploads(fields.flatMap(({ files }) => files ?? []), ctx);
    let filled = 0;
    let submitted = false;
    const acted = await act(session, args, ctx, async (step, pacing) => {
      for (const [index, entry] of fields.entries()) {
        if (index > 0) await step.pause(pacing.slow_mo_ms);
        step.isCommitted = false;
        await fillControl(step, (await locate(step, entry.selector, args)).element, entry, pacing);
        await step.pause(0);
        ctx.progress(++filled, fields.length, "fields");
      }
      if (!submit) return true;
      step.isCommitted = false;
      const { element } = await locate(step, submit, args);
      await reach(step, element, pacing);
      submitted = true;
      await click(step, element, pacing);
      return true;
    }).catch((error) => {
      if (!(error instanceof ToolError) || filled === 0) throw error;
      throw new ToolError(
        error.code,
        `${error.message} Fields filled: ${filled} of ${fields.length}.`,
        error.next,
      );
    });
    // The field whose change opened a dialog has its value.
    if (!acted.value && !submitted) filled++;
    const remaining = [
      ...fields.slice(filled).map(({ selector }) => selector),
      ...submit && !submitted ? [submit] : [],
    ];
    return { session_id: session.id, filled, submitted, remaining, ...acted.place, effects: acted.effects };
  },
  cli: { exitCode: ({ remaining }) => remaining.length > 0 ? 1 : 0 },
  render({ filled, submitted, remaining, effects }, view) {
    const rest = remaining.length > 0 ? ` Not reached: ${remaining.join(", ")}.` : "";
    return withEffects(
      `Filled ${counted(filled, "field")}${submitted ? " and submitted" : ""}.${rest}`,
      effects,
      view,
    );
  },
});
