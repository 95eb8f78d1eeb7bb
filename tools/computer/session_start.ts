import * as z from "zod";
import { launchFields, rareTimeoutField, wholeNumber } from "../browser/_lib/fields.ts";
import { withEffects } from "../browser/_lib/page/effects.ts";
import { launchSession } from "../browser/_lib/sessions.ts";
import { rare, withRole } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { consentFields, monitorField, sessionId } from "./_lib/fields.ts";
import { describeOpening, renderOpening } from "./_lib/opening.ts";
import { claimId, MAX_DESKTOP_SESSIONS, sessionOfBrowser, startDesktop } from "./_lib/sessions.ts";

export default defineTool({
  name: "computer_use_session_start",
  level: "L4",
  description: "Start a session that sees and drives the desktop, or a new browser, by pixels. " +
    "Its first screenshot or action asks the user for consent. Open browser sessions need no start.",
  details: `At most ${MAX_DESKTOP_SESSIONS} desktop sessions may be open. A browser session started here ` +
    "also works with the browser tools. If the first screenshot is refused, the session is ended again.",
  input: z.object({
    session_id: sessionId.optional(),
    environment: z.enum(["desktop", "browser"]).default("desktop"),
    url: withRole("url", z.string()).optional(),
    headless: launchFields.headless,
    capture_initial_screenshot: z.boolean().default(false),
    task: rare(consentFields.task),
    monitor: monitorField,
    initial_full_page: rare(z.boolean().default(false)),
    browser: launchFields.browser,
    slow_mo_ms: rare(
      wholeNumber(0, 10_000).default(0).describe("A pause added to each action in the browser"),
    ),
    viewport_width: rare(wholeNumber(1, 10_000).default(1280)),
    viewport_height: rare(wholeNumber(1, 10_000).default(720)),
    ...rareTimeoutField,
  }),
  examples: [{ session_id: "desk" }, { environment: "browser", url: "http://localhost:3000" }],
  hints: { destructive: false },
  stateful: true,
  async run(args, ctx) {
    const id = claimId(args.session_id, "computer-use", ctx);
    if (args.environment === "desktop") {
      if (args.url) ctx.warn(`url is opened only with ${ctx.view.args({ environment: "browser" })}.`);
      return {
        ...await describeOpening(await startDesktop(id, args.monitor, ctx), args, ctx),
        effects: undefined,
      };
    }
    const { session, result } = await launchSession(
      { ...args, session_id: id, fast: args.slow_mo_ms === 0 },
      ctx,
    );
    return { ...await describeOpening(sessionOfBrowser(session, ctx), args, ctx), effects: result.effects };
  },
  cli: { positionals: ["session_id"] },
  render: (result, view) => withEffects(renderOpening(result, view), result.effects, view),
});
