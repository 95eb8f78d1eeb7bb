import { ToolError } from "../../../policy/errors.ts";
import type { Context, Question } from "../../tool.ts";
import { askPerson } from "../../ui/ask.ts";
import { isChineseLocale } from "../../ui/locale.ts";
import { ignore } from "../session/tab.ts";
import type { BrowserSession } from "../sessions.ts";

/** The original's account of a question to the person. */
export interface ManualPrompt {
  completed: boolean;
  cancelled: boolean;
  input: string;
  button_id: string | null;
  button_label: string | null;
  submitted: boolean;
  title: string;
  prompt: string;
}

const MOST_QUESTIONS = 3;

/** Hands a login wall or CAPTCHA to the person. We never try to pass one. */
export class Wall {
  /** The result keys that say what came of it. */
  readonly facts: { manual_needed: boolean; reason?: string; manual_prompt?: ManualPrompt } = {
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
    if (this.#questions++ === MOST_QUESTIONS) return giveUp(`The person was asked ${MOST_QUESTIONS} times.`);
    await session.page.bringToFront().catch(ignore);
    const question = questionFor(new URL(session.page.url()).host, isChineseLocale(ctx.env));
    try {
      const { choice, input } = await askPerson(question, ctx);
      const completed = choice === "accept";
      const submitted = choice !== "closed";
      this.facts.manual_prompt = {
        completed,
        cancelled: !completed,
        input,
        button_id: submitted ? (completed ? "button1" : "button2") : null,
        button_label: submitted ? (completed ? question.acceptLabel : question.declineLabel) : null,
        submitted,
        title: question.title,
        prompt: question.prompt,
      };
      return completed || giveUp("The person chose not to go on.");
    } catch (error) {
      if (!(error instanceof ToolError) || error.code !== "unavailable") throw error;
      return giveUp(
        `${error.message} Ask the user to clear it in the open browser, then call again with this session_id.`,
      );
    }
  }
}

function questionFor(host: string, isChinese: boolean): Question {
  return isChinese
    ? {
      title: "浏览器需要你的帮助",
      prompt: `${host} 可能需要登录或人机验证。请在浏览器窗口中完成，然后选择“继续”。`,
      acceptLabel: "继续",
      declineLabel: "放弃",
    }
    : {
      title: "The browser needs you",
      prompt:
        `${host} seems to want a login or a CAPTCHA. Complete it in the browser window, then choose Continue.`,
      acceptLabel: "Continue",
      declineLabel: "Give up",
    };
}
