import type { Context } from "../../../tool.ts";
import { sleep, within } from "#base/async/waiting.ts";
import { ToolError } from "#base/errors.ts";
import type { Pacing } from "../fields.ts";
import { maskUrl } from "../network/masking.ts";
import { watch } from "../notices/watcher.ts";
import type { BrowserSession } from "../session/session.ts";
import { ignore } from "../session/tab.ts";
import { checkFrames } from "./addresses.ts";
import { collectEffects, type Effects, noticeEffects, withEffects } from "./effects.ts";
import { Settling } from "./settling.ts";
import { PageStep, requireUsableTab } from "./step.ts";

export type ActionOptions = Partial<Pacing> & {
  timeout_ms?: number;
  /** Takes the place of the check that the tab is usable, for actions that get a tab out of trouble. */
  prepare?(): void | Promise<void>;
  /** Work that sends no input to the page, and so can run while the page is being set up for the action. */
  lookFirst?(step: PageStep): Promise<void>;
  /** False returns without waiting for the requests that the action set off. */
  settles?: boolean;
  /** It sends a form, so every field that is invalid afterwards is named. */
  submits?: boolean;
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

/** Only a page that hangs takes this long. A busy one must get to say why an action failed. */
const NOTICES_MS = 5000;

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
  return session.actions.run(ctx.signal, () => {
    const { tab } = session;
    return perform(session, options, ctx, work).finally(() => tab.releaseFileChoosers());
  });
}

async function perform<Value>(
  session: BrowserSession,
  options: ActionOptions,
  ctx: Context,
  work: (step: PageStep, pacing: Pacing) => Promise<Value>,
): Promise<Acted<Value>> {
  await (options.prepare ? options.prepare() : requireUsableTab(session, ctx));
  const pacing = Object.fromEntries(
    Object.entries(session.pacing).map(([key, usual]) => [key, options[key as keyof Pacing] ?? usual]),
  ) as Pacing;
  const delays = {
    pre_action_delay_ms: varied(pacing.pre_action_delay_ms, pacing),
    post_action_delay_ms: varied(pacing.post_action_delay_ms, pacing),
  };
  const step = new PageStep(session, ctx, options.timeout_ms);
  const settling = new Settling(session, options.submits);
  step.onFrame = (frame) => (settling.frames.add(frame), watch(step.tab, frame).catch(ignore));
  const value = await step.run(async () => {
    await step.tab.ready;
    if (pacing.bring_to_front && !session.connection.provenance.headless) await step.page.bringToFront();
    await step.pause(delays.pre_action_delay_ms + pacing.slow_mo_ms);
    await Promise.all([
      options.prepare ? undefined : watch(step.tab).catch(ignore),
      options.lookFirst?.(step),
    ]);
    return await work(step, pacing);
  }).catch(async (error) => {
    throw await withNotices(error, settling, ctx);
  });
  if (delays.post_action_delay_ms > 0) await sleep(delays.post_action_delay_ms, ctx.signal);
  if (options.settles !== false) await settling.finish(ctx);
  if (session.endedBecause || session.tab.crashed) throw session.trouble();
  checkFrames(session, ctx.paths);
  const place = { title: settling.title ?? await session.tab.title(), url: maskUrl(session.page.url()) };
  return { value, pacing, delays, place, effects: await collectEffects(session, settling, place, ctx) };
}

/** What the page shows is often why an action failed: a modal that asks first, or a dev server's error. */
async function withNotices(error: unknown, settling: Settling, { view }: Context): Promise<unknown> {
  if (!(error instanceof ToolError) || !["failed", "no_match"].includes(error.code)) return error;
  await within(NOTICES_MS, settling.look().catch(ignore));
  const shown = withEffects("", noticeEffects(settling.notices), view);
  return shown ? new ToolError(error.code, error.message, [error.next ?? [], `\n${shown}`].flat()) : error;
}
