import type { Context } from "../../../tool.ts";
import type { MouseButton } from "../driver/protocol.ts";
import type { Point } from "#base/values/geometry.ts";
import { KEYS_IN_TEXT } from "../keys.ts";
import type { Hands } from "../surface.ts";

/** Programs start a drag only after several movements with the button down. */
const DRAG_STEP_PIXELS = 20;
const MIN_DRAG_STEPS = 5;
const LOOKAHEAD = 200;

export async function holding(hands: Hands, keys: string[], work?: () => Promise<void>): Promise<void> {
  for (const key of keys) await hands.setKey(key, true);
  await work?.();
  for (const key of keys.toReversed()) await hands.setKey(key, false);
}

/** The pointer is at the path's first point. */
export async function drag(hands: Hands, path: Point[], button: MouseButton): Promise<void> {
  await hands.setButton(button, true);
  for (const [index, to] of path.slice(1).entries()) {
    const from = path[index];
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    const steps = Math.ceil(Math.max(length / DRAG_STEP_PIXELS, MIN_DRAG_STEPS / (path.length - 1)));
    for (let step = 1; step <= steps; step++) {
      const between = (start: number, end: number): number =>
        Math.round(start + (end - start) * step / steps);
      await hands.move({ x: between(from.x, to.x), y: between(from.y, to.y) });
    }
  }
  await hands.setButton(button, false);
}

/** A character at a time, so that a revocation or a cancel stops it in mid-text. */
export async function typeText(
  hands: Hands,
  characters: string[],
  intervalMs: number,
  ctx: Context,
): Promise<void> {
  for (const [index, character] of characters.entries()) {
    if (index > 0 && intervalMs > 0) await hands.pause(intervalMs);
    const key = KEYS_IN_TEXT[character];
    const following = characters.slice(index + 1, index + 1 + LOOKAHEAD).join("");
    await (key ? holding(hands, [key]) : hands.typeCharacter(character, following));
    ctx.progress(index + 1, characters.length, "typing");
  }
}
