import type { Locator } from "playwright-core";
import * as z from "zod";
import { defineTool } from "../tool.ts";
import {
  elementTimeoutField,
  frameFields,
  pointerFields,
  selectorField,
  sessionField,
} from "./_lib/fields.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { actOnElement } from "./_lib/page/element_action.ts";
import { reach } from "./_lib/page/pointer.ts";
import { locate } from "./_lib/page/targets.ts";
import { ignore } from "./_lib/session/tab.ts";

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
    ...elementTimeoutField,
  }),
  examples: [{ selector: "text=Account" }, { selector: "#card-3", drag_to: "#done" }],
  stateful: true,
  async run(args, ctx) {
    const { selector, drag_to } = args;
    const outcome = await actOnElement(args, ctx, async (step, element, pacing, approach) => {
      const moveOnto = async (target: Locator, selector: string): Promise<void> => {
        step.selector = selector;
        Object.assign(approach, await reach(step, target, pacing));
        await target.hover(step.limits);
      };
      if (!drag_to) {
        await element.waitFor(step.limits);
        step.isCommitted = true;
        return await moveOnto(element, selector);
      }
      const { element: target } = await locate(step, drag_to, args);
      await target.waitFor(step.limits);
      await moveOnto(element, selector);
      await step.page.mouse.down();
      try {
        // A drag begins only once the mouse has moved, and its target needs one more move to accept it.
        await moveOnto(target, drag_to);
        await target.hover(step.limits);
        step.isCommitted = true;
      } finally {
        await step.page.mouse.up().catch(ignore);
      }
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
