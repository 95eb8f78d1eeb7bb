import type { Page, Request } from "playwright-core";
import { counted, shorten } from "#base/text/strings.ts";
import { within } from "#base/async/waiting.ts";
import { type EventStream, listenForStreams } from "../network/event_streams.ts";
import { maskUrl } from "../network/masking.ts";
import { KEPT_SOCKETS, SocketLog } from "../network/sockets.ts";
import type { TabSources } from "../sources/tab_sources.ts";
import {
  type ConsoleFacts,
  isAboutRequest,
  type Logged,
  loggedMessage,
  thrownError,
} from "./console_entries.ts";
import { ignore, type Tab } from "./tab.ts";

/** Of problems, and of everything else, each. */
export const KEPT_ENTRIES = 500;
/** How long a reply waits for source maps. A page that shows a dialog cannot give its scripts. */
const TRACING_MS = 10_000;
const TRACING_BEHIND_DIALOG_MS = 500;

/** The latest entries. Problems are kept apart, so that a flood of chatter cannot push them out. */
class BoundedLog<Entry extends { id: number }> {
  #problems: Entry[] = [];
  #others: Entry[] = [];
  lastId = 0;
  dropped = 0;

  add(entry: Entry, isProblem: boolean): void {
    this.lastId = Math.max(this.lastId, entry.id);
    const list = isProblem ? this.#problems : this.#others;
    if (list.push(entry) > KEPT_ENTRIES) {
      list.shift();
      this.dropped++;
    }
  }

