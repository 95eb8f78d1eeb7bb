import { format } from "node:util";
import type { ConsoleMessage, Page, Request } from "playwright-core";
import { shorten } from "../../../../policy/_base/text.ts";

/** Of problems, and of everything else, each. */
export const KEPT_ENTRIES = 500;
const MESSAGE_CHARS = 2000;
const STACK_LINES = 5;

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

export interface ConsoleEntry {
  id: number;
  level: "error" | "warning" | "info" | "debug";
  /** Thrown and never caught, as opposed to logged. */
  uncaught: boolean;
  text: string;
  location: string | null;
  stack?: string[];
}

export interface Exchange {
  id: number;
  request: Request;
  status: number | null;
  failure: string | null;
  isOver: boolean;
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
  const { request, status, failure } = exchange;
  const outcome = status ?? (wasCancelled(exchange) ? "cancelled" : failure ?? "pending");
  const broke = status !== null && failure !== null && !wasCancelled(exchange) ? `, then ${failure}` : "";
  return `${request.method()} ${shorten(request.url(), 200)} ${outcome}${broke}`;
}

const LEVELS: Record<string, ConsoleEntry["level"]> = {
  error: "error",
  assert: "error",
  warning: "warning",
  debug: "debug",
  verbose: "debug",
};

/** Playwright joins the arguments as they are, but frameworks log with `%s` and `%c`. */
function textOf(message: ConsoleMessage): string {
  const [first = "", ...rest] = message.args().map(String);
  return rest.length > 0 && /%[sdifoOc]/.test(first)
    ? format(first.replace(/%[oO]/g, "%s"), ...rest)
    : message.text();
}

/** What a session's tabs have logged and requested. */
export class ActivityLog {
  readonly messages: BoundedLog<ConsoleEntry> = new BoundedLog();
  readonly exchanges: BoundedLog<Exchange> = new BoundedLog();
  /** Problems that a reply has already shown. */
  readonly told: WeakSet<ConsoleEntry | Exchange> = new WeakSet();
  readonly #byRequest = new WeakMap<Request, Exchange>();

  listenTo(page: Page): void {
    page.on("console", (message) => this.#logged(message));
    page.on("pageerror", (error) => this.#thrown(error));
    page.on("request", (request) => {
      const exchange = { id: this.exchanges.lastId + 1, request, status: null, failure: null, isOver: false };
      this.#byRequest.set(request, exchange);
      this.exchanges.add(exchange, false);
    });
    page.on("response", (response) => this.#update(response.request(), { status: response.status() }));
    page.on("requestfinished", (request) => this.#update(request, { isOver: true }));
    page.on("requestfailed", (request) => {
      this.#update(request, { isOver: true, failure: request.failure()?.errorText ?? "failed" });
    });
  }

  /** Requests of these types that began after the one with this id, and have not ended. */
  unfinished(afterId: number, types: string[]): Exchange[] {
    return this.exchanges.all().filter(({ id, isOver, request }) =>
      id > afterId && !isOver && types.includes(request.resourceType())
    );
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

  #update(request: Request, change: Partial<Exchange>): void {
    const exchange = this.#byRequest.get(request);
    if (exchange && hasFailed(Object.assign(exchange, change))) this.exchanges.promote(exchange);
  }

  #logged(message: ConsoleMessage): void {
    const { url, lineNumber } = message.location();
    // The browser asks for the icon by itself, and the network log does not list that request.
    if (url.endsWith("/favicon.ico")) return;
    const isAboutRequest = message.text().startsWith("Failed to load resource");
    const entry = this.#add({
      level: LEVELS[message.type()] ?? "info",
      uncaught: false,
      text: textOf(message),
      location: url ? shorten(url, 200) + (isAboutRequest ? "" : `:${lineNumber + 1}`) : null,
    });
    // An action's reply names the failed request itself.
    if (isAboutRequest) this.told.add(entry);
  }

  #thrown(error: Error): void {
    const stack = (error.stack ?? "").split("\n").filter((line) => /^\s+at /.test(line)).slice(0, STACK_LINES)
      .map((line) => shorten(line.trim(), 300));
    this.#add({
      level: "error",
      uncaught: true,
      text: `Uncaught ${error.name ? `${error.name}: ` : ""}${error.message}`,
      location: stack[0]?.match(/([^\s(]+:\d+):\d+\)?$/)?.[1] ?? null,
      stack,
    });
  }

  #add(message: Omit<ConsoleEntry, "id">): ConsoleEntry {
    const entry = { id: this.messages.lastId + 1, ...message, text: shorten(message.text, MESSAGE_CHARS) };
    this.messages.add(entry, entry.level === "error");
    return entry;
  }
}
