// Gestures of one finger, for a tab that emulates a touch device.
import type { Point } from "#base/values/geometry.ts";
import { ignore } from "../session/tab.ts";
import type { PageStep } from "./step.ts";

const SWIPE_STEPS = 10;
const SWIPE_STEP_MS = 16;
/** A finger that rests before it is lifted flings nothing. */
const REST_MS = 100;

/** Taps at `from`, or swipes from there to `to`. */
export async function touch(step: PageStep, from: Point, to?: Point): Promise<void> {
  const channel = (await step.tab.channel())!;
  await channel.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
  try {
    for (let done = 1; to && done <= SWIPE_STEPS; done++) {
      const share = done / SWIPE_STEPS;
      const point = { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
      await channel.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [point] });
      await step.pause(done < SWIPE_STEPS ? SWIPE_STEP_MS : REST_MS);
    }
    step.isCommitted = true;
  } finally {
    await channel.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] }).catch(ignore);
  }
}
