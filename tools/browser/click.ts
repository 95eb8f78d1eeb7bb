import * as z from "zod";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import {
  buttonFields,
  elementTimeoutField,
  frameFields,
  pointerFields,
  selectorField,
  sessionField,
} from "./_lib/fields.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { actOnElement } from "./_lib/page/element_action.ts";
import { reachAndClick } from "./_lib/page/pointer.ts";

export default defineTool({
  name: "browser_click",
  level: "L4",
  description: "Click an element. Any selector is a ref from browser_snapshot (e12), CSS, or text=Words.",
  details:
    "The first visible match is clicked, but text= prefers an element that has just that text. A click that would land on something else is an error that names it.",
  input: z.object({
    ...sessionField,
    selector: selectorField,
    ...buttonFields,
    modifiers: rare(z.array(z.enum(["Alt", "Control", "ControlOrMeta", "Meta", "Shift"])).optional()),
    ...frameFields,
    ...pointerFields,
    ...elementTimeoutField,
  }),
  examples: [{ selector: "e12" }, { selector: "text=Pay", frame_name: "checkout" }],
  stateful: true,
  async run(args, ctx) {
    const { button, click_count: clickCount, modifiers } = args;
    const outcome = await actOnElement(
      args,
      ctx,
      (step, element, pacing, approach) =>
        reachAndClick(step, element, pacing, { button, clickCount, modifiers }, approach),
    );
    return { ...outcome, clicked: true };
  },
  cli: { positionals: ["selector"] },
  render: ({ selector, effects }, view) => withEffects(`Clicked ${selector}.`, effects, view),
});
