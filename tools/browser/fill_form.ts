import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { pathField } from "../fields.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import {
  elementTimeoutField,
  frameFields,
  selectorField,
  sessionField,
  typingFields,
} from "./_lib/fields.ts";
import { act } from "./_lib/page/action.ts";
import { fillControl, requireUploads } from "./_lib/page/controls.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { reachAndClick } from "./_lib/page/pointer.ts";
import { locate } from "./_lib/page/targets.ts";
import { requireSession } from "./_lib/sessions.ts";
import { type FieldState, renderState } from "./_lib/widgets/read_back.ts";

const field = z.object({
  selector: selectorField,
  value: z.union([z.string(), z.boolean()]).optional()
    .describe("Text, an option's label, or true/false"),
  values: z.array(z.string()).optional().describe("Several options"),
  files: z.array(pathField("read")).optional().describe("To upload"),
}).refine(
  ({ value, values, files }) => [value, values, files].filter((given) => given !== undefined).length === 1,
  "give one of value, values and files.",
);

export default defineTool({
  name: "browser_fill_form",
  level: "L4",
  description: "Fill and read back fields, selects, toggles, dates, cascaders, uploads.",
  details:
    "Fields are filled in order, and an error says how many were done. A selector may name a control, its label or its wrapper. " +
    "A cascader takes a path such as `A / B`, and a range of dates takes two `values`. " +
    "`files` goes to a file input, hidden or not, or to the button that opens the file chooser.",
  input: z.object({
    ...sessionField,
    fields: z.array(field).min(1),
    submit: selectorField.optional().describe("Then click this"),
    ...frameFields,
    ...typingFields,
    ...elementTimeoutField,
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
    const session = requireSession(args.session_id);
    requireUploads(fields.flatMap(({ files }) => files ?? []), ctx);
    let filled = 0;
    let submitted = false;
    let states: FieldState[] = [];
    const acted = await act(session, { ...args, submits: Boolean(submit) }, ctx, async (step, pacing) => {
      const readers = [];
      for (const [index, entry] of fields.entries()) {
        if (index > 0) await step.pause(pacing.slow_mo_ms);
        step.isCommitted = false;
        const { element } = await locate(step, entry.selector, args, "control");
        readers.push(await fillControl(step, element, entry, pacing));
        await step.pause(0);
        ctx.progress(++filled, fields.length, "fields");
      }
      // Read only now, as a later field may have changed an earlier one.
      states = await Promise.all(readers.map((read) => read()));
      if (!submit) return true;
      step.isCommitted = false;
      const { element } = await locate(step, submit, args, "visible");
      submitted = true;
      await reachAndClick(step, element, pacing);
      return true;
    }).catch((error) => {
      if (!(error instanceof ToolError) || filled === 0) throw error;
      throw new ToolError(
        error.code,
        `${error.message} Fields filled: ${filled} of ${fields.length}.`,
        error.next,
      );
    });
    // A dialog may have come of the field's new value, or of leaving the one before it.
    const interrupted_at = acted.value || submitted ? null : fields[filled]?.selector ?? null;
    const remaining = fields.slice(filled + 1).map(({ selector }) => selector);
    if (submit && !submitted) remaining.push(submit);
    const { place, effects } = acted;
    const read = states.map((state, index) => ({ selector: fields[index].selector, state }));
    return {
      session_id: session.id,
      filled,
      fields: read,
      submitted,
      interrupted_at,
      remaining,
      ...place,
      effects,
    };
  },
  cli: { exitCode: ({ interrupted_at }) => interrupted_at ? 1 : 0 },
  render({ filled, fields, submitted, interrupted_at, remaining, effects }, view) {
    const ending = effects.invalid_fields ? " and clicked submit" : " and submitted";
    const sentences = [
      `Filled ${counted(filled, "field")}${submitted ? ending : ""}.`,
      interrupted_at && `Interrupted at ${interrupted_at}; check its value.`,
      remaining.length > 0 && `Not reached: ${remaining.join(", ")}.`,
    ];
    const states = fields.flatMap(({ selector, state }) =>
      state === null ? [] : `  ${selector} = ${renderState(state)}`
    );
    return withEffects([sentences.filter(Boolean).join(" "), ...states].join("\n"), effects, view);
  },
});
