import type { Context } from "../../../tool.ts";
import { sleep } from "#base/async/waiting.ts";
import type { Pacing } from "../fields.ts";
import type { BrowserSession } from "../session/session.ts";
import { ignore } from "../session/tab.ts";
import { checkFrames } from "./addresses.ts";
import { collectEffects, type Effects } from "./effects.ts";
import { Settling } from "./settling.ts";
import { PageStep, requireUsableTab } from "./step.ts";
import { placeWitness } from "./witness.ts";

export type ActionOptions = Partial<Pacing> & {
  timeout_ms?: number;
  /** Takes the place of the check that the tab is usable, for actions that get a tab out of trouble. */
  prepare?(): void | Promise<void>;
  /** Work that sends no input to the page, and so can run while the page is being set up for the action. */
  lookFirst?(step: PageStep): Promise<void>;
  /** False returns without waiting for the requests that the action set off. */
  settles?: boolean;
};

export interface Acted<Value> {
  /** Undefined when a dialog, or the tab closing, cut the work short after `step.isCommitted` was set. */
  value: Value | undefined;
  /** The session's pacing with the call's changes. */
  pacing: Pacing;
  /** The pauses that were made, variation included. */
  delays: { pre_action_delay_ms: number; post_action_delay_ms: number };
  /** The current tab afterwards. */
  place: { url: string; title: string };
  effects: Effects;
}

/** For work that is no gesture of a person's, such as a script: no pause and no focus. */
export const UNPACED: Partial<Pacing> = {
  bring_to_front: false,
  slow_mo_ms: 0,
  pre_action_delay_ms: 0,
  post_action_delay_ms: 0,
};

/** A pause as a person would make it: up to a fifth shorter or longer. */
export function varied(ms: number, { human_like }: Pacing): number {
  return human_like ? Math.round(ms * (0.8 + Math.random() * 0.4)) : ms;
}

/** Does something to the current tab, paced and after the session's earlier actions, and says what it caused. */
export function act<Value>(
  session: BrowserSession,
  options: ActionOptions,
  ctx: Context,
  work: (step: PageStep, pacing: Pacing) => Promise<Value>,
): Promise<Acted<Value>> {
  const acted = session.actions.then(() => {
    const { tab } = session;
    return perform(session, options, ctx, work).finally(() => tab.releaseFileChoosers());
  });
  session.actions = acted.then(ignore, ignore);
  return acted;
}

async function perform<Value>(
  session: BrowserSession,
  options: ActionOptions,
  ctx: Context,
  work: (step: PageStep, pacing: Pacing) => Promise<Value>,
): Promise<Acted<Value>> {
  ctx.signal.throwIfAborted();
  await (options.prepare ? options.prepare() : requireUsableTab(session, ctx));
  const pacing = Object.fromEntries(
    Object.entries(session.pacing).map(([key, usual]) => [key, options[key as keyof Pacing] ?? usual]),
  ) as Pacing;
  const delays = {
    pre_action_delay_ms: varied(pacing.pre_action_delay_ms, pacing),
    post_action_delay_ms: varied(pacing.post_action_delay_ms, pacing),
  };
  const step = new PageStep(session, ctx, options.timeout_ms);
  const settling = new Settling(session);
  const value = await step.run(async () => {
    await step.tab.ready;
    if (pacing.bring_to_front && !session.connection.provenance.headless) await step.page.bringToFront();
    await step.pause(delays.pre_action_delay_ms + pacing.slow_mo_ms);
    await Promise.all([
      options.prepare ? undefined : placeWitness(step.tab).catch(ignore),
      options.lookFirst?.(step),
    ]);
    return await work(step, pacing);
  });
  if (delays.post_action_delay_ms > 0) await sleep(delays.post_action_delay_ms, ctx.signal);
  if (options.settles !== false) await settling.finish(ctx);
  if (session.endedBecause || session.tab.crashed) throw session.trouble(ctx);
  checkFrames(session, ctx.paths);
  const place = { title: settling.title ?? await session.tab.title(), url: session.page.url() };
  return { value, pacing, delays, place, effects: await collectEffects(session, settling, place, ctx) };
}
