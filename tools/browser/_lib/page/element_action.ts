import type { Locator } from "playwright-core";
import type { Context } from "../../../tool.ts";
import type { FrameChoice, Pacing } from "../fields.ts";
import { requireSession } from "../sessions.ts";
import { act, type Acted, type ActionOptions } from "./action.ts";
import type { Effects } from "./effects.ts";
import type { Approach } from "./pointer.ts";
import type { PageStep } from "./step.ts";
import { type FrameFacts, frameFacts, locate } from "./targets.ts";

export type ElementOutcome = FrameFacts & Approach & Acted<void>["delays"] & {
  session_id: string;
  selector: string;
  url: string;
  human_like: boolean;
  effects: Effects;
};

/** An action on one element. `work` notes in `approach` how the mouse got there, which a dialog must not lose. */
export async function actOnElement(
  args: ActionOptions & FrameChoice & { session_id?: string; selector: string },
  ctx: Context,
  work: (step: PageStep, element: Locator, pacing: Pacing, approach: Approach) => Promise<void>,
): Promise<ElementOutcome> {
  const session = requireSession(args.session_id);
  const approach: Approach = {};
  let element: Locator;
  let facts: FrameFacts;
  const lookFirst = async (step: PageStep): Promise<void> => {
    const [found] = await Promise.all([
      locate(step, args.selector, args, "visible"),
      step.tab.holdFileChoosers(),
    ]);
    element = found.element;
    // Asked for first, as the action may remove its frame.
    if (!found.frame.parentFrame()) facts = await frameFacts(step.tab, found.frame, step.tab.lastTitle);
    else {[facts] = await Promise.all([
        frameFacts(step.tab, found.frame),
        step.tab.holdFileChoosers(found.frame),
      ]);}
  };
  const { place, pacing, delays, effects } = await act(
    session,
    { ...args, lookFirst },
    ctx,
    (step, pacing) => work(step, element, pacing, approach),
  );
  const { human_like } = pacing;
  return {
    session_id: session.id,
    selector: args.selector,
    url: place.url,
    ...facts!,
    // The look after the action brings the main frame's title, which saves asking for it before.
    ...facts!.is_main_frame && !effects.navigated && !effects.switched_to && { frame_title: place.title },
    human_like,
    ...approach,
    ...delays,
    effects,
  };
}
