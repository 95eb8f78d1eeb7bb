import * as z from "zod";
import { defineTool } from "../tool.ts";
import { allSessions, renderSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "browser_session_list",
  level: "L4",
  description: "List the open browser sessions.",
  input: z.object({}),
  examples: [{}],
  hints: { readOnly: true, destructive: false, openWorld: false },
  stateful: "existing",
  async run() {
    const sessions = await Promise.all(allSessions().map((session) => session.describe()));
    return { count: sessions.length, sessions };
  },
  render: ({ sessions }) => sessions.map(renderSession).join("\n") || "No browser session is open.",
});
