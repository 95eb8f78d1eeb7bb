import type { BrowserContext, Page } from "playwright-core";
import { ToolError } from "../../../../policy/_base/errors.ts";
import { counted } from "../../../../policy/_base/text.ts";
import { within } from "../../../../policy/_base/waiting.ts";
import type { ArgumentsOf, attachFields } from "../fields.ts";
import { firstLine } from "../page/failures.ts";
import { loadPlaywright } from "../snapshot/hints.ts";
import type { BrowserConnection } from "./session.ts";
import { ignore } from "./tab.ts";
import { chooseTab, isBlank } from "./tab_choice.ts";

export type AttachChoice = ArgumentsOf<typeof attachFields> & { timeout_ms: number };

const DETACH_MS = 3000;

/** Connects to a running Chromium. Fails with `unavailable` when none answers, and `no_match` for a wrong tab. */
export async function attach(choice: AttachChoice): Promise<BrowserConnection> {
  const { chromium } = await loadPlaywright();
  const given = choice.cdp_url.trim();
  const url = /^\d+$/.test(given)
    ? `http://127.0.0.1:${given}`
    : given.includes("://")
    ? given
    : `http://${given}`;
  if (!/^(http|ws)s?:/i.test(url) || !URL.canParse(url)) {
    throw new ToolError("invalid_arguments", `cdp_url must be an http or ws address, not "${given}".`);
  }
  // `noDefaults` leaves the user's downloads, fonts and colour scheme as they are.
  const browser = await chromium.connectOverCDP(url, { timeout: choice.timeout_ms, noDefaults: true })
    .catch((error) => {
      throw new ToolError(
        "unavailable",
        `No browser could be reached at ${url}: ${firstLine(error)}`,
        /ws connected/.test(error.message)
          ? "It answered, but a tab of it does not. Ask the user to close any open dialog or frozen tab."
          : "Start Chrome or Edge with --remote-debugging-port=9222 and a --user-data-dir other than its usual one.",
      );
    });
  const close = async (): Promise<void> => await within(DETACH_MS, browser.close().catch(ignore));
  try {
    const contexts = browser.contexts();
    // With no listener, Playwright would dismiss the dialogs in all of the user's other tabs.
    for (const context of contexts) context.on("dialog", ignore);
    const context = contexts[choice.context_index];
    if (!context) {
      const cause = `There is no context ${choice.context_index}: the browser has ${
        counted(contexts.length, "context")
      }.`;
      throw new ToolError("no_match", cause);
    }
    const version = await (await browser.newBrowserCDPSession()).send("Browser.getVersion");
    const provenance = {
      browser: "chromium",
      headless: version.userAgent.includes("Headless"),
      prefer_real_chrome: false,
      chrome_channel_requested: null,
      chrome_channel: null,
      chrome_channel_fallback: false,
      attached_via_cdp: true,
      cdp_url: url,
    };
    return { browser, page: await firstTab(context, choice), provenance, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function firstTab(context: BrowserContext, choice: AttachChoice): Promise<Page> {
  const pages = context.pages();
  const page = await chooseTab(pages, choice) ??
    pages.findLast((page) => !isBlank(page)) ?? pages.at(-1);
  if (page) return page;
  if (choice.create_page_if_missing) return await context.newPage();
  throw new ToolError("no_match", "The browser has no tab.", "Let create_page_if_missing open one.");
}
