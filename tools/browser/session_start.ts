import * as z from "zod";
import { defineTool } from "../tool.ts";
import { launchFields, loginField, pacingFields, rareTimeoutField, sessionField } from "./_lib/fields.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { USUAL_VIEWPORT } from "./_lib/session/window.ts";
import { launchSession, MAX_SESSIONS, renderSession } from "./_lib/sessions.ts";
import { withRole } from "../fields.ts";

export default defineTool({
  name: "browser_session_start",
  level: "L4",
  description:
    "Open a fresh browser, by default visible and paced for a person. The only session needs no session_id.",
  details:
    `Uses Chrome if it is installed, else Playwright's build, Edge or Chromium. The viewport is ${USUAL_VIEWPORT.width}x${USUAL_VIEWPORT.height} unless given, or less where a visible window would not fit the screen. With no display it runs headless and says so. At most ${MAX_SESSIONS} sessions are open at once.`,
  input: z.object({
    url: withRole("url", z.string()).optional(),
    ...sessionField,
    login: loginField.describe("A saved login"),
    ...launchFields,
    ...pacingFields,
    ...rareTimeoutField,
  }),
  examples: [{ url: "http://localhost:3000" }, { url: "./index.html", headless: true, fast: true }],
  hints: { destructive: false },
  stateful: true,
  run: async (args, ctx) => (await launchSession(args, ctx)).result,
  cli: { positionals: ["url"] },
  render: (result, view) => withEffects(`Started ${renderSession(result)}`, result.effects, view),
});