  /** Moves an entry that turned out to be a problem. */
  promote(entry: Entry): void {
    if (this.#problems.includes(entry)) return;
    const index = this.#others.indexOf(entry);
    if (index < 0) this.dropped = Math.max(0, this.dropped - 1);
    else this.#others.splice(index, 1);
    this.add(entry, true);
  }

  /** Oldest first. */
  all(): Entry[] {
    return [...this.#problems, ...this.#others].sort((a, b) => a.id - b.id);
  }

  clear(): void {
    this.#problems = [];
    this.#others = [];
    this.dropped = 0;
  }
}

export type ConsoleEntry = ConsoleFacts & { id: number };

export interface Exchange {
  id: number;
  request: Request;
  status: number | null;
  failure: string | null;
  isOver: boolean;
  /** What a route did to it. */
  routed?: string;
  stream?: EventStream;
}

/** A request that the page itself gave up, as every navigation and download does, is no failure. */
function wasCancelled({ failure }: Exchange): boolean {
  return /ERR_ABORTED|NS_BINDING_ABORTED|cancelled/i.test(failure ?? "");
}

export function hasFailed(exchange: Exchange): boolean {
  return (exchange.status ?? 0) >= 400 || (exchange.failure !== null && !wasCancelled(exchange));
}

/** "POST http://host/save 500" */
export function summarize(exchange: Exchange): string {
  const { request, status, failure, routed, stream } = exchange;
  const outcome = status ?? (wasCancelled(exchange) ? "cancelled" : failure ?? "pending");
  const broke = status !== null && failure !== null && !wasCancelled(exchange) ? `, then ${failure}` : "";
  const events = stream?.count ? `, ${counted(stream.count, "event")}` : "";
  const route = routed ? ` [${routed}]` : "";
  return `${request.method()} ${shorten(maskUrl(request.url()), 200)} ${outcome}${broke}${events}${route}`;
}

/** What a session's tabs have logged and requested. */
export class ActivityLog {
  readonly messages: BoundedLog<ConsoleEntry> = new BoundedLog();
  readonly exchanges: BoundedLog<Exchange> = new BoundedLog();
  /** Problems that a reply has already shown. */
  readonly told: WeakSet<ConsoleEntry | Exchange> = new WeakSet();
  sockets: SocketLog[] = [];
  readonly #byRequest = new WeakMap<Request, Exchange>();
  readonly #codeRequests = new WeakMap<Page, Map<string, Request>>();
  readonly #tracing = new WeakMap<ConsoleEntry, Promise<unknown>>();

  listenTo(tab: Tab, sources: () => Promise<TabSources>): void {
    const { page } = tab;
    tab.channel().then((channel) =>
      channel && listenForStreams(channel, (url, stream) => {
        const exchange = this.exchanges.all().findLast((each) => !each.stream && each.request.url() === url);
        if (exchange) exchange.stream = stream;
      })
    );
    page.on("console", (message) => {
      // The browser asks for the icon by itself, and the network log does not list that request.
      if (!message.location().url.endsWith("/favicon.ico")) this.#add(loggedMessage(message), sources);
    });
    page.on("pageerror", (error) => this.#add(thrownError(error), sources));
    page.on("websocket", (socket) => {
      if (this.sockets.push(new SocketLog(++this.exchanges.lastId, socket)) <= KEPT_SOCKETS) return;
      this.sockets.splice(Math.max(0, this.sockets.findIndex(({ isClosed }) => isClosed)), 1);
    });
    const code = new Map<string, Request>();
    this.#codeRequests.set(page, code);
    page.on("request", (request) => {
      if (["script", "document"].includes(request.resourceType())) {
        code.delete(request.url());
        code.set(request.url(), request);
        if (code.size > KEPT_ENTRIES) code.delete(code.keys().next().value!);
      }
      const exchange = { id: this.exchanges.lastId + 1, request, status: null, failure: null, isOver: false };
      this.#byRequest.set(request, exchange);
      this.exchanges.add(exchange, false);
    });
    page.on("response", (response) => this.update(response.request(), { status: response.status() }));
    page.on("requestfinished", (request) => this.update(request, { isOver: true }));
    page.on("requestfailed", (request) => {
      this.update(request, { isOver: true, failure: request.failure()?.errorText ?? "failed" });
    });
  }

  /** Waits until these entries have their places in the sources, or marks those that are late. */
  async traced(entries: ConsoleEntry[], isBehindDialog: boolean): Promise<void> {
    const waiting = entries.filter((entry) => this.#tracing.has(entry));
    if (waiting.length === 0) return;
    const fresh = waiting.filter(({ map_problem }) => !map_problem).map((entry) => this.#tracing.get(entry));
    await within(isBehindDialog ? TRACING_BEHIND_DIALOG_MS : TRACING_MS, Promise.all(fresh));
    for (const entry of waiting) {
      if (this.#tracing.has(entry)) entry.map_problem = "(if any) has not loaded yet";
    }
  }

  /** The request that last brought the script or document at this address into a tab. */
  codeRequest(url: string, page: Page): Request | undefined {
    return this.#codeRequests.get(page)?.get(url.replace(/#.*/, ""));
  }

  /** Requests of these types that began after the one with this id, and have not ended. */
  unfinished(afterId: number, types: string[]): Exchange[] {
    return this.exchanges.all().filter(({ id, isOver, request }) =>
      id > afterId && !isOver && types.includes(request.resourceType())
    );
  }

  /** Whether a page, a script or data is on its way. A fetch whose body is never read stays unfinished for good. */
  get isLoading(): boolean {
    return this.unfinished(0, ["document", "fetch", "xhr", "script"])
      .some(({ status, request }) => status === null || request.resourceType() !== "fetch");
  }

  /** The address of the page that a tab has asked for, while its server has not answered. */
  awaitedPage(page: Page): string | undefined {
    return this.unfinished(0, ["document"]).findLast(({ request, status }) => {
      try {
        return status === null && request.frame() === page.mainFrame();
      } catch {
        // A popup's first request has no frame yet.
        return false;
      }
    })?.request.url();
  }

  update(request: Request, change: Partial<Exchange>): void {
    const exchange = this.#byRequest.get(request);
    if (exchange && hasFailed(Object.assign(exchange, change))) this.exchanges.promote(exchange);
  }

  /** Tracing begins at once, as the script is gone, or has been rebuilt, by the time that the page is left. */
  #add({ facts, trace }: Logged, sources: () => Promise<TabSources>): void {
    const entry = { id: this.messages.lastId + 1, ...facts };
    this.messages.add(entry, entry.level === "error");
    // An action's reply names the failed request itself.
    if (isAboutRequest(entry)) this.told.add(entry);
    if (!trace) return;
    const tracing = sources().then(trace).catch(ignore).then((found) => {
      Object.assign(entry, { map_problem: undefined }, found);
      this.#tracing.delete(entry);
    });
    this.#tracing.set(entry, tracing);
  }
}
