// Drags as libraries expect a hand to, and checks where a dragged element ended up.
import type { Locator } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import type { Point, Size } from "#base/values/geometry.ts";
import type { Pacing } from "../fields.ts";
import { ignore } from "../session/tab.ts";
import { moveTo } from "./pointer.ts";
import { comeToRest } from "./rest.ts";
import type { PageStep } from "./step.ts";

declare const window: Window & typeof globalThis;

export type Box = Point & Size;

export interface Landing {
  /** Null if the page took the element away, and gave no sign of where to. */
  landed: boolean | null;
  /** What happened instead, as a sentence. */
  miss?: string;
}

/** Libraries begin a drag only after the mouse has travelled a few pixels. */
const START_PX = 12;
const UNPACED_STEPS = 5;
/** A list ignores the mouse while its items slide, so the last move is repeated once they are at rest. */
const LAST_MOVES = 2;

export function centreOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * Presses at `from`, where the mouse must be, and lets go at the point that `aim` gives. That is asked for once
 * the drag has begun, as pages show or move their drop zones then. `towards` only sets the first direction.
 */
export async function drag(
  step: PageStep,
  { from, towards }: { from: Point; towards: Point },
  pacing: Pacing,
  aim: () => Point | Promise<Point> = () => towards,
): Promise<void> {
  const { mouse } = step.page;
  const share = Math.min(1, START_PX / Math.hypot(towards.x - from.x, towards.y - from.y));
  const start = { x: from.x + (towards.x - from.x) * share, y: from.y + (towards.y - from.y) * share };
  await mouse.down();
  try {
    await mouse.move(start.x, start.y, { steps: 2 });
    await comeToRest(step);
    const to = await aim();
    await moveTo(step, to, pacing, { from: start, unpacedSteps: UNPACED_STEPS });
    for (let count = 0; count < LAST_MOVES; count++) {
      await comeToRest(step);
      await mouse.move(to.x, to.y);
    }
    step.isCommitted = true;
  } catch (error) {
    // Let go where it began, so that a failed drag drops nothing on the way.
    await mouse.move(from.x, from.y).catch(ignore);
    throw error;
  } finally {
    await mouse.up().catch(ignore);
  }
  await comeToRest(step);
}

interface Named {
  element: Locator;
  selector: string;
}

/** The mouse must be over the source. */
export async function dragOnto(
  step: PageStep,
  source: Named,
  target: Named,
  pacing: Pacing,
): Promise<Landing> {
  // A selector such as `li:first-child` names another element once the list has been sorted.
  const [dragged, zone] = await Promise.all([
    source.element.elementHandle(step.limits),
    target.element.elementHandle(step.limits),
  ]);
  const [startPlace, drop, startBox, zoneBox] = await Promise.all([
    dragged.evaluate(placeInParent),
    zone.evaluateHandle(watchForDrop),
    dragged.boundingBox(),
    zone.boundingBox(),
  ]);
  try {
    if (!startBox) throw new ToolError("failed", `${source.selector} vanished under the mouse.`);
    const from = centreOf(startBox);
    await step.page.mouse.move(from.x, from.y);
    const towards = zoneBox ? centreOf(zoneBox) : { x: from.x + START_PX, y: from.y };
    let aimed = zoneBox;
    await drag(step, { from, towards }, pacing, async () => {
      step.selector = target.selector;
      const stillThere = await zone.evaluate((node: HTMLElement): boolean => node.isConnected);
      const place = stillThere ? zone : target.element;
      await place.scrollIntoViewIfNeeded(step.limits);
      aimed = await place.boundingBox();
      if (!aimed) throw new ToolError("failed", `${target.selector} is not visible.`);
      return centreOf(aimed);
    });
    // A drop may leave the page, and the handles go with it.
    const [endPlace, wasDropped, endBox] = await Promise.all([
      dragged.evaluate(placeInParent).catch(ignore),
      drop.evaluate(({ wasDropped }) => wasDropped).catch(ignore),
      dragged.boundingBox().catch(ignore),
    ]);
    if (!endBox) {
      const miss = `The page has removed or replaced ${source.selector}, so where it landed is unknown.`;
      return wasDropped ? { landed: true } : { landed: null, miss };
    }
    if (endPlace === startPlace) {
      const miss = `${source.selector} is back where it was, and ${target.selector} reported no drop.`;
      return wasDropped ? { landed: true } : { landed: false, miss };
    }
    const endZone = await zone.boundingBox().catch(ignore);
    if ([aimed, endZone].some((box) => box && mostlyOverlap(box, endBox))) return { landed: true };
    const [end, aim] = [centreOf(endBox), centreOf(aimed!)];
    const offset = `${Math.round(end.x - aim.x)},${Math.round(end.y - aim.y)}`;
    return { landed: false, miss: `${source.selector} did not land there: it is ${offset} pixels away.` };
  } finally {
    drop.evaluate(({ stop }) => stop()).catch(ignore).finally(() => {
      for (const handle of [dragged, zone, drop]) handle.dispose().catch(ignore);
    });
  }
}

function mostlyOverlap(a: Box, b: Box): boolean {
  const overlaps = (start: "x" | "y", side: "width" | "height"): boolean =>
    Math.min(a[start] + a[side], b[start] + b[side]) - Math.max(a[start], b[start]) >=
      Math.min(a[side], b[side]) / 2;
  return overlaps("x", "width") && overlaps("y", "height");
}

/** Runs in the page. Gives the offsets of the element and its ancestors, which scrolling does not change. */
function placeInParent(element: HTMLElement): string {
  const offsets = [];
  for (let node: HTMLElement | null = element; node; node = node.parentElement) {
    const { transform, translate } = window.getComputedStyle(node);
    const { x, y } = node instanceof window.SVGGraphicsElement
      ? node.getBBox()
      : { x: node.offsetLeft, y: node.offsetTop };
    offsets.push([x, y, transform.replace("matrix(1, 0, 0, 1, 0, 0)", "none"), translate]);
  }
  return offsets.join();
}

/** Runs in the page. The browser sends `drop` only to a target that has accepted the drag. */
function watchForDrop(zone: HTMLElement): { wasDropped: boolean; stop(): void } {
  const watch = new AbortController();
  const seen = { wasDropped: false, stop: () => watch.abort() };
  window.addEventListener(
    "drop",
    (event) => seen.wasDropped ||= event.composedPath().includes(zone),
    { capture: true, signal: watch.signal },
  );
  return seen;
}
