import * as z from "zod";
import { rare } from "../fields.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { attachFields, pacingFields, profileField, rareTimeoutField, sessionField } from "./_lib/fields.ts";
import { attachSession, renderSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "browser_session_attach",
  level: "L4",
  description: "Take over a tab of the user's running Chrome or Edge.",
  details: "`profile` reaches an everyday browser in which the user has allowed remote debugging at " +
    "chrome://inspect/#remote-debugging. `cdp_url` reaches one that was started with --remote-debugging-port. " +
    "The default tab is the last that is not blank. A filter that matches no tab is an error that lists the tabs. Stopping the session only detaches.",
  input: z.object({
    ...sessionField,
    ...attachFields,
    profile: profileField,
    page_index: rare(attachFields.page_index),
    browser: rare(z.enum(["chromium"]).default("chromium")),
    ...pacingFields,
    ...rareTimeoutField,
  }),
  examples: [{ profile: "chrome" }, { url_contains: "localhost:3000" }],
  hints: { destructive: false },
  stateful: true,
  run: async (args, ctx) => (await attachSession(args, ctx)).result,
  cli: { positionals: ["cdp_url"] },
  render: (result) =>
    `Started ${renderSession(result)}\nThe browser has ${counted(result.page_count, "tab")}.`,
});
