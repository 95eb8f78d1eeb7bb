import type { Point } from "#base/values/geometry.ts";
import type { Locator, Page } from "playwright-core";
import type { Pacing } from "../fields.ts";
import { ignore } from "../session/tab.ts";
import { varied } from "./action.ts";
import type { Handle, Target } from "./dom.ts";
import { wasClickSent } from "./failures.ts";
import { ask, find, type Kit } from "./kit.ts";
import { unlessHindered } from "./obstacles.ts";
import type { PageStep } from "./step.ts";
import { touch } from "./touch.ts";

/** The original's result keys for a human-like move. */
export interface Approach {
  mouse_target?: Point;
  mouse_move_steps?: number;
}

const STEP_MS = 8;
const HOLD_MS = 60;
const MARKER_PX = 12;
const MARKER_MS = 600;

const lastPoints = new WeakMap<Page, Point>();

/** An arc that speeds up and slows down. It wobbles by up to `jitter`, but ends exactly at `to`. */
function mousePath(from: Point, to: Point, steps: number, jitter: number): Point[] {
  const bend = (Math.random() - 0.5) * 0.3;
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const wobble = (): number => (Math.random() * 2 - 1) * jitter;
  const way = Array.from({ length: steps - 1 }, (_, index) => {
    const done = (1 - Math.cos(Math.PI * (index + 1) / steps)) / 2;
    const arc = bend * Math.sin(Math.PI * done);
    return { x: from.x + dx * done - dy * arc + wobble(), y: from.y + dy * done + dx * arc + wobble() };
  });
  return [...way, to];
}

/**
 * In a paced action, brings the mouse onto the element, and fails if something else would get its events.
 * Playwright makes the last move, as it knows a point that lies on even a tiny or wrapped element.
 */
export async function reach(step: PageStep, element: Target, pacing: Pacing): Promise<Approach> {
  const approach = {};
  if (pacing.human_like) {
    await unlessHindered(
      step,
      element,
      "hover",
      async () => void Object.assign(approach, await travel(step, element, pacing)),
    );
  }
  return approach;
}

async function travel(step: PageStep, element: Target, pacing: Pacing): Promise<Approach> {
  if (!pacing.human_like) return {};
  const approach = await glideTo(step, element, pacing);
  await element.hover(step.limits);
  return approach;
}

type ClickKind = Pick<
  NonNullable<Parameters<Locator["click"]>[0]>,
  "button" | "clickCount" | "modifiers" | "position"
>;

/** On a touch device a plain click is a tap. A finger has no other buttons, so those stay the mouse's. */
function isTap({ tab }: PageStep, { button = "left", clickCount = 1, modifiers = [] }: ClickKind): boolean {
  return tab.device?.hasTouch === true && button === "left" && clickCount === 1 && modifiers.length === 0;
}

export async function clickAt(step: PageStep, point: Point, pacing: Pacing, how: ClickKind): Promise<void> {
  if (isTap(step, how)) return await touch(step, point);
  step.isCommitted = true;
  await step.page.mouse.click(point.x, point.y, {
    ...how,
    delay: pacing.human_like ? varied(HOLD_MS, pacing) : 0,
  });
}

export async function click(
  step: PageStep,
  element: Target,
  pacing: Pacing,
  how: ClickKind = {},
): Promise<void> {
  if (isTap(step, how)) return await touch(step, await tapPoint(step, element, how.position));
  const delay = pacing.human_like ? varied(HOLD_MS, pacing) : 0;
  const clicking = element.click({ ...step.limits, ...how, delay });
  // A dialog may come of the click, or open by itself while the element is still awaited.
  step.isCommitted = clicking.then(() => true, wasClickSent);
  await clicking;
}

/** Travels to an element and clicks it, or the part that a library draws in its place. */
export async function reachAndClick(
  step: PageStep,
  element: Target,
  pacing: Pacing,
  how: ClickKind = {},
  approach: Approach = {},
): Promise<void> {
  const wasClicked = await unlessHindered(step, element, "click", async () => {
    Object.assign(approach, await travel(step, element, pacing));
    await click(step, element, pacing, how);
  });
  if (!wasClicked) await clickControl(step, element, pacing, how);
}

/** The part of a control that takes the mouse, scrolled into view. */
export async function surfaceOf(step: PageStep, control: Target): Promise<Handle> {
  return await find(step, control, (kit, node) => {
    // What covers an element can be told only while it is in view.
    kit.surfaceOf(node).scrollIntoView({ block: "nearest", behavior: "instant" });
    return kit.surfaceOf(node);
  }) as Handle;
}

