import type { Frame } from "playwright-core";
import { sleep, within } from "#base/async/waiting.ts";
import type { Context } from "../../../tool.ts";
import { askWatcher, type Notices, type PageReport } from "../notices/watcher.ts";
import type { Exchange } from "../session/activity_log.ts";
import type { BrowserSession } from "../session/session.ts";
import { ignore, type Tab } from "../session/tab.ts";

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
  notices: Notices = { invalid: [], alerts: [] };
  /** The inner frames that the action worked in. */
  readonly frames: Set<Frame> = new Set();
  #expectedDownloads = 0;
  #title: string | undefined;

  constructor(private readonly session: BrowserSession, private readonly submits = false) {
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
    const until = async (limitMs: number, isDone: () => boolean, wake?: Promise<unknown>): Promise<void> => {
      const isBlocked = (): boolean => Boolean(session.dialog || tab.crashed || session.endedBecause);
      while (!isDone() && !isBlocked() && performance.now() - started < limitMs) {
        await Promise.race([sleep(POLL_MS, signal), ...wake ? [wake] : []]);
      }
    };
    const finished = async (limitMs: number, work: Promise<unknown>): Promise<void> => {
      let isDone = false;
      const ending = work.catch(ignore).then(() => isDone = true);
      // Even when the time is up, work that needs only a moment gets it.
      await within(POLL_MS * 5, ending);
      await until(limitMs, () => isDone, ending);
    };

    const { activity } = session;
    const progress = (): number => activity.exchanges.lastId + tab.navigations;
    for (let isLast = false; !isLast;) {
      await until(ARRIVAL_MS, () => !activity.awaitedPage(tab.page));
      if (this.hasNavigated) await finished(ARRIVAL_MS, tab.page.waitForLoadState("domcontentloaded"));
      await until(REQUESTS_MS, () => this.unfinished.length === 0);
      const before = progress();
      const wasLate = performance.now() - started > REQUESTS_MS;
      await finished(ARRIVAL_MS, this.look());
      // What began during the look has not been waited for yet.
      isLast = progress() === before || wasLate || Boolean(session.dialog || session.trouble(tab));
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

  /** Asks the page what it has shown since the last look. */
  async look(): Promise<void> {
    this.#title = undefined;
    if (this.session.dialog) return;
    const ask = (frame?: Frame): Promise<PageReport> =>
      askWatcher(this.#tab, { since: this.#began, submits: this.submits, frame });
    const [main, ...inner] = await Promise.all([
      // The first question is lost if its document is left meanwhile.
      ask().catch(() => ask()),
      ...[...this.frames].map((frame) => ask(frame).catch(ignore)),
    ]);
    this.#title = main.title;
    if (main.title !== undefined) this.#tab.lastTitle = main.title;
    for (const report of [main, ...inner.filter((each) => each !== undefined)]) {
      const { invalid, alerts, modal } = this.notices;
      this.#expectedDownloads += report.downloads;
      this.notices = {
        invalid: [...new Set([...invalid, ...report.invalid])],
        alerts: [...new Set([...alerts, ...report.alerts])],
        modal: report.modal ?? modal,
        overlay: main.overlay ?? report.overlay,
      };
    }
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
