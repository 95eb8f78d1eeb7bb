import { ToolError } from "#base/errors.ts";
import { askToAct, isChineseLocale, type ManualOutcome } from "../../../_engines/ask/mod.ts";
import type { Context } from "../../../tool.ts";
import { ignore } from "../session/tab.ts";
import type { BrowserSession } from "../sessions.ts";

const MAX_QUESTIONS = 3;

/** Hands a login wall or CAPTCHA to the person. We never try to pass one. */
export class LoginHandoff {
  /** The result keys that say what came of it. */
  readonly facts: { manual_needed: boolean; reason?: string; manual_prompt?: ManualOutcome } = {
    manual_needed: false,
  };
  #questions = 0;

  constructor(private readonly session: BrowserSession, private readonly ctx: Context) {}

  /** Whether the person says that the way is clear. Otherwise `facts` says why not. `sight` is what we saw. */
  async askToClear(sight: string): Promise<boolean> {
    const { session, ctx } = this;
    const giveUp = (why: string): false => {
      Object.assign(this.facts, { manual_needed: true, reason: `${sight} ${why}` });
      return false;
    };
    if (session.connection.provenance.headless && !session.isAttached) {
      return giveUp("Nobody can help in a headless browser: use a visible one, or attach to the user's.");
    }
    if (this.#questions++ === MAX_QUESTIONS) return giveUp(`The person was asked ${MAX_QUESTIONS} times.`);
    await session.page.bringToFront().catch(ignore);
    const { host } = new URL(session.page.url());
    const prompt = isChineseLocale(ctx.env)
      ? `${host} 可能需要登录或人机验证。请在浏览器窗口中完成。`
      : `${host} seems to want a login or a CAPTCHA. Complete it in the browser window.`;
    try {
      // A text box in a question about logging in would invite a password.
      this.facts.manual_prompt = await askToAct({ prompt, takes_input: false }, ctx);
      const { completed, closed_by_client } = this.facts.manual_prompt;
      return completed ||
        giveUp(closed_by_client ? "The client closed the question." : "The person chose not to go on.");
    } catch (error) {
      if (!(error instanceof ToolError) || error.code !== "unavailable") throw error;
      return giveUp(
        `${error.message} Ask the user to clear it in the open browser, then call again with this session_id.`,
      );
    }
  }
}