/** Clicks what a person would click to work this form control. */
export async function clickControl(
  step: PageStep,
  control: Target,
  pacing: Pacing,
  how: ClickKind = {},
): Promise<void> {
  const surface = await surfaceOf(step, control);
  await reachAndClick(step, surface, pacing, { ...how, position: await ask(step, surface, freeSpot) });
}

/** Runs in the page. The middle of a label may be a link, and that of a multi-select the cross of a tag. */
function freeSpot(kit: Kit, surface: HTMLElement): Point | undefined {
  const { width, height } = surface.getBoundingClientRect();
  const y = height - Math.min(height / 2, 16);
  const spots = [width / 2, width * 0.75, width * 0.9, Math.min(8, width / 4)]
    .map((x) => ({ x, hit: kit.hitAt(surface, x, y) })).filter(({ hit }) => surface.contains(hit));
  const buttons = kit.all(surface, "a, button, svg, [role=button]");
  const spot = spots.find(({ hit }) => hit === surface || hit!.matches(`input, :has(input)`)) ??
    spots.find(({ hit }) => !buttons.some((button) => button.contains(hit)));
  return spot && { x: spot.x - surface.clientLeft, y: y - surface.clientTop };
}

/** Waits until the element can be clicked. A link that wraps has nothing in its middle, so its first line is used. */
async function tapPoint(step: PageStep, element: Target, position?: Point): Promise<Point> {
  await element.click({ ...step.limits, position, trial: true });
  const box = (await element.boundingBox(step.limits))!;
  const offset = position ?? await ask(step, element, (_, node): Point => {
    const whole = node.getBoundingClientRect();
    const line = [...node.getClientRects()].find(({ width }) => width > 0) ?? whole;
    return { x: line.x + line.width / 2 - whole.x, y: line.y + line.height / 2 - whole.y };
  });
  return { x: box.x + offset.x, y: box.y + offset.y };
}

async function glideTo(step: PageStep, element: Target, pacing: Pacing): Promise<Approach> {
  await element.scrollIntoViewIfNeeded(step.limits);
  const box = await element.boundingBox(step.limits);
  if (!box) return {};
  const target = { x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
  await moveTo(step, target, pacing);
  return { mouse_target: target, mouse_move_steps: pacing.mouse_move_steps };
}

/** Moves the mouse along an arc if the action is paced, and else in a straight line. */
export async function moveTo(
  step: PageStep,
  target: Point,
  pacing: Pacing,
  { from = lastPoints.get(step.page) ?? { x: 0, y: 0 }, unpacedSteps = 1 } = {},
): Promise<void> {
  lastPoints.set(step.page, target);
  if (!pacing.human_like) return await step.page.mouse.move(target.x, target.y, { steps: unpacedSteps });
  const marker = await markerFor(step);
  try {
    for (const point of mousePath(from, target, pacing.mouse_move_steps, pacing.mouse_jitter_px)) {
      await step.page.mouse.move(point.x, point.y);
      marker?.showAt(point);
      await step.pause(STEP_MS);
    }
  } finally {
    marker?.fade();
  }
}

const fading = new WeakMap<Page, ReturnType<typeof setTimeout>>();

/** Synthetic moves leave the real pointer where it is. DevTools' overlay shows them, and adds nothing to the page. */
async function markerFor(
  { session, tab, page }: PageStep,
): Promise<{ showAt(at: Point): void; fade(): void } | undefined> {
  const channel = await tab.channel();
  if (!channel || session.connection.provenance.headless) return undefined;
  clearTimeout(fading.get(page));
  await channel.send("DOM.enable").then(() => channel.send("Overlay.enable")).catch(ignore);
  return {
    showAt({ x, y }) {
      const corner = { x: Math.round(x - MARKER_PX / 2), y: Math.round(y - MARKER_PX / 2) };
      const colours = { color: { r: 255, g: 64, b: 64, a: 0.8 }, outlineColor: { r: 255, g: 255, b: 255 } };
      channel.send("Overlay.highlightRect", { ...corner, width: MARKER_PX, height: MARKER_PX, ...colours })
        .catch(ignore);
    },
    fade: () =>
      void fading.set(page, setTimeout(() => channel.send("Overlay.disable").catch(ignore), MARKER_MS)),
  };
}

/** Takes the marker away at once, so that it is not in a picture. */
export async function hideMarker({ tab, page }: PageStep): Promise<void> {
  if (fading.has(page)) await (await tab.channel())?.send("Overlay.disable").catch(ignore);
}
