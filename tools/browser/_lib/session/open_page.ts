// Opens a tab. Playwright's own call has no time limit.
import type { BrowserContext, Page } from "playwright-core";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { within } from "#base/async/waiting.ts";
import { ignore } from "./tab.ts";

/** The time for each attempt. */
const OPENING_MS = [5000, 10_000, 20_000];

/**
 * Chromium keeps a spare process for the next tab. If that has died with the others, as when memory ran out, the
 * tab crashes or never finishes opening, and only the tab after it gets a new process.
 */
export async function openPage(context: Pick<BrowserContext, "newPage">): Promise<Page> {
  for (const limit of OPENING_MS) {
    const opening = context.newPage().catch((error) => {
      if (!/crashed/.test(error.message)) throw error;
      return undefined;
    });
    const page = await within(limit, opening);
    if (page) return page;
    opening.then((late) => late?.close()).catch(ignore);
  }
  const next = advice`End the session with ${{ tool: "browser_session_stop" }}, and start another.`;
  throw new ToolError("failed", "The browser could not open a tab.", next);
}
