import type { Browser, BrowserContext, Dialog, Download, Page } from "playwright-core";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { Queue } from "#base/async/queue.ts";
import { once } from "#base/async/once.ts";
import type { PathPolicy } from "../../../../policy/paths.ts";
import type { Pacing } from "../fields.ts";
import { maskUrl } from "../network/masking.ts";
import { Routes } from "../network/routes.ts";
import type { TabSources } from "../sources/tab_sources.ts";
import { ActivityLog } from "./activity_log.ts";
import { ignore, Tab } from "./tab.ts";

/** How the browser was come by, under the original's result keys. */
export interface Provenance {
  browser: string;
  headless: boolean;
  prefer_real_chrome: boolean;
  chrome_channel_requested: string | null;
  chrome_channel: string | null;
  chrome_channel_fallback: boolean;
  attached_via_cdp: boolean;
  cdp_url: string | null;
}

/** A launched or attached browser, and the tab to begin with. */
export interface BrowserConnection {
  browser: Browser;
  page: Page;
  provenance: Provenance;
  /** Closes a launched browser, or detaches from an attached one. Never rejects. */
  close(): Promise<void>;
}

export type Description = Provenance & Pacing & {
  session_id: string;
  browser_visible: boolean;
  created_at: number;
  url: string;
  title: string;
};

/** How many downloads and tab changes wait for the next reply. */
const KEPT_NEWS = 50;

const loadSources = once(() => import("../sources/tab_sources.ts"));

export class BrowserSession {
  readonly createdAt: number = Date.now() / 1000;
  readonly context: BrowserContext;
  readonly activity: ActivityLog = new ActivityLog();
  /** What has happened since the last action's reply. */
  readonly news: { opened: Page[]; closed: string[]; downloads: Download[] } = {
    opened: [],
    closed: [],
    downloads: [],
  };
  /** Completes "The session has ended: ...". */
  endedBecause: string | undefined;
  /** The latest call's policy, once a local file has been opened. It judges what such a page loads by itself. */
  filePolicy: PathPolicy | undefined;
  /** Gives a tab that joins the session the conditions that `browser_emulate` has set. */
  emulate: ((tab: Tab) => Promise<void>) | undefined;
  readonly actions: Queue = new Queue();
  readonly #ended = new AbortController();
  readonly routes: Routes = new Routes(
    this.#ended.signal,
    (request, routed) => this.activity.update(request, { routed }),
  );
  /** In an attached browser, only the tabs that were chosen and those that they opened. */
  readonly #tabs = new Map<Page, Tab>();
  readonly #sources = new WeakMap<Tab, TabSources>();
  readonly #dialogs = new Set<Dialog>();
  #current: Tab;

  constructor(
    readonly id: string,
    readonly connection: BrowserConnection,
    readonly pacing: Pacing,
    readonly timeoutMs: number,
    private readonly onLost: (reason: string) => void,
  ) {
    this.context = connection.page.context();
    this.#current = this.select(connection.page);
    connection.browser.on("disconnected", () => onLost("its browser crashed or was closed"));
    this.context.on("dialog", (dialog) => this.#dialogs.add(dialog));
    this.context.on("dialogclosed", (dialog) => this.#dialogs.delete(dialog));
    if (!this.isAttached) this.context.on("page", (page) => this.#opened(page));
  }

  end(reason: string): void {
    this.endedBecause = reason;
    this.#ended.abort();
  }

  get isAttached(): boolean {
    return this.connection.provenance.attached_via_cdp;
  }

  /** The tab that tools act on. It may have crashed or been closed; `trouble` says. */
  get tab(): Tab {
    return this.#current;
  }

  get page(): Page {
    return this.#current.page;
  }

  /** An open dialog in any watched tab. One in a popup blocks its opener too, as they share a process. */
  get dialog(): Dialog | undefined {
    const open = [...this.#dialogs].filter((dialog) => {
      const page = dialog.page();
      return !page?.isClosed() && (!this.isAttached || (page !== null && this.#tabs.has(page)));
    });
    return open.find((dialog) => dialog.page() === this.page) ?? open[0];
  }

  /** Takes a dialog that is being answered off the list, before the browser confirms it. */
  forgetDialog(dialog: Dialog): void {
    this.#dialogs.delete(dialog);
  }

  /** Why the tab cannot be used, if it cannot. */
  trouble(tab: Tab = this.#current): ToolError | undefined {
    if (this.endedBecause) return sessionEnded(this.id, this.endedBecause);
    if (tab.crashed) {
      return new ToolError(
        "failed",
        "The tab has crashed.",
        advice`${{ tool: "browser_navigate" }} opens a fresh one.`,
      );
    }
    if (tab.page.isClosed()) {
      return new ToolError(
        "not_found",
        "The tab was closed.",
        advice`Choose another with ${{ tool: "browser_tabs" }}.`,
      );
    }
  }

  /** The watched tab of a page, if it is watched. */
  tabOf(page: Page): Tab | undefined {
    return this.#tabs.get(page);
  }

  get tabs(): Tab[] {
    return [...this.#tabs.values()];
  }

  async sourcesOf(tab: Tab): Promise<TabSources> {
    const { TabSources } = await loadSources();
    if (!this.#sources.has(tab)) this.#sources.set(tab, new TabSources(this, tab));
    return this.#sources.get(tab)!;
  }

  select(page: Page): Tab {
    this.#current = this.#watch(page);
    this.news.opened = this.news.opened.filter((opened) => opened !== page);
    if (this.isAttached) {
      // A background tab draws no frames, and Playwright waits for two before it clicks.
      this.#current.channel()
        .then((channel) => channel?.send("Emulation.setFocusEmulationEnabled", { enabled: true })).catch(
          ignore,
        );
    }
    return this.#current;
  }

  /** The session under the original's result keys. */
  async describe(): Promise<Description> {
    const { provenance } = this.connection;
    return {
      session_id: this.id,
      ...provenance,
      browser_visible: !provenance.headless,
      created_at: this.createdAt,
      url: maskUrl(this.page.url()),
      title: await this.tab.title(),
      ...this.pacing,
    };
  }

  #watch(page: Page): Tab {
    const known = this.#tabs.get(page);
    if (known) return known;
    const tab = new Tab(page, this);
    tab.ready = Promise.all([this.emulate?.(tab), this.isAttached && this.routes.cover(page)]).catch(ignore);
    this.#tabs.set(page, tab);
    this.activity.listenTo(tab, () => this.sourcesOf(tab));
    page.on("popup", (popup) => this.#opened(popup));
    page.on("download", (download) => remember(this.news.downloads, download));
    page.on("close", () => this.#closed(page));
    return tab;
  }

  #opened(page: Page): void {
    if (this.#tabs.has(page)) return;
    this.#watch(page);
    remember(this.news.opened, page);
  }

  #closed(page: Page): void {
    this.#tabs.delete(page);
    if (page !== this.page) return;
    const latest = [...this.#tabs.values()].at(-1);
    if (latest) {
      remember(this.news.closed, page.url());
      this.select(latest.page);
    } else if (!this.isAttached) {
      // Chromium would stay behind with no window. An attached session never moves on to a tab of the user's.
      this.onLost("its browser crashed or was closed");
    }
  }
}

export function sessionEnded(id: string, reason: string): ToolError {
  const next = advice`Open another with ${{ tool: "browser_session_start" }}.`;
  return new ToolError("unavailable", `Browser session "${id}" has ended: ${reason}.`, next);
}

function remember<Item>(list: Item[], item: Item): void {
  if (list.push(item) > KEPT_NEWS) list.shift();
}
