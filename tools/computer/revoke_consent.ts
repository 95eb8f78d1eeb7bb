import * as z from "zod";
import { defineTool } from "../tool.ts";
import { revokeEverywhere } from "./_lib/consent/revocation.ts";
import { sessionId } from "./_lib/fields.ts";
import { allSessions, findSession, globalConsent } from "./_lib/sessions.ts";

export default defineTool({
  name: "computer_use_revoke_consent",
  level: "L4",
  description: "Withdraw a session's consent at once; with no session_id, all consent.",
  details: "Actions under way stop, and an open question closes. With no `session_id` it also reaches the " +
    "user's other codextools processes, so a person can stop an agent from any terminal. `revoked` says " +
    "whether this process held a grant.",
  input: z.object({ session_id: sessionId.optional() }),
  examples: [{}, { session_id: "desk" }],
  hints: { destructive: false, openWorld: false },
  stateful: true,
  run({ session_id = null }, ctx) {
    const consents = session_id === null
      ? [globalConsent(ctx), ...allSessions(ctx).map(({ consent }) => consent)]
      : [findSession(session_id, ctx)?.consent ?? []].flat();
    const revoked = consents.some((consent) => consent.holdsFor(ctx));
    for (const consent of consents) consent.withdraw();
    if (session_id === null) revokeEverywhere(ctx.settings.stateDir);
    const scope = session_id === null ? "global" : `session:${session_id}`;
    return { scope, session_id, revoked, reason: consents.length === 0 ? "not found" : undefined };
  },
  cli: { positionals: ["session_id"], exitCode: ({ reason }) => reason ? 1 : 0 },
  render({ session_id, revoked, reason }) {
    if (session_id === null) {
      return "Revoked the consent of every session, in all of your codextools processes.";
    }
    if (reason) return `There is no open session "${session_id}", so nothing was revoked.`;
    return revoked ? `Revoked the consent of ${session_id}.` : `${session_id} had no consent.`;
  },
});
