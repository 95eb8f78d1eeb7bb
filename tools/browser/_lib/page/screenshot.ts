import { Buffer } from "node:buffer";
import { imageSize } from "image-size";
import type { ElementHandle, Locator } from "playwright-core";
import { makePreview, PREVIEW_SIDE } from "../../../_engines/canvas/mod.ts";
import type { Picture } from "../../../tool.ts";
import type { FrameChoice } from "../fields.ts";
import { ignore } from "../session/tab.ts";
import { hideMarker } from "./pointer.ts";
import type { PageStep } from "./step.ts";
import { chooseFrame, locate } from "./targets.ts";

declare const document: Document;

/** The largest texture that Chromium can rely on. */
export const MAX_FILE_HEIGHT = 16_384;
/** A taller page would be scaled until nothing on it could be read. */
export const MAX_PREVIEW_HEIGHT = 3000;
const MAX_BLOCK_BYTES = 1_000_000;

export interface Screenshot {
  data: Uint8Array;
  width: number;
  height: number;
  /** The whole page's height, when the picture stops short of it. */
  page_height?: number;
}

export interface ScreenshotOptions extends FrameChoice {
  selector?: string;
  full_page: boolean;
  format: "png" | "jpeg";
  tallest: number;
}

/** A picture of an element, a frame, the page or the viewport, with one pixel for each CSS pixel. */
export async function screenshot(step: PageStep, options: ScreenshotOptions): Promise<Screenshot> {
  const { selector, full_page: fullPage, format, tallest } = options;
  await hideMarker(step);
  const frame = selector ? undefined : await chooseFrame(step, options);
  const element = selector
    ? (await locate(step, selector, options, "visible")).element
    : frame?.parentFrame() && await frame.frameElement();
  const page_height: number = !element && fullPage
    ? await step.page.evaluate(() =>
      Math.max(document.documentElement.scrollHeight, document.body?.scrollHeight ?? 0)
    )
    : 0;
  const clip = page_height > tallest ? { x: 0, y: 0, width: MAX_FILE_HEIGHT, height: tallest } : undefined;
  const common = { ...step.limits, type: format, scale: "css" } as const;
  const data = await whileDrawing(
    step,
    () =>
      step.tab.device
        ? deviceScreenshot(step, element, options)
        : element
        ? element.screenshot(common)
        : step.page.screenshot({ ...common, fullPage, clip }),
  );
  const { width, height } = imageSize(data);
  return { data, width, height, ...clip && { page_height } };
}

/** Playwright's own picture would put its screen in the place of the emulated one, and lay the page out anew. */
async function deviceScreenshot(
  step: PageStep,
  element: Locator | ElementHandle | null | undefined,
  { full_page, format, tallest }: ScreenshotOptions,
): Promise<Uint8Array> {
  const channel = (await step.tab.channel())!;
  await element?.scrollIntoViewIfNeeded(step.limits);
  const box = await element?.boundingBox();
  const { cssVisualViewport: view, cssContentSize: whole } = await channel.send("Page.getLayoutMetrics");
  const area = box
    ? { ...box, x: box.x + view.pageX, y: box.y + view.pageY }
    : full_page
    ? { ...whole, height: Math.min(whole.height, tallest) }
    : { x: view.pageX, y: view.pageY, width: view.clientWidth, height: view.clientHeight };
  const captureBeyondViewport = area.height > view.clientHeight || area.width > view.clientWidth;
  const { data } = await channel.send("Page.captureScreenshot", {
    format,
    clip: { ...area, scale: 1 / step.tab.device!.deviceScaleFactor },
    captureBeyondViewport,
  });
  if (captureBeyondViewport) await step.tab.showDeviceScreen();
  return Buffer.from(data, "base64");
}

/**
 * A background tab of the user's browser draws no frames, so its picture would never come.
 * A screencast makes it draw without raising it.
 */
async function whileDrawing<Value>({ session, tab }: PageStep, work: () => Promise<Value>): Promise<Value> {
  const channel = session.isAttached ? await tab.channel() : undefined;
  await channel?.send("Page.startScreencast", { maxWidth: 16, maxHeight: 16 }).catch(ignore);
  try {
    return await work();
  } finally {
    channel?.send("Page.stopScreencast").catch(ignore);
  }
}

/** A PNG as an image block. The drawing library is loaded only when it must be scaled. */
export async function previewOf(
  data: Uint8Array,
  { width, height }: { width: number; height: number },
): Promise<{ picture: Picture; scale: number }> {
  if (Math.max(width, height) <= PREVIEW_SIDE && data.length <= MAX_BLOCK_BYTES) {
    return { picture: { data, mimeType: "image/png" }, scale: 1 };
  }
  return await makePreview(await (await import("@napi-rs/canvas")).loadImage(data));
}
