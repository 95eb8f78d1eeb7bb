import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { sessionField } from "./_lib/fields.ts";
import { act } from "./_lib/page/action.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { requireSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "browser_dialog",
  level: "L4",
  description: "Answer an alert, confirm, prompt or leave-page dialog.",
  input: z.object({
    ...sessionField,
    action: z.enum(["accept", "dismiss"]),
    text: z.string().optional().describe("For a prompt"),
  }),
  examples: [{ action: "accept" }, { action: "accept", text: "Quarterly report" }],
  stateful: true,
  async run({ session_id, action, text }, ctx) {
    const session = requireSession(session_id);
    const { dialog } = session;
    const prepare = (): void => {
      if (!dialog || session.dialog !== dialog) {
        throw new ToolError("not_found", "No dialog is open.");
      }
    };
    const { place, effects } = await act(
      session,
      { prepare, timeout_ms: session.timeoutMs },
      ctx,
      async (step) => {
        session.forgetDialog(dialog!);
        step.isCommitted = true;
        await (action === "accept" ? dialog!.accept(text ?? dialog!.defaultValue()) : dialog!.dismiss());
      },
    );
    return {
      session_id: session.id,
      action,
      type: dialog!.type(),
      message: dialog!.message(),
      ...place,
      effects,
    };
  },
  cli: { positionals: ["action", "text"] },
  render: ({ action, type, message, effects }, view) =>
    withEffects(
      `${action === "accept" ? "Accepted" : "Dismissed"} ${type} ${JSON.stringify(shorten(message, 200))}.`,
      effects,
      view,
    ),
});
