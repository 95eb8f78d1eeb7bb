/// <reference lib="dom" />
import { maskUrl } from "../../browser/_lib/network/masking.ts";
import { act } from "../../browser/_lib/page/action.ts";
import type { Effects } from "../../browser/_lib/page/effects.ts";
import { MAX_FILE_HEIGHT, screenshot } from "../../browser/_lib/page/screenshot.ts";
import { type PageStep, read } from "../../browser/_lib/page/step.ts";
import { ignore } from "../../browser/_lib/session/tab.ts";
import type { BrowserSession } from "../../browser/_lib/sessions.ts";
import type { Context } from "../../tool.ts";
import type { MouseButton } from "./driver/protocol.ts";
import type { Point, Size } from "#base/values/geometry.ts";
import { Queue } from "#base/async/queue.ts";
import type { Hands, Surface, SurfaceCapture, SurfaceFacts } from "./surface.ts";

function measure({ page }: PageStep): Promise<Point & Size> {
  return page.evaluate(() => ({
    x: Math.round(scrollX),
    y: Math.round(scrollY),
    width: innerWidth,
    height: innerHeight,
  }));
}

/** Playwright applies a held Shift only to keys that are named by their place. */
function playwrightKey(key: string): string {
  return /^[a-z]$/.test(key) ? `Key${key.toUpperCase()}` : /^\d$/.test(key) ? `Digit${key}` : key;
}

/** The current tab of a browser session, in CSS pixels. */
export class PageSurface implements Surface {
  readonly environment = "browser";
  readonly turns: Queue = new Queue();
  #viewport: Size | undefined;

  constructor(private readonly browser: BrowserSession) {}

  async describe(ctx: Context): Promise<SurfaceFacts> {
    const { page, tab, dialog } = this.browser;
    // An attached tab has the size of its window, which only the page knows, and a dialog keeps it from saying.
    const known = page.viewportSize() ?? (dialog && this.#viewport);
    const { width, height } = this.#viewport = known ?? await this.#read(ctx, measure);
    return {
      display_width: width,
      display_height: height,
      current_url: maskUrl(page.url()),
      title: await tab.title(),
    };
  }

  capture(fullPage: boolean, ctx: Context): Promise<SurfaceCapture> {
    return this.#read(ctx, async (step) => {
      const { x, y, ...viewport } = await measure(step);
      const options = { full_page: fullPage, format: "png", tallest: MAX_FILE_HEIGHT } as const;
      const { data: png, width, height, page_height } = await screenshot(step, options);
      if (page_height) {
        const rest = `For the rest, scroll and pass ${ctx.view.args({ full_page: false })}.`;
        ctx.warn(`Only the top ${height} of the page's ${page_height} pixels were taken. ${rest}`);
      }
      const showsMore = fullPage && (width > viewport.width || height > viewport.height);
      return { png, width, height, viewportAt: showsMore ? { x, y } : undefined };
    });
  }

  async reveal(point: Point, capture: SurfaceCapture, ctx: Context): Promise<Point> {
    if (!capture.viewportAt) return point;
    return await this.#read(ctx, ({ page }) =>
      page.evaluate(({ x, y }) => {
        const scrollFor = (at: number, start: number, size: number): number =>
          at >= start && at < start + size ? start : at - size / 2;
        scrollTo({
          left: scrollFor(x, scrollX, innerWidth),
          top: scrollFor(y, scrollY, innerHeight),
          behavior: "instant",
        });
        return { x: x - scrollX, y: y - scrollY };
      }, point));
  }

  async act(ctx: Context, work: (hands: Hands) => Promise<void>): Promise<Effects | undefined> {
    const { effects } = await act(this.browser, { timeout_ms: this.browser.timeoutMs }, ctx, async (step) => {
      const held = { keys: new Set<string>(), buttons: new Set<MouseButton>() };
      await step.tab.holdFileChoosers();
      step.isCommitted = true;
      try {
        await work(handsFor(step, held));
      } finally {
        for (const button of held.buttons) await step.page.mouse.up({ button }).catch(ignore);
        for (const key of held.keys) await step.page.keyboard.up(key).catch(ignore);
      }
    }).finally(() => ctx.signal.throwIfAborted());
    return Object.keys(effects).length > 0 ? effects : undefined;
  }

  /** The browser's helpers call every stop a cancel; the signal knows whether it was a revocation. */
  #read<Value>(ctx: Context, work: (step: PageStep) => Promise<Value>): Promise<Value> {
    const limit = { timeout_ms: this.browser.timeoutMs };
    return read(this.browser, limit, ctx, work).finally(() => ctx.signal.throwIfAborted());
  }
}

function handsFor(step: PageStep, held: { keys: Set<string>; buttons: Set<MouseButton> }): Hands {
  const { mouse, keyboard } = step.page;
  /** Gives each input the whole timeout, and sends none once the step is over. */
  const send = (input: () => Promise<unknown>): Promise<void> => step.pause(0).then(input).then(ignore);
  return {
    move: ({ x, y }) => send(() => mouse.move(x, y)),
    async click(button, count) {
      for (let clickCount = 1; clickCount <= count; clickCount++) {
        await send(() => mouse.down({ button, clickCount }).then(() => mouse.up({ button, clickCount })));
      }
    },
    setButton: (button, down) =>
      send(() => {
        held.buttons[down ? "add" : "delete"](button);
        return mouse[down ? "down" : "up"]({ button });
      }),
    scroll: ({ x, y }) => send(() => mouse.wheel(x, y)),
    setKey: (key, down) =>
      send(() => {
        held.keys[down ? "add" : "delete"](playwrightKey(key));
        return keyboard[down ? "down" : "up"](playwrightKey(key));
      }),
    typeCharacter: (character) => send(() => keyboard.type(character)),
    goThroughHistory: (direction) =>
      send(() =>
        step.page[direction === "back" ? "goBack" : "goForward"]({ ...step.limits, waitUntil: "commit" })
      ),
    pause: (ms) => step.pause(ms),
  };
}
