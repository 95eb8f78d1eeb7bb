import * as z from "zod";
import { defineTool } from "../tool.ts";
import { sessionField } from "./_lib/fields.ts";
import { allSessions, findSession, requireSession, stopSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "browser_session_stop",
  level: "L4",
  description: "Close a launched browser, or detach from the user's.",
  input: z.object(sessionField),
  examples: [{ session_id: "shop" }],
  hints: { openWorld: false },
  stateful: "existing",
  async run({ session_id }, ctx) {
    const id = session_id ?? (allSessions().length > 0 ? requireSession(undefined, ctx).id : null);
    const session = id === null ? undefined : findSession(id);
    if (!session) return { session_id: id, stopped: false, reason: "not found" };
    await stopSession(session.id);
    return { session_id: id, stopped: true, detached: session.isAttached };
  },
  cli: { positionals: ["session_id"], exitCode: ({ stopped }) => stopped ? 0 : 1 },
  render({ session_id, stopped, detached }) {
    if (!stopped) {
      return session_id ? `No browser session "${session_id}" is open.` : "No browser session is open.";
    }
    return detached ? `Detached ${session_id}. The browser stays open.` : `Closed ${session_id}.`;
  },
});
