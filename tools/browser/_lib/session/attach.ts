import type { BrowserContext, Page } from "playwright-core";
import { type Advice, advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { within } from "#base/async/waiting.ts";
import type { Context } from "../../../tool.ts";
import type { ArgumentsOf, attachFields } from "../fields.ts";
import { firstLine, isTimeout } from "../page/failures.ts";
import { loadPlaywright } from "../snapshot/hints.ts";
import { openPage } from "./open_page.ts";
import type { BrowserConnection } from "./session.ts";
import { ignore } from "./tab.ts";
import { chooseTab, isBlank } from "./tab_choice.ts";
import { publishedAddress, SWITCHING_ON } from "./user_profile.ts";

export type AttachChoice = ArgumentsOf<typeof attachFields> & { timeout_ms: number };

const DETACH_MS = 3000;

/** Connects to a running Chromium. Fails with `unavailable` when none answers, and `no_match` for a wrong tab. */
export async function attach(choice: AttachChoice, ctx: Context): Promise<BrowserConnection> {
  const url = choice.profile ? await publishedAddress(choice.profile, ctx) : addressOf(choice.cdp_url.trim());
  const { chromium } = await loadPlaywright();
  // `noDefaults` leaves the user's downloads, fonts and colour scheme as they are.
  const browser = await chromium.connectOverCDP(url, { timeout: choice.timeout_ms, noDefaults: true })
    .catch((error) => {
      const cause = `No browser could be reached at ${url}: ${firstLine(error)}`;
      throw new ToolError("unavailable", cause, adviceFor(error, choice));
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

function addressOf(given: string): string {
  const url = /^\d+$/.test(given)
    ? `http://127.0.0.1:${given}`
    : given.includes("://")
    ? given
    : `http://${given}`;
  if (!/^(http|ws)s?:/i.test(url) || !URL.canParse(url)) {
    throw new ToolError("invalid_arguments", `cdp_url must be an http or ws address, not "${given}".`);
  }
  return url;
}

function adviceFor(error: Error, { profile }: AttachChoice): Advice {
  if (/ws connected/.test(error.message)) {
    return "It answered, but a tab of it does not. Ask the user to close any open dialog or frozen tab.";
  }
  if (!profile) {
    const otherwise =
      "Otherwise start Chrome or Edge with --remote-debugging-port=9222 and a --user-data-dir other than its usual one.";
    return advice`For the user's everyday browser, pass ${{ args: { profile: "chrome" } }}. ${otherwise}`;
  }
  return isTimeout(error) || /\b403\b/.test(firstLine(error))
    ? "The browser asks the user about each connection, and this one was not allowed. Try again once they are ready to press Allow."
    : `The browser is closed, or remote debugging is off. ${SWITCHING_ON}`;
}

async function firstTab(context: BrowserContext, choice: AttachChoice): Promise<Page> {
  const pages = context.pages();
  const page = await chooseTab(pages, choice) ??
    pages.findLast((page) => !isBlank(page)) ?? pages.at(-1);
  if (page) return page;
  if (choice.create_page_if_missing) return await openPage(context);
  throw new ToolError(
    "no_match",
    "The browser has no tab.",
    advice`To open one, pass ${{ args: { create_page_if_missing: true } }}.`,
  );
}
