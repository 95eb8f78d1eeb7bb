import type { Browser, Page } from "playwright-core";
import type { Size } from "#base/values/geometry.ts";
import type { Login } from "./logins.ts";
import { ignore } from "./tab.ts";

declare const window: Window;
declare const screen: Screen & { availLeft?: number; availTop?: number };

export const USUAL_VIEWPORT: Size = { width: 1440, height: 900 };

/** The most that Playwright adds to a viewport, on any system, for the window's frame and toolbar. */
const WINDOW_FRAME: Size = { width: 16, height: 88 };

/** Opens the first tab. A side of the viewport that nobody chose shrinks until a visible window fits the screen. */
export async function openWindow(
  browser: Browser,
  chosen: Partial<Size>,
  isVisible: boolean,
  login?: Login,
): Promise<Page> {
  const area = isVisible && !(chosen.width && chosen.height)
    ? await workArea(browser).catch(ignore)
    : undefined;
  const side = (name: keyof Size): number =>
    chosen[name] ?? Math.min(USUAL_VIEWPORT[name], area ? area[name] - WINDOW_FRAME[name] : Infinity);
  const context = await browser.newContext({
    viewport: { width: side("width"), height: side("height") },
    storageState: login && { cookies: login.cookies, origins: login.origins },
  });
  const page = await context.newPage();
  if (login) await restoreSessionStorage(page, login);
  if (area) await moveWindow(page, area).catch(ignore);
  return page;
}

/** A page with a set viewport is told that the screen has that size, so one without must be asked. */
async function workArea(browser: Browser): Promise<Size & { left: number; top: number }> {
  const probe = await browser.newPage({ viewport: null });
  try {
    return await probe.evaluate(() => ({
      left: screen.availLeft ?? 0,
      top: screen.availTop ?? 0,
      width: screen.availWidth,
      height: screen.availHeight,
    }));
  } finally {
    await probe.close();
  }
}

async function moveWindow(page: Page, { left, top }: { left: number; top: number }): Promise<void> {
  const channel = await page.context().newCDPSession(page);
  const { windowId } = await channel.send("Browser.getWindowForTarget");
  await channel.send("Browser.setWindowBounds", { windowId, bounds: { left, top } });
  await channel.detach();
}

/** Gives each origin its sessionStorage once, when the tab first comes to it, so that logging out lasts. */
async function restoreSessionStorage(page: Page, { session_storage }: Login): Promise<void> {
  for (const store of session_storage) {
    const script = await page.addInitScript(({ origin, items }) => {
      if (window.location.origin !== origin || window.sessionStorage.length > 0) return;
      for (const { name, value } of items) window.sessionStorage.setItem(name, value);
    }, store);
    const onLoad = (): void => {
      if (URL.parse(page.url())?.origin !== store.origin) return;
      page.off("domcontentloaded", onLoad);
      script.dispose().catch(ignore);
    };
    page.on("domcontentloaded", onLoad);
  }
}
