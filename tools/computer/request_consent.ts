import * as z from "zod";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { consentFields, safetyChecks, sessionId } from "./_lib/fields.ts";
import { globalConsent, requireSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "computer_use_request_consent",
  level: "L4",
  description:
    "Ask the user now to let a session see and act. The other tools ask by themselves when needed.",
  details: "A refusal is no error: `granted` is false, and any earlier grant is gone. Without `session_id` " +
    "the answer has the scope `global`, which covers no session. The CLI exits with 3 on a refusal.",
  input: z.object({
    session_id: sessionId.optional(),
    ...consentFields,
    action_summary: rare(z.string().default("").describe("What is about to be done")),
    pending_safety_checks: safetyChecks,
  }),
  examples: [{ session_id: "desk", task: "Export the report from the accounting program" }],
  hints: { destructive: false, openWorld: false },
  stateful: true,
  run({ session_id, task, action_summary: summary, pending_safety_checks: checks, force_reconfirm }, ctx) {
    const consent = session_id === undefined ? globalConsent(ctx) : requireSession(session_id, ctx).consent;
    return consent.request({ task, summary, checks, reconfirm: force_reconfirm }, ctx);
  },
  cli: { positionals: ["session_id"], exitCode: ({ granted }) => granted ? 0 : 3 },
  render({ session_id, granted, granted_by, action }) {
    if (!granted) {
      return action === "closed"
        ? "The question was closed without an answer: no consent."
        : "The user refused.";
    }
    const who = granted_by === "settings"
      ? "The user's settings grant consent"
      : `The user ${action === "cached" ? "has already consented" : "consented"}`;
    return session_id === null
      ? `${who}. This covers no session: each needs its own.`
      : `${who} for ${session_id}.`;
  },
});
