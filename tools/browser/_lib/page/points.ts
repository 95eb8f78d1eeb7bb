// Finds the point that `browser_mouse` names, and says what lies there.
import type { Locator } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import type { Point, Size } from "#base/values/geometry.ts";
import { shorten } from "#base/text/strings.ts";
import { ignore } from "../session/tab.ts";
import type { PageStep } from "./step.ts";

declare const window: Window & typeof globalThis;
declare const document: Document;

const SCROLL_POLL_MS = 50;
/** A wheel's effect begins a frame or more later, and smooth scrolling then takes its time. */
const SCROLL_START_MS = 300;
const SCROLL_END_MS = 2000;

export interface ScrollPosition {
  scrolled: string;
  left: number;
  top: number;
  max_left: number;
  max_top: number;
}

export function viewportOf({ page }: PageStep): Promise<Size> {
  return page.evaluate(() => ({ width: window.innerWidth, height: window.innerHeight }));
}

function isWithin({ x, y }: Point, { width, height }: Size): boolean {
  return x >= 0 && y >= 0 && x < width && y < height;
}

export function requireWithin(point: Point, size: Size, what: string): void {
  if (isWithin(point, size)) return;
  const [where, sides] = [[point.x, point.y], [size.width, size.height]].map((pair) => pair.map(Math.round));
  throw new ToolError(
    "invalid_arguments",
    `${where.join()} is outside ${what}, which is ${sides.join("x")}.`,
  );
}

/** Scrolls a point of the element, by default its middle, into view, and gives its place in the viewport. */
export async function pointIn(
  step: PageStep,
  element: Locator,
  offset: Point | undefined,
  viewport: Size,
): Promise<Point> {
  await element.scrollIntoViewIfNeeded(step.limits);
  const measure = async (): Promise<Point> => {
    const box = await element.boundingBox(step.limits);
    if (!box) throw new ToolError("failed", `${step.selector} is not visible.`);
    if (offset) requireWithin(offset, box, step.selector!);
    const { x, y } = offset ?? { x: box.width / 2, y: box.height / 2 };
    return { x: box.x + x, y: box.y + y };
  };
  const point = await measure();
  if (isWithin(point, viewport)) return point;
  // The element is larger than the viewport.
  const by = { left: point.x - viewport.width / 2, top: point.y - viewport.height / 2 };
  await step.page.evaluate((by) => window.scrollBy({ ...by, behavior: "instant" }), by);
  const scrolled = await measure();
  if (isWithin(scrolled, viewport)) return scrolled;
  throw new ToolError("failed", `That point of ${step.selector} cannot be scrolled into view.`);
}

/** Runs in the page. Gives the element at a point, and the positions of those around it that can scroll. */
function lookAt({ x, y }: Point): { element: string; positions: ScrollPosition[] } {
  const nameOf = (node: Element): string =>
    node.localName + (node.id ? `#${node.id}` : node.classList[0] ? `.${node.classList[0]}` : "");
  let hit: Element = document.elementFromPoint(x, y) ?? document.documentElement;
  for (
    let inner: Element | null | undefined;
    (inner = hit.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;
  ) hit = inner;
  const positions = [];
  for (let node = hit; node; node = node.parentElement ?? (node.getRootNode() as ShadowRoot).host) {
    const [max_left, max_top] = [node.scrollWidth - node.clientWidth, node.scrollHeight - node.clientHeight];
    const isPage = node === document.scrollingElement;
    if (!isPage && window.getComputedStyle(node).overflow === "visible") continue;
    const [left, top] = [Math.round(node.scrollLeft), Math.round(node.scrollTop)];
    positions.unshift({ scrolled: isPage ? "the page" : nameOf(node), left, top, max_left, max_top });
  }
  return { element: nameOf(hit), positions };
}

/** Such as `canvas#map`. An element in a frame goes by its `iframe`. */
export async function elementAt({ page }: PageStep, point: Point): Promise<string> {
  return shorten((await page.evaluate(lookAt, point)).element, 100);
}

/** Turns the wheel where the mouse is, and gives the new position of what that scrolled, if it scrolled anything. */
export async function turnWheel(step: PageStep, at: Point, by: Point): Promise<ScrollPosition | undefined> {
  const { positions: before } = await step.page.evaluate(lookAt, at);
  step.isCommitted = true;
  await step.page.mouse.wheel(by.x, by.y);
  let last: ScrollPosition | undefined;
  for (let waited = 0; waited < (last ? SCROLL_END_MS : SCROLL_START_MS); waited += SCROLL_POLL_MS) {
    await step.pause(SCROLL_POLL_MS);
    const now = (await step.page.evaluate(lookAt, at).catch(ignore))?.positions.find((position, depth) => {
      const { scrolled, left, top } = before[depth] ?? {};
      return position.scrolled === scrolled && (position.left !== left || position.top !== top);
    });
    if (last && now?.left === last.left && now.top === last.top) break;
    last = now;
  }
  return last;
}
