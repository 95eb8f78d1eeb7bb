// Watches a site whose markup is only guessed at, and whose page may be replaced at any moment.
import type { Locator, Page } from "playwright-core";
import type { Context } from "../../../tool.ts";
import { read } from "../page/step.ts";
import type { BrowserSession } from "../sessions.ts";

const POLL_MS = 100;

export function visible(page: Page, selector: string): Locator {
  return page.locator(selector).visible();
}

/** The first of the selectors that has a visible match. */
export async function firstVisible(page: Page, selectors: string[]): Promise<string | undefined> {
  for (const selector of selectors) if (await visible(page, selector).count() > 0) return selector;
}

/** Looks again and again until `look` gives something, for at most `ms`. */
export function watch<Found>(
  session: BrowserSession,
  ms: number,
  ctx: Context,
  look: (page: Page) => Promise<Found | undefined>,
): Promise<Found | undefined> {
  return read(session, { timeout_ms: session.timeoutMs }, ctx, async (step) => {
    for (const deadline = performance.now() + ms;; await step.pause(POLL_MS)) {
      const found = await look(step.page).catch((error) => {
        if (!/context was destroyed|Cannot find context/.test(error.message)) throw error;
        return undefined;
      });
      if (found !== undefined || performance.now() >= deadline) return found;
    }
  });
}
