import * as z from "zod";
import { defineTool } from "../tool.ts";
import {
  actionFields,
  allRare,
  elementTimeoutField,
  frameFields,
  selectorField,
  sessionField,
} from "./_lib/fields.ts";
import { act } from "./_lib/page/action.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { keyName } from "./_lib/page/keyboard.ts";
import { locate } from "./_lib/page/targets.ts";
import { ignore } from "./_lib/session/tab.ts";
import { requireSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "browser_press_key",
  level: "L4",
  description: "Press a key or chord, such as Enter or ControlOrMeta+a.",
  input: z.object({
    ...sessionField,
    key: z.string().min(1),
    selector: selectorField.optional().describe("Focus this first"),
    ...allRare(frameFields),
    ...actionFields,
    ...elementTimeoutField,
  }),
  examples: [{ key: "Escape" }, { key: "ControlOrMeta+a", selector: "#notes" }],
  stateful: true,
  async run(args, ctx) {
    const session = requireSession(args.session_id);
    const chord = keyName(args.key);
    const { place, delays, effects } = await act(session, args, ctx, async (step) => {
      const { keyboard } = step.page;
      const target = args.selector ? await locate(step, args.selector, args, "visible") : undefined;
      await target?.element.focus(step.limits);
      await step.tab.holdFileChoosers(target?.frame);
      step.isCommitted = true;
      await keyboard.press(chord).catch(async (error) => {
        // Playwright has pressed the modifiers by the time it meets an unknown key, and leaves them down.
        for (const modifier of chord.split("+").slice(0, -1)) await keyboard.up(modifier).catch(ignore);
        throw error;
      });
    });
    return { session_id: session.id, key: args.key, pressed: true, ...place, ...delays, effects };
  },
  cli: { positionals: ["key"] },
  render: ({ key, effects }, view) => withEffects(`Pressed ${key}.`, effects, view),
});
