// Waits between two gestures until the page has stopped moving, as a person would.
import { ignore } from "../session/tab.ts";
import { callWithKit, type Kit } from "./kit.ts";
import type { PageStep } from "./step.ts";

declare const window: Window & typeof globalThis;
declare const document: Document;

const REST = callWithKit(rest);

/** Resolves once the page has stopped changing, and its animations are over unless they are long or endless. */
export async function comeToRest(step: PageStep): Promise<void> {
  await step.pause(0);
  await step.page.evaluate(REST).catch(ignore);
}

/** Runs in the page. */
async function rest({ nextFrame, sleep }: Kit): Promise<void> {
  const ANIMATION_MS = 1000;
  /** Libraries prepare a transition in steps, which lie two frames apart. */
  const QUIET_FRAMES = 3;
  /** Some pages never stop changing. */
  const MAX_FRAMES = 10;

  let quietFrames = 0;
  const observer = new window.MutationObserver(() => quietFrames = 0);
  observer.observe(document, { subtree: true, childList: true, attributes: true });
  // On a fast screen, the frames are over before the page's short timers.
  const moment = sleep(40);
  for (let frames = 0; frames < MAX_FRAMES && quietFrames++ < QUIET_FRAMES; frames++) await nextFrame();
  observer.disconnect();
  await moment;

  const short = document.getAnimations().filter((animation) =>
    Number(animation.effect?.getComputedTiming().endTime) <= ANIMATION_MS &&
    // A change of colour moves nothing.
    !/color|shadow/.test((animation as Partial<CSSTransition>).transitionProperty ?? "")
  );
  if (short.length === 0) return;
  await Promise.race([Promise.allSettled(short.map(({ finished }) => finished)), sleep(ANIMATION_MS)]);
  await Promise.all([sleep(20), nextFrame()]);
}
