import * as z from "zod";
import { defineTool } from "../tool.ts";
import { frameFields, pointerFields, rareTimeoutField, selectorField, sessionField } from "./fields.ts";
import { withEffects } from "./page/effects.ts";
import { actOnElement } from "./page/element_action.ts";
import { reach } from "./page/pointer.ts";
import { ignore } from "./session/tab.ts";
import { locate } from "./page/targets.ts";

export default defineTool({
  name: "browser_hover",
  level: "L4",
  description: "Scroll to an element and move the mouse over it, or drag it onto another.",
  input: z.object({
    ...sessionField,
    selector: selectorField,
    drag_to: selectorField.optional(),
    ...frameFields,
    ...pointerFields,
    ...rareTimeoutField,
  }),
  examples: [{ selector: "text=Account" }, { selector: "#card-3", drag_to: "#done" }],
  stateful: true,
  async run(args, ctx) {
    const { drag_to } = args;
    const outcome = await actOnElement(args, ctx, async (step, element, pacing, approach) => {
      if (drag_to) {
        const { element: target } = await locate(step, drag_to, args);
        await target.waitFor(step.limits);
        step.selector = args.selector;
        await reach(step, element, pacing);
        await step.page.mouse.down();
        try {
          step.selector = drag_to;
          // A drag begins only once the mouse has moved, and its target needs one more move to accept it.
          Object.assign(approach, await reach(step, target, pacing));
          await target.hover(step.limits);
          step.isCommitted = true;
        } finally {
          await step.page.mouse.up().catch(ignore);
        }
        return;
      }
      await element.waitFor(step.limits);
      step.isCommitted = true;
      Object.assign(approach, await reach(step, element, pacing));
    });
    return { ...outcome, hovered: true, dragged_to: drag_to };
  },
  cli: { positionals: ["selector"] },
  render: ({ selector, dragged_to, effects }, view) =>
    withEffects(
      dragged_to ? `Dragged ${selector} to ${dragged_to}.` : `Hovering over ${selector}.`,
      effects,
      view,
    ),
});
