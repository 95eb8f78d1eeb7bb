// The mocks, delays and failures that a session puts in the way of its tabs' requests.
import type { BrowserContext, Page, Request, Route } from "playwright-core";
import { sleep } from "#base/async/waiting.ts";
import { ignore } from "../session/tab.ts";

export interface RouteRule {
  url: string;
  method?: string;
  status?: number;
  body?: string;
  headers?: Record<string, string>;
  delay_ms?: number;
  abort?: boolean;
}

export type RouteFacts = Omit<RouteRule, "body" | "headers"> & { hits: number };

/** Whether a rule is for this request. A glob that names no query takes any, and one with no host takes any. */
export function isFor({ url: glob, method }: RouteRule, request: Request): boolean {
  if (method && method !== request.method()) return false;
  const url = new URL(request.url());
  const address = (glob.startsWith("/") ? "" : url.origin) + url.pathname +
    (glob.includes("?") ? url.search : "");
  const pattern = glob.split(/(\*+)/).map((part, index) =>
    index % 2 === 0 ? RegExp.escape(part) : part === "*" ? "[^/]*" : ".*"
  ).join("");
  const matcher = new RegExp(`${glob.startsWith("/") ? "^" : "(?:^|/)"}${pattern}/?$`);
  return matcher.test(address) || matcher.test(address.replace(/(%[\dA-F]{2})+/gi, percentDecoded));
}

function percentDecoded(escapes: string): string {
  return new URLSearchParams(`text=${escapes}`).get("text")!;
}

/** "mocked", "delayed" or "aborted" */
export function effectOf({ status, abort }: Pick<RouteRule, "status" | "abort">): string {
  return abort ? "aborted" : status ? "mocked" : "delayed";
}

const WEB = /^https?:/;

export class Routes {
  /** The newest first, and the first that fits a request decides. */
  #rules: (RouteRule & { hits: number })[] = [];
  #scopes = new Set<BrowserContext | Page>();

  /** `onRouted` learns what was done to a request. */
  constructor(
    private readonly ended: AbortSignal,
    private readonly onRouted: (request: Request, effect: string) => void,
  ) {}

  list(): RouteFacts[] {
    return this.#rules.map(({ body: _, headers: __, ...facts }) => facts);
  }

  /** Takes the place of a rule for the same glob and method. */
  async add(rule: RouteRule, scopes: (BrowserContext | Page)[]): Promise<void> {
    const others = this.#rules.filter(({ url, method }) => url !== rule.url || method !== rule.method);
    this.#rules = [{ ...rule, hits: 0 }, ...others];
    await Promise.all(scopes.map((scope) => this.cover(scope)));
  }

  /** Removes the rules with this glob and method, where those are given, and says how many there were. */
  async remove({ url, method }: Partial<RouteRule>): Promise<number> {
    const { length } = this.#rules;
    this.#rules = this.#rules.filter((rule) => url && rule.url !== url || method && rule.method !== method);
    if (this.#rules.length === 0) {
      // Interception turns the browser's cache off, so it ends with the last rule.
      await Promise.all([...this.#scopes].map((scope) => scope.unroute(WEB, this.#handle).catch(ignore)));
      this.#scopes.clear();
    }
    return length - this.#rules.length;
  }

  /** Puts the rules, if there are any, in the way of a browser's or a tab's requests. */
  async cover(scope: BrowserContext | Page): Promise<void> {
    if (this.#rules.length === 0 || this.#scopes.has(scope)) return;
    this.#scopes.add(scope);
    await scope.route(WEB, this.#handle);
  }

  readonly #handle = (route: Route): Promise<void> => this.#answer(route).catch(ignore);

  async #answer(route: Route): Promise<void> {
    const rule = this.#rules.find((each) => isFor(each, route.request()));
    if (!rule) return await route.fallback();
    const { status, body = "", headers = {}, delay_ms, abort } = rule;
    rule.hits++;
    this.onRouted(route.request(), effectOf(rule));
    if (delay_ms) await sleep(delay_ms, this.ended);
    if (abort) return await route.abort("failed");
    if (!status) return await route.fallback();
    const type = /^\s*[[{]/.test(body) ? "application/json" : /^\s*</.test(body) ? "text/html" : "text/plain";
    await route.fulfill({ status, body, headers: { "content-type": `${type}; charset=utf-8`, ...headers } });
  }
}
