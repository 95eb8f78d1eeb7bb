import type { Page } from "playwright-core";
import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { rare, withRole } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { within } from "#base/async/waiting.ts";
import { rareTimeoutField, sessionField, wholeNumber } from "./_lib/fields.ts";
import { resolveAddress } from "./_lib/page/addresses.ts";
import { type Effects, withEffects } from "./_lib/page/effects.ts";
import { navigate } from "./_lib/page/navigation.ts";
import { read } from "./_lib/page/step.ts";
import { ignore } from "./_lib/session/tab.ts";
import { chooseTab, listTabs, renderTabs } from "./_lib/session/tab_choice.ts";
import { type BrowserSession, requireSession } from "./_lib/sessions.ts";
import { openPage } from "./_lib/session/open_page.ts";

const input = z.object({
  ...sessionField,
  action: z.enum(["list", "select", "new", "close", "resize"]).default("list"),
  page_index: wholeNumber(0).optional(),
  url_contains: rare(z.string().optional()),
  title_contains: rare(z.string().optional()),
  url: withRole("url", z.string()).optional().describe("For new"),
  viewport_width: wholeNumber(1, 10_000).optional(),
  viewport_height: wholeNumber(1, 10_000).optional(),
  ...rareTimeoutField,
}).refine(
  (args) => args.action !== "resize" || (args.viewport_width && args.viewport_height),
  "resize needs viewport_width and viewport_height.",
).refine(
  (args) =>
    args.action !== "select" ||
    (args.page_index ?? (args.url_contains || args.title_contains || undefined)) !== undefined,
  "select needs page_index, url_contains or title_contains.",
);

async function show(session: BrowserSession, page: Page, timeoutMs: number): Promise<void> {
  session.select(page);
  if (session.pacing.bring_to_front) await within(timeoutMs, page.bringToFront().catch(ignore));
}

async function perform(
  session: BrowserSession,
  args: z.output<typeof input>,
  ctx: Context,
): Promise<Effects> {
  const { action, timeout_ms } = args;
  const pages = session.context.pages();
  const page = await chooseTab(pages, args, session) ?? session.page;
  if (action === "select") await show(session, page, timeout_ms);
  if (action === "resize") {
    const size = { width: args.viewport_width!, height: args.viewport_height! };
    await read(session, args, ctx, async () => {
      await page.setViewportSize(size);
      await session.tabOf(page)?.showDeviceScreen();
    });
  }
  if (action === "close") {
    if (pages.length === 1) {
      const next = advice`End the session with ${{
        tool: "browser_session_stop",
      }}, or open another tab first.`;
      throw new ToolError("conflict", "This is the browser's last tab.", next);
    }
    await within(timeout_ms, page.close());
    session.news.closed.length = 0;
  }
  if (action !== "new") return {};
  const url = args.url && resolveAddress(args.url, ctx);
  await show(session, await openPage(session.context), timeout_ms);
  return url ? (await navigate(session, { url, timeout_ms }, ctx)).effects : {};
}

export default defineTool({
  name: "browser_tabs",
  level: "L4",
  description: "List, select, open, close or resize tabs. Tools act on the selected one.",
  details: "`close` and `resize` take the current tab unless another is named.",
  input,
  examples: [{}, { action: "select", page_index: 1 }, {
    action: "resize",
    viewport_width: 390,
    viewport_height: 844,
  }],
  stateful: true,
  async run(args, ctx) {
    const session = requireSession(args.session_id);
    const effects = args.action === "list" ? {} : await perform(session, args, ctx);
    const tabs = await listTabs(session.context.pages(), session);
    return { session_id: session.id, count: tabs.length, tabs, effects };
  },
  cli: { positionals: ["action", "page_index"] },
  render: ({ tabs, effects }, view) => withEffects(renderTabs(tabs), effects, view),
});
