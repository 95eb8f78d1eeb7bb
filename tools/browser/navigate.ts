import * as z from "zod";
import { defineTool } from "../tool.ts";
import { sessionField, timeoutField } from "./_lib/fields.ts";
import { resolveAddress } from "./_lib/page/addresses.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { HISTORY_MOVES, navigate } from "./_lib/page/navigation.ts";
import { pageLabel } from "./_lib/session/tab_choice.ts";
import { requireSession } from "./_lib/sessions.ts";
import { withRole } from "../fields.ts";

export default defineTool({
  name: "browser_navigate",
  level: "L4",
  description: "Go to a URL or local file, or back, forward or reload. " +
    "Every action reports the errors and failed requests it causes.",
  details:
    "A bare host gets http:// when it is local or has a port, else https://. An HTTP error status is a result, with `ok` false.",
  input: z.object({
    ...sessionField,
    url: withRole("url", z.string()).min(1),
    wait_until: z.enum(["load", "domcontentloaded", "networkidle", "commit"]).default("domcontentloaded"),
    ...timeoutField,
  }),
  examples: [{ url: "http://localhost:3000/login" }, { url: "reload", wait_until: "load" }],
  stateful: true,
  async run(args, ctx) {
    const url = HISTORY_MOVES.includes(args.url) ? args.url : resolveAddress(args.url, ctx);
    const session = requireSession(args.session_id);
    const { value: status = null, place, delays, effects } = await navigate(session, { ...args, url }, ctx);
    const { post_action_delay_ms } = delays;
    return {
      session_id: session.id,
      ...place,
      status,
      ok: (status ?? 0) < 400,
      post_action_delay_ms,
      effects,
    };
  },
  cli: { positionals: ["url"], exitCode: ({ ok }) => ok ? 0 : 1 },
  render: (result, view) =>
    withEffects(
      `At ${pageLabel(result)}${result.status ? ` (HTTP ${result.status})` : ""}`,
      result.effects,
      view,
    ),
});
