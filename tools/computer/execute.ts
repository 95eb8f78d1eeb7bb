import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError, toToolError } from "#base/errors.ts";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { Batch } from "./_lib/actions/batch.ts";
import { renderAction, summarizeActions } from "./_lib/actions/report.ts";
import { actionSchema, checkActions, MAX_TYPED_CHARACTERS } from "./_lib/actions/schema.ts";
import { consentFields, fullPage, safetyChecks, sessionId } from "./_lib/fields.ts";
import { renderScreenshot } from "./_lib/pictures.ts";
import { requireSession } from "./_lib/sessions.ts";

const MAX_ACTIONS = 1000;

const actionList = z.array(actionSchema).min(1).max(MAX_ACTIONS);

/** As a computer-use model sends it, with keys such as `id` and `status` that mean nothing here. */
const computerCall = z.looseObject({
  call_id: z.string().optional(),
  action: actionSchema.optional(),
  actions: z.array(actionSchema).max(MAX_ACTIONS).optional(),
  pending_safety_checks: safetyChecks,
});

export default defineTool({
  name: "computer_use_execute",
  level: "L4",
  description: "Run mouse and keyboard actions in order in a session. " +
    "x,y are pixels of the full-size screenshot; in a browser, of the viewport.",
  details: "`actions` beats `action`, which beats `computer_call`. All are checked before the first runs, " +
    `and a failure says how far they came. Limits: ${MAX_ACTIONS} actions, and ${MAX_TYPED_CHARACTERS} ` +
    "characters in one `text`. A call id adds `computer_call_output` to the JSON result.",
  input: z.object({
    session_id: sessionId,
    actions: actionList.optional(),
    capture_after: z.boolean().optional().describe("End with a screenshot"),
    full_page: fullPage,
    ...consentFields,
    action: rare(actionSchema.optional().describe("A single action")),
    computer_call: rare(computerCall.optional().describe("A computer-use model's call, as it came")),
    call_id: rare(z.string().optional().describe("Turns on capture_after and computer_call_output")),
    pending_safety_checks: safetyChecks,
    wait_ms: rare(
      z.number().int().min(0).max(600_000).default(300).describe(
        "The default for wait, and the pause between an input and the next capture",
      ),
    ),
  }),
  examples: [{
    session_id: "desk",
    actions: [{ type: "click_text", text: "Search" }, { type: "type", text: "你好" }, {
      type: "keypress",
      keys: ["Enter"],
    }],
  }],
  stateful: true,
  run(args, outer) {
    const call = args.computer_call;
    const given = args.actions ?? args.action ?? (call?.actions?.length ? call.actions : call?.action);
    if (!given) {
      const next = advice`Pass ${{
        args: { actions: [{ type: "screenshot" }] },
      }}, or a computer call that holds one.`;
      throw new ToolError("invalid_arguments", "There is no action to run.", next);
    }
    const actions = checkActions([given].flat());
    const session = requireSession(args.session_id, outer);
    const callId = args.call_id ?? call?.call_id;
    const checks = [...args.pending_safety_checks ?? [], ...call?.pending_safety_checks ?? []]
      .filter((check, index, all) =>
        all.findIndex((other) => JSON.stringify(other) === JSON.stringify(check)) === index
      );
    const request = {
      task: args.task,
      summary: summarizeActions(actions),
      checks,
      reconfirm: args.force_reconfirm,
    };

    return session.consent.allow(
      request,
      outer,
      (ctx, consent) =>
        session.surface.turns.run(ctx.signal, async () => {
          const batch = new Batch(session, args, ctx);
          await batch.run(actions);
          if ((args.capture_after ?? callId !== undefined) && actions.at(-1)!.type !== "screenshot") {
            await batch.takeScreenshot(args.full_page).catch((thrown) => {
              const { code, message, next } = toToolError(thrown);
              throw new ToolError(code, `Every action was done, but the screenshot failed: ${message}`, next);
            });
          }
          const { executed, screenshot = null } = batch;
          const { current_url } = await session.surface.describe(ctx);
          return {
            session_id: session.id,
            environment: session.surface.environment,
            consent,
            action_count: executed.length,
            executed_actions: executed,
            current_url,
            screenshot,
            computer_call_output: callId === undefined || !screenshot ? null : {
              type: "computer_call_output",
              call_id: callId,
              acknowledged_safety_checks: checks,
              output: { type: "computer_screenshot", image_url: screenshot.image_url, detail: "original" },
              current_url,
            },
          };
        }),
    );
  },
  cli: { positionals: ["session_id", "actions"] },
  render: ({ executed_actions, screenshot }, view) =>
    [
      ...executed_actions.map((action) => renderAction(action, view)),
      ...screenshot ? [renderScreenshot(screenshot, view)] : [],
    ].join("\n"),
});
