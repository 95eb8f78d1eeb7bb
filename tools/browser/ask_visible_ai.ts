import * as z from "zod";
import { rare, withRole } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { selectorField, snapshotCapFields, wholeNumber } from "./_lib/fields.ts";
import { resolveAddress } from "./_lib/page/addresses.ts";
import { pageLabel } from "./_lib/session/tab_choice.ts";
import { MAX_ANSWER_MS } from "./_lib/sites/answer.ts";
import { ask } from "./_lib/sites/chat.ts";
import { inSiteSession, siteSessionFields } from "./_lib/sites/site_session.ts";
import { customProvider, findProvider, PROVIDERS } from "./_lib/sites/table.ts";
import { readSource } from "./_lib/snapshot/take.ts";

const selectors = z.array(selectorField).default([]);

export default defineTool({
  name: "browser_ask_visible_ai",
  level: "L4",
  description: "Ask an AI chat site in a visible browser, and return its answer. A login goes to the person.",
  details:
    `The session stays open, and a further prompt in it continues the conversation. It gives up after timeout_ms with no new text, or ${
      MAX_ANSWER_MS / 60_000
    } minutes in all.`,
  input: z.object({
    prompt: z.string().refine((prompt) => prompt.trim() !== "", "cannot be blank."),
    provider: z.string().default("perplexity").describe(
      `${Object.keys(PROVIDERS).join(", ")}, or one from settings`,
    ),
    url: withRole("url", z.string()).optional().describe("Another chat site"),
    input_selectors: rare(selectors.describe("Tried before the site's own")),
    submit_selectors: rare(selectors),
    answer_selectors: rare(selectors),
    wait_for_reply_ms: rare(
      wholeNumber(0, 600_000).default(1800).describe("How long the answer must stay unchanged"),
    ),
    ...siteSessionFields,
    ...snapshotCapFields(2000, 7000),
  }),
  examples: [{ prompt: "Why does Safari ignore this CSS?", provider: "deepseek" }],
  stateful: true,
  run(args, ctx) {
    const site = args.url
      ? customProvider(resolveAddress(args.url, ctx))
      : findProvider(args.provider, ctx.settings);
    for (const key of ["input_selectors", "submit_selectors", "answer_selectors"] as const) {
      site[key] = [...args[key], ...site[key]];
    }
    return inSiteSession(args, "browser-ai", ctx, async (session) => {
      const exchange = await ask(session, site, args, ctx);
      const snapshot = await readSource(session, args, ctx);
      const { url, title, text } = snapshot;
      return {
        provider: args.url ? "custom" : args.provider.toLowerCase(),
        url,
        title,
        ...exchange,
        text,
        snapshot,
      };
    });
  },
  cli: { positionals: ["prompt"], stdin: "prompt", exitCode: ({ complete }) => complete ? 0 : 1 },
  render: (result) =>
    `Session ${result.session_id}: ${pageLabel(result)}\n${
      result.reason ?? (result.answer || "The prompt was sent, but no answer appeared.")
    }`,
  notes: ({ complete, manual_needed }, view) =>
    complete || manual_needed
      ? []
      : [`The answer may be unfinished. ${view.tool("browser_snapshot")} reads the page again.`],
});
