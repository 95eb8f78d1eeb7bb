// A request and its response, as `browser_network` shows them.
import type { Response } from "playwright-core";
import { byteLength, formatBytes, replySize, shorten, takeBytes } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { within } from "#base/async/waiting.ts";
import { checkAddress } from "../page/addresses.ts";
import { type Exchange, hasFailed, summarize } from "./activity_log.ts";
import { ignore } from "./tab.ts";

export interface ExchangeFacts {
  request_id: number;
  summary: string;
  method: string;
  url: string;
  type: string;
  status: number | null;
  failure: string | null;
  failed: boolean;
  duration_ms: number | null;
}

export interface ExchangeDetail extends ExchangeFacts {
  request_headers: Record<string, string>;
  request_body: string | null;
  response_headers: Record<string, string>;
  response_body: string | null;
  /** Why there is no response body. */
  body_note?: string;
  next_offset: number | null;
}

const CREDENTIALS = /^(cookie|set-cookie|authorization|proxy-authorization|x-api-key)$/;
const TEXTUAL = /^text\/|json|xml|javascript|urlencoded|graphql/;
const MAX_BODY = 20 * 1024 * 1024;
/** A dialog or a busy page holds these answers up. */
const ANSWER_MS = 3000;

export function exchangeFacts(exchange: Exchange): ExchangeFacts {
  const { id, request, status, failure } = exchange;
  const { responseEnd } = request.timing();
  return {
    request_id: id,
    summary: summarize(exchange),
    method: request.method(),
    url: shorten(request.url(), 2000),
    type: request.resourceType(),
    status,
    failure,
    failed: hasFailed(exchange),
    duration_ms: responseEnd >= 0 ? Math.round(responseEnd) : null,
  };
}

export function renderExchange({ request_id, summary, type, duration_ms }: ExchangeFacts): string {
  return `#${request_id} ${summary} (${type}${duration_ms === null ? "" : `, ${duration_ms} ms`})`;
}

export async function exchangeDetail(
  exchange: Exchange,
  { offset, show_credentials }: { offset: number; show_credentials: boolean },
  ctx: Context,
): Promise<ExchangeDetail> {
  const { request } = exchange;
  checkAddress(request.url(), ctx.paths);
  const response = exchange.status === null ? undefined : await request.response().catch(ignore) ?? undefined;
  const headersOf = async (part: typeof request | Response | undefined): Promise<Record<string, string>> => {
    const headers = part ? await within(ANSWER_MS, part.allHeaders().catch(ignore)) ?? part.headers() : {};
    const hide = (name: string, value: string): string =>
      // What a cookie is called, and its attributes, are what debugging needs.
      name === "cookie"
        ? value.replace(/=[^;]*/g, "=(hidden)")
        : value.replace(name === "set-cookie" ? /(?<=^[^=\n]*=)[^;\n]*/gm : /\S+$/, "(hidden)");
    return Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [
        name,
        shorten(CREDENTIALS.test(name) && !show_credentials ? hide(name, value) : value, 1000),
      ]),
    );
  };
  const [request_headers, response_headers, body] = await Promise.all([
    headersOf(request),
    headersOf(response),
    bodyOf(exchange, response),
  ]);
  const sent = request.postData();
  const start = sent === null ? null : takeBytes(sent, ctx.budget / 4, ctx.settings.format);
  const request_body = start === sent ? sent : `${start}... (${formatBytes(byteLength(sent!))} in all)`;
  const known = { ...exchangeFacts(exchange), request_headers, request_body, response_headers };
  if (body.text === undefined) {
    return { ...known, response_body: null, body_note: body.note, next_offset: null };
  }
  const room = Math.max(ctx.budget / 4, ctx.budget - replySize(JSON.stringify(known)));
  const response_body = takeBytes(body.text.slice(offset), room, ctx.settings.format);
  const end = offset + response_body.length;
  return { ...known, response_body, next_offset: end < body.text.length ? end : null };
}

async function bodyOf({ isOver }: Exchange, response?: Response): Promise<{ text?: string; note?: string }> {
  if (!response) return { note: "there is no response" };
  if (!isOver) return { note: "it is still arriving" };
  const { "content-type": type = "", "content-length": length } = response.headers();
  if (Number(length) > MAX_BODY) {
    return { note: `it is ${formatBytes(Number(length))}, too large to show` };
  }
  const bytes = await within(ANSWER_MS, response.body().catch(ignore));
  if (!bytes) return { note: "the browser has not kept it, or a dialog is open" };
  if (type && !TEXTUAL.test(type)) return { note: `it is ${formatBytes(bytes.length)} of ${type}` };
  return { text: bytes.toString() };
}

export function renderDetail(detail: ExchangeDetail): string {
  const headers = (mark: string, table: Record<string, string>): string[] =>
    Object.entries(table).flatMap(([name, values]) =>
      values.split("\n").map((value) => `${mark} ${name}: ${value}`)
    );
  return [
    renderExchange(detail),
    ...headers(">", detail.request_headers),
    ...detail.request_body === null ? [] : ["Request body:", detail.request_body],
    ...headers("<", detail.response_headers),
    ...detail.response_body === null
      ? [`No response body: ${detail.body_note}.`]
      : ["Response body:", detail.response_body],
  ].join("\n");
}
