// Runs work in a tab so that nothing can hang it: not a dialog, a crash, a closed window or an endless script.
import type { Frame, JSHandle, Page } from "playwright-core";
import { type Advice, advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { sleep } from "#base/async/waiting.ts";
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from "../fields.ts";
import { maskUrl } from "../network/masking.ts";
import type { BrowserSession } from "../session/session.ts";
import { ignore, type Tab } from "../session/tab.ts";
import { checkFrames, guardLocalFiles } from "./addresses.ts";
import { elementTimeout, isTimeout, playwrightFailure } from "./failures.ts";

/** Lets Playwright's own timeout, which knows the cause, come before ours. */
const GRACE_MS = 1000;

/** One call's work in one tab. */
export class PageStep {
  readonly tab: Tab;
  readonly page: Page;
  readonly timeoutMs: number;
  /** The caller chose the timeout, and so wants all of it spent on waiting for an element. */
  readonly isPatient: boolean;
  /** The element being worked on, for error messages. */
  selector: string | undefined;
  /**
   * Set once the input is on its way. From then on a dialog, or the tab closing, is its effect and no failure.
   * A promise stands for what is known only when the work has been stopped.
   */
  isCommitted: boolean | Promise<boolean> = false;
  /** Let go of when the step is over. */
  readonly handles: JSHandle[] = [];
  /** Called with an inner frame before an element in it is worked on. */
  onFrame: ((frame: Frame) => Promise<unknown>) | undefined;
  readonly #stop = new AbortController();
  /** What ends the Playwright calls that are made now. */
  #signal = this.#stop.signal;
  #watchdog: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly session: BrowserSession, readonly ctx: Context, timeoutMs: number | undefined) {
    this.timeoutMs = timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.isPatient = timeoutMs !== undefined;
    this.tab = session.tab;
    this.page = session.page;
  }

  /** Options for one Playwright call. Asking for them gives that call the whole timeout. */
  get limits(): { timeout: number; signal: AbortSignal } {
    this.allow(0);
    return { timeout: this.timeoutMs, signal: this.#signal };
  }

  get isOver(): boolean {
    return this.#stop.signal.aborted;
  }

  /** Does work whose Playwright calls also end on this signal. */
  async endingOn(signal: AbortSignal, work: () => Promise<void>): Promise<void> {
    const outer = this.#signal;
    this.#signal = AbortSignal.any([outer, signal]);
    await work().finally(() => this.#signal = outer);
  }

  /** What to do when the timeout has run out. */
  get moreTime(): Advice {
    return advice`To wait longer, pass ${{
      args: { timeout_ms: Math.min(this.timeoutMs * 2, MAX_TIMEOUT_MS) },
    }}.`;
  }

  /** A deliberate wait, which does not count against the timeout. Rejects once the step is over. */
  async pause(ms: number): Promise<void> {
    this.allow(ms);
    if (ms > 0) await sleep(ms, this.#stop.signal);
  }

  /** The work's value, or undefined when committed work was cut short by its own effect. */
  async run<Value>(work: () => Promise<Value>): Promise<Value | undefined> {
    const { signal } = this.#stop;
    const stop = (): void => this.#stop.abort();
    const stopIfBlocked = (): void => this.session.dialog && stop();
    const stopped = new Promise<never>((_, reject) =>
      signal.addEventListener("abort", () => reject(signal.reason))
    );
    stopped.catch(ignore);
    this.ctx.signal.throwIfAborted();
    this.ctx.signal.addEventListener("abort", stop);
    this.session.context.on("dialog", stopIfBlocked);
    this.page.on("crash", stop).on("close", stop);
    this.allow(0);
    try {
      return await Promise.race([work(), stopped]);
    } catch (error) {
      stop();
      const endedItself = this.session.dialog || (this.page.isClosed() && !this.session.endedBecause);
      if (endedItself && !this.ctx.signal.aborted && await this.isCommitted) return undefined;
      throw await this.#explain(error);
    } finally {
      stop();
      for (const handle of this.handles) handle.dispose().catch(ignore);
      clearTimeout(this.#watchdog);
      this.ctx.signal.removeEventListener("abort", stop);
      this.session.context.off("dialog", stopIfBlocked);
      this.page.off("crash", stop).off("close", stop);
    }
  }

  /** Starts the timeout afresh, with this much more time. Throws once the step is over. */
  allow(extraMs: number): void {
    this.#stop.signal.throwIfAborted();
    clearTimeout(this.#watchdog);
    const overdue = new DOMException(`The page gave no result within ${this.timeoutMs} ms.`, "TimeoutError");
    this.#watchdog = setTimeout(() => this.#stop.abort(overdue), extraMs + this.timeoutMs + GRACE_MS);
  }

  async #explain(error: unknown): Promise<unknown> {
    const { session, tab, ctx, selector, timeoutMs } = this;
    if (ctx.signal.aborted) {
      if (this.isCommitted && !session.activity.awaitedPage(this.page)) tab.interruptScripts();
      return new ToolError("cancelled", "The call was cancelled.");
    }
    const obstacle = session.trouble(tab) ?? dialogInTheWay(session);
    if (obstacle || error instanceof ToolError) return obstacle ?? error;
    if (!isTimeout(error)) return playwrightFailure(error);
    // A tab answers nothing while its next page is awaited.
    const awaited = session.activity.awaitedPage(this.page);
    if (awaited) await tab.stopLoading();
    if (await tab.interruptScripts()) {
      return new ToolError(
        "timeout",
        `A script kept the page busy for more than ${timeoutMs} ms, and was stopped.`,
        advice`The tab can be used again. If it freezes anew, close it with ${{ tool: "browser_tabs" }}.`,
      );
    }
    if (awaited) {
      const cause = `${
        shorten(maskUrl(awaited), 200)
      } did not answer within ${timeoutMs} ms, so loading was stopped.`;
      return new ToolError("timeout", cause, advice`Check its server. ${this.moreTime}`);
    }
    if (selector && !(error instanceof DOMException)) {
      return elementTimeout(error, selector, timeoutMs);
    }
    return new ToolError("timeout", `The page did not finish within ${timeoutMs} ms.`, this.moreTime);
  }
}

export function dialogInTheWay({ dialog }: BrowserSession): ToolError | undefined {
  return dialog && new ToolError(
    "conflict",
    `A dialog blocks the page: ${dialog.type()} ${JSON.stringify(shorten(dialog.message(), 300))}.`,
    advice`Answer it with ${{ tool: "browser_dialog" }}.`,
  );
}

/** Throws unless the session's tab is alive, free of dialogs, and shows nothing that the call may not read. */
export async function requireUsableTab(session: BrowserSession, ctx: Context): Promise<void> {
  const obstacle = session.trouble() ?? dialogInTheWay(session);
  if (obstacle) throw obstacle;
  checkFrames(session, ctx.paths);
  await guardLocalFiles(session, ctx.paths, session.page.url());
}

/** Looks at the current tab. It takes no focus, makes no pause and does not wait for other calls. */
export async function read<Value>(
  session: BrowserSession,
  { timeout_ms }: { timeout_ms?: number },
  ctx: Context,
  work: (step: PageStep) => Promise<Value>,
): Promise<Value> {
  await requireUsableTab(session, ctx);
  const step = new PageStep(session, ctx, timeout_ms);
  const value = await step.run(() => work(step));
  checkFrames(session, ctx.paths);
  return value as Value;
}
