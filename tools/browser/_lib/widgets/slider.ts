// Moves an ARIA slider to a value: with the keys if it is near, and else with the mouse first.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { Pacing } from "../fields.ts";
import type { Handle } from "../page/dom.ts";
import { centreOf } from "../page/dragging.ts";
import { requireUsable } from "../page/obstacles.ts";
import { reach } from "../page/pointer.ts";
import { comeToRest } from "../page/rest.ts";
import type { PageStep } from "../page/step.ts";
import { ignore } from "../session/tab.ts";

const FEW_PRESSES = 20;
/** Enough for the steps that lie between two pixels of a track. */
const MAX_PRESSES = 500;
const MAX_MOUSE_MOVES = 6;
/** The first move, which shows how much a pixel is worth. */
const TRIAL_PX = 40;

interface SliderState {
  now: number;
  min: number;
  max: number;
  isVertical: boolean;
  isLocked: boolean;
}

/** Runs in the page. The defaults are ARIA's. */
async function stateOf(node: HTMLElement): Promise<SliderState> {
  // A framework may render the new value in its next task.
  await new Promise((resolve) => setTimeout(resolve));
  return {
    now: Number(node.ariaValueNow ?? NaN),
    min: Number(node.ariaValueMin ?? 0),
    max: Number(node.ariaValueMax ?? 100),
    isVertical: node.ariaOrientation === "vertical",
    isLocked: node.ariaDisabled === "true" || node.ariaReadOnly === "true",
  };
}

export async function setSlider(
  step: PageStep,
  slider: Handle,
  value: string,
  pacing: Pacing,
): Promise<void> {
  const read = (): Promise<SliderState> => slider.evaluate(stateOf);
  const { now: first, min, max, isVertical, isLocked } = await read();
  const wanted = value.trim() === "" ? NaN : Number(value);
  if (!(wanted >= min && wanted <= max)) {
    const cause = `${step.selector} takes a number from ${min} to ${max}, not ${JSON.stringify(value)}.`;
    throw new ToolError("invalid_arguments", cause);
  }
  let now = first;
  const isThere = (): boolean => Math.abs(now - wanted) <= (max - min) * 1e-12;
  if (isThere()) return;
  if (isLocked) throw new ToolError("failed", `${step.selector} is disabled or read-only.`);
  if (Number.isNaN(now)) {
    const next = advice`Move it with ${{ tool: "browser_mouse" }}.`;
    throw new ToolError("unsupported", `${step.selector} does not tell its value.`, next);
  }

  let [up, down] = isVertical ? ["ArrowUp", "ArrowDown"] : ["ArrowRight", "ArrowLeft"];
  /** Presses the key that leads towards the value, and gives how much nearer that brought it. */
  const press = async (times = 1): Promise<number> => {
    const [before, way] = [now, Math.sign(wanted - now)];
    await slider.focus();
    for (let count = 0; count < times; count++) {
      await step.pause(0);
      await step.page.keyboard.press(way > 0 ? up : down);
    }
    now = (await read()).now;
    return (now - before) * way;
  };
  const dragNear = async (): Promise<void> => {
    const { mouse } = step.page;
    await slider.hover(step.limits);
    const start = centreOf((await slider.boundingBox())!);
    const valueAt = async (pixels: number): Promise<number> => {
      await mouse.move(start.x + (isVertical ? 0 : pixels), start.y - (isVertical ? pixels : 0));
      await comeToRest(step);
      return now = (await read()).now;
    };
    await mouse.down();
    try {
      const atStart = await valueAt(0);
      let pixels = TRIAL_PX * Math.sign(wanted - atStart);
      for (let moves = 0; moves < MAX_MOUSE_MOVES && !isThere(); moves++) {
        const change = await valueAt(pixels) - atStart;
        pixels = change === 0 ? pixels * -2 : pixels * (wanted - atStart) / change;
      }
    } finally {
      await mouse.up().catch(ignore);
    }
  };

  await requireUsable(step, slider);
  await reach(step, slider, pacing);
  step.isCommitted = true;
  let gain = await press();
  if (gain <= 0) {
    // It may run the other way, as on a right-to-left page.
    [up, down] = [down, up];
    gain = await press();
    if (gain <= 0) [up, down] = [down, up];
  }
  if (gain <= 0 || Math.abs(wanted - now) / gain > FEW_PRESSES) await dragNear();
  for (let presses = 0; !isThere() && presses < MAX_PRESSES;) {
    const distance = Math.abs(wanted - now);
    // Half of the way at a time, as steps need not be even.
    const times = gain > 0 ? Math.min(Math.ceil(distance / gain / 2), MAX_PRESSES) : 1;
    presses += times;
    const gained = await press(times);
    if (gained <= 0 || (times === 1 && gained > distance)) break;
    gain = gained / times;
  }
  if (isThere()) return;
  const next = "Its steps may not include that value, or another handle may be in the way.";
  throw new ToolError("failed", `${step.selector} went from ${first} to ${now}, but not to ${wanted}.`, next);
}
