import type { Page } from "playwright-core";
import type { Context } from "../../../tool.ts";
import { act } from "../page/action.ts";
import { keyName, typeInto } from "../page/keyboard.ts";
import { navigate } from "../page/navigation.ts";
import { click, reach } from "../page/pointer.ts";
import type { BrowserSession } from "../sessions.ts";
import { controlOf } from "../widgets/kinds.ts";
import { AnswerWatch, type Patience, type SiteAnswer } from "./answer.ts";
import { firstVisible, visible, watch } from "./looking.ts";
import type { Provider } from "./table.ts";
import { LoginHandoff } from "./login_handoff.ts";

export interface Prompt extends Patience {
  prompt: string;
  submit_key: string;
}

interface PromptSubmission {
  submitted_via: "click" | "key";
  input_selector: string;
  submit_selector: string | null;
}

export type ChatTurn = LoginHandoff["facts"] & Partial<PromptSubmission> & SiteAnswer & {
  submitted: boolean;
  selector_error?: string;
};

/** The longest waits for the prompt box, and for a send button that shows only once there is text. */
const BOX_MS = 10_000;
const BUTTON_MS = 500;

/** Sessions that are in a conversation, and with which site. A further question continues it. */
const conversations = new WeakMap<BrowserSession, { site: string; url: string }>();

export async function ask(
  session: BrowserSession,
  provider: Provider,
  request: Prompt,
  ctx: Context,
): Promise<ChatTurn> {
  const handoff = new LoginHandoff(session, ctx);
  const { timeout_ms } = request;
  const open = (): Promise<unknown> => navigate(session, { url: provider.url, timeout_ms }, ctx);
  const findBox = (): Promise<{ selector?: string } | undefined> =>
    watch(session, Math.min(timeout_ms, BOX_MS), ctx, async (page) => {
      if (await firstVisible(page, provider.wall_selectors)) return {};
      const selector = await firstVisible(page, provider.input_selectors);
      return selector ? { selector } : undefined;
    });
  const conversation = conversations.get(session);
  if (conversation?.site !== provider.url || conversation.url !== session.page.url()) await open();
  let box = await findBox();
  while (true) {
    let sight = box
      ? "The site shows a login or a CAPTCHA."
      : "The page has no prompt box, so it may want a login.";
    let sent: PromptSubmission | undefined;
    if (box?.selector) {
      const answers = await AnswerWatch.begin(session, provider, request.prompt, ctx);
      sent = await send(session, provider, box.selector, request, ctx);
      const answer = await answers.wait(request, ctx);
      conversations.set(session, { site: provider.url, url: session.page.url() });
      if (answer !== "wall") return { submitted: true, ...sent, ...answer, ...handoff.facts };
      sight = "The site met the prompt with a login or a CAPTCHA.";
    }
    if (!await handoff.askToClear(sight)) {
      const selector_error = box ? undefined : `Nothing matches ${provider.input_selectors.join(", ")}.`;
      return {
        submitted: sent !== undefined,
        ...sent,
        answer: "",
        complete: false,
        selector_error,
        ...handoff.facts,
      };
    }
    // A login may end on a page of its own, or have happened in another tab.
    const selector = await watch(
      session,
      BUTTON_MS,
      ctx,
      async (page) =>
        await firstVisible(page, provider.wall_selectors)
          ? undefined
          : firstVisible(page, provider.input_selectors),
    );
    const isHome = new URL(session.page.url()).origin === new URL(provider.url).origin;
    box = selector && isHome ? { selector } : await open().then(findBox);
  }
}

async function send(
  session: BrowserSession,
  provider: Provider,
  input_selector: string,
  { prompt, submit_key, timeout_ms }: Prompt,
  ctx: Context,
): Promise<PromptSubmission> {
  await act(session, { timeout_ms }, ctx, async (step, pacing) => {
    step.selector = input_selector;
    const box = await controlOf(step, visible(step.page, input_selector).first());
    return await typeInto(step, box, prompt, { replaces: true }, pacing);
  });
  const findButton = (page: Page): Promise<string | undefined> =>
    firstVisible(page, provider.submit_selectors);
  const submit_selector = await watch(session, BUTTON_MS, ctx, findButton) ?? null;
  await act(session, { timeout_ms, settles: false }, ctx, async (step, pacing) => {
    step.selector = submit_selector ?? input_selector;
    const element = visible(step.page, step.selector).first();
    if (!submit_selector) return await element.press(keyName(submit_key), step.limits);
    await reach(step, element, pacing);
    await click(step, element, pacing);
  });
  return { submitted_via: submit_selector ? "click" : "key", input_selector, submit_selector };
}
