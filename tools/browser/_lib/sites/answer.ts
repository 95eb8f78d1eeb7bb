import type { Page } from "playwright-core";
import type { Context } from "../../../tool.ts";
import type { BrowserSession } from "../sessions.ts";
import { firstVisible, watch } from "./looking.ts";
import type { Provider } from "./table.ts";

export interface SiteAnswer {
  answer: string;
  /** False when the wait ended first. */
  complete: boolean;
}

export interface Patience {
  /** How long an answer must stay the same to count as finished. */
  wait_for_reply_ms: number;
  /** How long it may show no sign of life. */
  timeout_ms: number;
}

export const MAX_ANSWER_MS = 600_000;
/** An open request is likely the answer's stream in a pause, but may be a channel that never closes. */
const OPEN_REQUEST_MS = 8000;
const MIN_QUIET_MS = 300;

interface Look {
  /** For each answer selector, the text of every match. */
  answers: string[][];
  lines: string[];
}

/** Tells the answer to a prompt from what was on the page before it was sent. */
export class AnswerWatch {
  readonly #lastRequest: number;

  private constructor(
    private readonly session: BrowserSession,
    private readonly provider: Provider,
    private readonly prompt: string,
    private readonly before: Look,
  ) {
    this.#lastRequest = session.activity.exchanges.lastId;
  }

  static async begin(
    session: BrowserSession,
    provider: Provider,
    prompt: string,
    ctx: Context,
  ): Promise<AnswerWatch> {
    const before = await watch(session, session.timeoutMs, ctx, (page) => look(page, provider));
    return new AnswerWatch(session, provider, prompt, before ?? { answers: [], lines: [] });
  }

  /** Waits until the answer has stopped growing, or a wall appears in its place. */
  async wait({ wait_for_reply_ms, timeout_ms }: Patience, ctx: Context): Promise<SiteAnswer | "wall"> {
    const { session, provider } = this;
    let answer = "";
    let wasStreaming = false;
    let changedAt = performance.now();
    const outcome = await watch(
      session,
      MAX_ANSWER_MS,
      ctx,
      async (page): Promise<SiteAnswer | "wall" | undefined> => {
        // The text is read last. Read earlier, it could miss what arrived just before the signs of life ended.
        const lookedAt = performance.now();
        const isStreaming =
          session.activity.unfinished(this.#lastRequest, ["fetch", "xhr", "eventsource"]).length > 0;
        const isBusy = await firstVisible(page, provider.busy_selectors) !== undefined;
        const { text, isCertain } = this.#answerIn(await look(page, provider));
        if (!isCertain && await firstVisible(page, provider.wall_selectors)) return "wall";
        if (text !== answer) [answer, changedAt] = [text, performance.now()];
        ctx.progress(answer.length, undefined, "Waiting for the answer");
        const quietMs = lookedAt - changedAt;
        // A page shows the end of a stream only a moment after the network has it.
        const hasJustEnded = wasStreaming && !isStreaming;
        wasStreaming = isStreaming;
        // Where answers have a known form, other new text is likelier a "Thinking" notice than the answer.
        const isDoubtful = isStreaming || (!isCertain && provider.answer_selectors.length > 0);
        const neededMs = Math.max(wait_for_reply_ms, isDoubtful ? OPEN_REQUEST_MS : MIN_QUIET_MS);
        if (answer !== "" && !isBusy && !hasJustEnded && quietMs >= neededMs) {
          return { answer, complete: true };
        }
        return quietMs >= Math.max(timeout_ms, wait_for_reply_ms) ? { answer, complete: false } : undefined;
      },
    );
    return outcome ?? { answer, complete: false };
  }

  #answerIn({ answers, lines }: Look): { text: string; isCertain: boolean } {
    for (const [index, texts] of answers.entries()) {
      const earlier = this.before.answers[index] ?? [];
      // A site may add answers to a list, or write each over the last.
      const fresh = texts.length > earlier.length
        ? texts.slice(earlier.length)
        : texts.slice(-1).filter((text) => text !== earlier.at(-1));
      if (fresh.some(Boolean)) return { text: fresh.join("\n\n").trim(), isCertain: true };
    }
    const promptLines = linesOf(this.prompt);
    const old = new Map<string, number>();
    for (const line of [...this.before.lines, ...promptLines, promptLines.join(" ")]) {
      old.set(line, (old.get(line) ?? 0) + 1);
    }
    const isOld = (line: string): boolean =>
      (old.get(line) ?? 0) > 0 && Boolean(old.set(line, old.get(line)! - 1));
    return { text: lines.filter((line) => !isOld(line)).join("\n"), isCertain: false };
  }
}

function linesOf(text: string): string[] {
  return text.split("\n").map((line) => line.trim()).filter(Boolean);
}

async function look(page: Page, { answer_selectors }: Provider): Promise<Look> {
  const textsOf = (selector: string): Promise<string[]> =>
    page.locator(selector).evaluateAll((nodes: HTMLElement[]) =>
      nodes.map((node) => node.innerText?.trim() ?? "")
    );
  const [[body = ""], ...answers] = await Promise.all(["body", ...answer_selectors].map(textsOf));
  return { answers, lines: linesOf(body) };
}
