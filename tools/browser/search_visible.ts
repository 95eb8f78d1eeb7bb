import * as z from "zod";
import { defineTool } from "../tool.ts";
import { snapshotCapFields, wholeNumber } from "./_lib/fields.ts";
import { pageLabel } from "./_lib/session/tab_choice.ts";
import { search } from "./_lib/sites/search.ts";
import { inSiteSession, siteSessionFields } from "./_lib/sites/site_session.ts";
import { ENGINES, findEngine } from "./_lib/sites/table.ts";
import { readSource } from "./_lib/snapshot/take.ts";

export default defineTool({
  name: "browser_search_visible",
  level: "L4",
  description: "Search the web in a visible browser. A CAPTCHA goes to the person.",
  details: "The session stays open. The `sites` setting adds engines and corrects their selectors.",
  input: z.object({
    query: z.string().refine((query) => query.trim() !== "", "cannot be blank."),
    engine: z.string().default("bing").describe(`${Object.keys(ENGINES).join(", ")}, or one from settings`),
    max_results: wholeNumber(1, 100).default(10),
    ...siteSessionFields,
    ...snapshotCapFields(2000, 5000),
  }),
  examples: [{ query: "deno compile self-extracting", engine: "duckduckgo" }],
  hints: { destructive: false },
  stateful: true,
  run(args, ctx) {
    const engine = findEngine(args.engine, ctx.settings);
    return inSiteSession(args, "browser-search", ctx, async (session) => {
      const { results, ...outcome } = await search(session, engine, args, ctx);
      const snapshot = await readSource(session, args, ctx);
      const { url, title, text } = snapshot;
      const asked = { engine: args.engine.toLowerCase(), query: args.query };
      return {
        ...asked,
        ...outcome,
        results: results.slice(0, args.max_results),
        url,
        title,
        text,
        snapshot,
      };
    });
  },
  cli: { positionals: ["query"], exitCode: ({ results }) => results.length > 0 ? 0 : 1 },
  render(result) {
    const hits = result.results.map(({ title, url, snippet }, index) =>
      `${index + 1}. ${title}\n   ${url}${snippet && `\n   ${snippet}`}`
    );
    const otherwise = result.reason ?? `No results were recognised. The page says:\n${result.text}`;
    return `Session ${result.session_id}: ${pageLabel(result)}\n${hits.join("\n") || otherwise}`;
  },
});
