import * as z from "zod";
import { defineTool } from "../tool.ts";
import { sessionId } from "./_lib/fields.ts";
import { findSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "computer_use_session_stop",
  level: "L4",
  description: "End a session and its consent.",
  details: "Actions under way stop. A launched browser is closed, and an attached one is only left.",
  input: z.object({ session_id: sessionId }),
  examples: [{ session_id: "desk" }],
  hints: { openWorld: false },
  stateful: "existing",
  async run({ session_id }, ctx) {
    const session = findSession(session_id, ctx);
    if (!session) return { session_id, stopped: false, reason: "not found" };
    session.consent.withdraw("The session was stopped.");
    await session.stop();
    return { session_id, stopped: true, environment: session.surface.environment };
  },
  cli: { positionals: ["session_id"], exitCode: ({ stopped }) => stopped ? 0 : 1 },
  render: ({ session_id, stopped }) =>
    stopped ? `Stopped ${session_id}.` : `There is no open session "${session_id}".`,
});
