import * as z from "zod";
import { countChars, counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import {
  elementTimeoutField,
  frameFields,
  selectorField,
  sessionField,
  typingFields,
} from "./_lib/fields.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { actOnElement } from "./_lib/page/element_action.ts";
import { PACED_CHARS, typeInto } from "./_lib/page/keyboard.ts";
import { controlOf } from "./_lib/widgets/kinds.ts";

export default defineTool({
  name: "browser_type",
  level: "L4",
  description: "Type text into a field or code editor, replacing what it holds. A line break never submits.",
  details:
    `When paced, the first ${PACED_CHARS} characters are typed key by key and the rest is inserted at once.`,
  input: z.object({
    ...sessionField,
    selector: selectorField,
    text: z.string(),
    clear_first: z.boolean().default(true).describe("false appends"),
    submit: z.boolean().default(false).describe("Then press Enter"),
    ...frameFields,
    ...typingFields,
    ...elementTimeoutField,
  }),
  examples: [{ selector: "#search", text: "机械键盘", submit: true }],
  stateful: true,
  async run(args, ctx) {
    const { text, clear_first, submit } = args;
    let typing_delay_ms = 0;
    let submitted = false;
    const outcome = await actOnElement(args, ctx, async (step, element, pacing, approach) => {
      typing_delay_ms = pacing.typing_delay_ms;
      const control = await controlOf(step, element);
      Object.assign(approach, await typeInto(step, control, text, { replaces: clear_first }, pacing));
      if (!submit) return;
      submitted = true;
      await step.page.keyboard.press("Enter");
    });
    return { ...outcome, typed_chars: countChars(text), clear_first, typing_delay_ms, submitted };
  },
  cli: { positionals: ["selector", "text"], stdin: "text" },
  render: ({ selector, typed_chars, submitted, effects }, view) =>
    withEffects(
      `Typed ${counted(typed_chars, "character")} into ${selector}${submitted ? " and pressed Enter" : ""}.`,
      effects,
      view,
    ),
});
