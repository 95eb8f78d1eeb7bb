import * as z from "zod";
import { defineTool } from "../tool.ts";
import {
  elementTimeoutField,
  frameFields,
  pointerFields,
  selectorField,
  sessionField,
} from "./_lib/fields.ts";
import { dragOnto, type Landing } from "./_lib/page/dragging.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { actOnElement } from "./_lib/page/element_action.ts";
import { unlessHindered } from "./_lib/page/obstacles.ts";
import { reach, surfaceOf } from "./_lib/page/pointer.ts";
import { locate } from "./_lib/page/targets.ts";

export default defineTool({
  name: "browser_hover",
  level: "L4",
  description: "Hover over an element, or drag it onto another.",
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
    let landing: Landing | undefined;
    const outcome = await actOnElement(args, ctx, async (step, element, pacing, approach) => {
      await unlessHindered(step, element, "hover", () => element.waitFor(step.limits));
      const target = drag_to && { selector: drag_to, ...await locate(step, drag_to, args, "visible") };
      step.selector = selector;
      step.isCommitted = !target;
      Object.assign(approach, await reach(step, element, pacing));
      const isOnIt = await unlessHindered(step, element, "hover", () => element.hover(step.limits));
      if (!isOnIt) await (await surfaceOf(step, element)).hover(step.limits);
      if (target) landing = await dragOnto(step, { selector, element }, target, pacing);
    });
    return { ...outcome, hovered: true, dragged_to: drag_to, ...landing };
  },
  cli: { positionals: ["selector"] },
  render({ selector, dragged_to, miss, effects }, view) {
    const headline = dragged_to ? `Dragged ${selector} to ${dragged_to}.` : `Hovering over ${selector}.`;
    return withEffects(miss ? `${headline} ${miss}` : headline, effects, view);
  },
});
