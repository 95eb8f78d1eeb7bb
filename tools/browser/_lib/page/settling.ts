import { sleep, within } from "#base/async/waiting.ts";
import type { Context } from "../../../tool.ts";
import type { Exchange } from "../session/activity_log.ts";
import type { BrowserSession } from "../session/session.ts";
import { ignore, type Tab } from "../session/tab.ts";
import { askWitness, type Witnessed } from "./witness.ts";

/** The longest wait for the requests that an action set off, and for a page, tab or download that it began. */
const REQUESTS_MS = 1000;
const ARRIVAL_MS = 5000;
const POLL_MS = 4;

/**
 * Waits for the consequences of one action, and only for those that are known to be coming.
 * An action that sets nothing off costs one round trip to the page.
 */
export class Settling {
  readonly #tab: Tab;
  readonly #before: {
    request: number;
    navigations: number;
    windows: number;
    opened: number;
    downloads: number;
    fileChoosers: number;
  };
  readonly #began = performance.now();
  /** The fields that the browser's form validation rejected, each with its message. */
  invalidFields: string[] = [];
  #expectedDownloads = 0;
  #title: string | undefined;

  constructor(private readonly session: BrowserSession) {
    this.#tab = session.tab;
    this.#before = {
      request: session.activity.exchanges.lastId,
      navigations: session.tab.navigations,
      windows: session.tab.windowsRequested,
      opened: session.news.opened.length,
      downloads: session.news.downloads.length,
      fileChoosers: session.tab.fileChoosersHeld,
    };
  }

  get hasNavigated(): boolean {
    return this.#tab.navigations > this.#before.navigations;
  }

  get askedForFiles(): boolean {
    return this.#tab.fileChoosersHeld > this.#before.fileChoosers;
  }

  /** The current tab's title, if the last look at the page gave it. */
  get title(): string | undefined {
    return this.session.tab === this.#tab ? this.#title : undefined;
  }

  get unfinished(): Exchange[] {
    return this.session.activity.unfinished(this.#before.request, ["document", "fetch", "xhr", "script"]);
  }

  async finish(ctx: Context): Promise<void> {
    const { signal } = ctx;
    const { session } = this;
    const tab = this.#tab;
    const started = performance.now();
    const until = async (limitMs: number, isDone: () => boolean): Promise<void> => {
      const isBlocked = (): boolean => Boolean(session.dialog || tab.crashed || session.endedBecause);
      while (!isDone() && !isBlocked() && performance.now() - started < limitMs) await sleep(POLL_MS, signal);
    };
    const finished = async (limitMs: number, work: Promise<unknown>): Promise<void> => {
      let isDone = false;
      work.catch(ignore).then(() => isDone = true);
      await within(POLL_MS * 5, work.catch(ignore));
      await until(limitMs, () => isDone);
    };

    const { activity } = session;
    const progress = (): number => activity.exchanges.lastId + tab.navigations;
    for (let isLast = false; !isLast;) {
      await until(ARRIVAL_MS, () => !activity.awaitedPage(tab.page));
      if (this.hasNavigated) await finished(ARRIVAL_MS, tab.page.waitForLoadState("domcontentloaded"));
      await until(REQUESTS_MS, () => this.unfinished.length === 0);
      const before = progress();
      const wasLate = performance.now() - started > REQUESTS_MS;
      await finished(ARRIVAL_MS, this.#look());
      // What began during the look has not been waited for yet.
      isLast = progress() === before || wasLate || Boolean(session.dialog || session.trouble(ctx, tab));
    }
    const expected = this.#attachments() + this.#expectedDownloads;
    const { opened, downloads } = session.news;
    // In an attached browser, downloads are the browser's own business and never arrive here.
    const isDownloading = (): boolean =>
      !session.isAttached && downloads.length - this.#before.downloads < expected;
    const isOpening = (): boolean =>
      opened.length - this.#before.opened < tab.windowsRequested - this.#before.windows &&
      downloads.length === this.#before.downloads;
    await until(ARRIVAL_MS, () => !isDownloading() && !isOpening());
  }

  async #look(): Promise<void> {
    this.#title = undefined;
    if (this.session.dialog) return;
    const ask = (): Promise<Witnessed> => askWitness(this.#tab, this.#began);
    // The first question is lost if its document is left meanwhile.
    const { title, downloads, invalid } = await ask().catch(ask);
    this.#title = title;
    if (title !== undefined) this.#tab.lastTitle = title;
    this.#expectedDownloads += downloads;
    this.invalidFields = [...new Set([...this.invalidFields, ...invalid])];
  }

  /** A navigation that is answered with a file is given up, and the download follows a moment later. */
  #attachments(): number {
    return this.session.activity.exchanges.all().filter(({ id, request, status, failure }) => {
      if (id <= this.#before.request || status !== 200 || !failure || !request.isNavigationRequest()) {
        return false;
      }
      const headers = request.existingResponse()?.headers() ?? {};
      return /^attachment/i.test(headers["content-disposition"]) || !/html/.test(headers["content-type"]);
    }).length;
  }
}
