// A request and its response, as `browser_network` shows them.
import type { Response } from "playwright-core";
import { byteLength, counted, formatBytes, shorten } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { within } from "#base/async/waiting.ts";
import { checkAddress } from "../page/addresses.ts";
import { type Exchange, hasFailed, summarize } from "../session/activity_log.ts";
import { ignore } from "../session/tab.ts";
import { Masker, maskUrl } from "./masking.ts";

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
  /** "mocked", "delayed" or "aborted", if a route took it. */
  routed?: string;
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

const TEXTUAL = /^text\/|json|xml|javascript|urlencoded|graphql/;
const MAX_BODY = 20 * 1024 * 1024;
/** A dialog or a busy page holds these answers up. */
const ANSWER_MS = 3000;
const MAX_ERROR_BODY = 64 * 1024;
const ERROR_CHARS = 300;

export function exchangeFacts(exchange: Exchange): ExchangeFacts {
  const { id, request, status, failure } = exchange;
  const { responseEnd } = request.timing();
  return {
    request_id: id,
    summary: summarize(exchange),
    method: request.method(),
    url: shorten(maskUrl(request.url()), 2000),
    type: request.resourceType(),
    status,
    failure,
    failed: hasFailed(exchange),
    duration_ms: responseEnd >= 0 ? Math.round(responseEnd) : null,
    routed: exchange.routed,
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
  const headersOf = async (part: typeof request | Response | undefined): Promise<Record<string, string>> =>
    part ? await within(ANSWER_MS, part.allHeaders().catch(ignore)) ?? part.headers() : {};
  const [sentHeaders, receivedHeaders, body] = await Promise.all([
    headersOf(request),
    headersOf(response),
    bodyOf(exchange, response),
  ]);
  const mask = new Masker(show_credentials);
  const masked = (headers: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name, shorten(mask.header(name, value), 1000)]),
    );
  const sent = request.postData();
  const whole = sent === null ? null : mask.body(sent);
  const start = whole === null ? null : ctx.page(1 / 4).takeText(whole);
  const known = {
    ...exchangeFacts(exchange),
    url: shorten(mask.url(request.url()), 2000),
    request_headers: masked(sentHeaders),
    request_body: start === whole ? whole : `${start}... (${formatBytes(byteLength(sent!))} in all)`,
    response_headers: masked(receivedHeaders),
  };
  if (body.text === undefined) {
    return { ...known, response_body: null, body_note: body.note, next_offset: null };
  }
  // In source code, `"password": "Password"` is a label.
  const isCode = ["script", "stylesheet"].includes(known.type) && !known.failed;
  const text = isCode ? body.text : mask.body(body.text, { isRefusal: known.failed });
  const response_body = ctx.page().reserve(known).takeText(text.slice(offset));
  const end = offset + response_body.length;
  return { ...known, response_body, next_offset: end < text.length ? end : null };
}

/** The start of what a server said as it refused a request, on one line. An error page is left out. */
export async function refusalOf(exchange: Exchange): Promise<string | undefined> {
  const { request } = exchange;
  const response = request.existingResponse() ?? undefined;
  const { "content-type": type = "", "content-length": length } = response?.headers() ?? {};
  if (/html/.test(type) || Number(length) > MAX_ERROR_BODY) return undefined;
  const { text } = await bodyOf(exchange, response);
  if (!text?.trim()) return undefined;
  // The request goes first, so that a secret of its own is known if the answer quotes it.
  const mask = new Masker();
  mask.url(request.url());
  for (const [name, value] of Object.entries(request.headers())) mask.header(name, value);
  mask.body(request.postData()?.slice(0, MAX_ERROR_BODY) ?? "");
  const masked = mask.body(text.slice(0, MAX_ERROR_BODY), { isRefusal: true });
  return shorten(masked.replace(/\s+/g, " ").trim(), ERROR_CHARS);
}

async function bodyOf(
  { isOver, stream }: Exchange,
  response?: Response,
): Promise<{ text?: string; note?: string }> {
  if (stream?.count) {
    const dropped = stream.count - stream.events.length;
    const note = dropped > 0 ? [`(${counted(dropped, "earlier event")} dropped)`] : [];
    return { text: [...note, ...stream.events].join("\n\n") };
  }
  if (!response) return { note: "there is no response" };
  if (!isOver) return { note: "it is still arriving, or the page has not read it" };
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
  const headers = (arrow: string, table: Record<string, string>): string[] =>
    Object.entries(table).flatMap(([name, values]) =>
      values.split("\n").map((value) => `${arrow} ${name}: ${value}`)
    );
  return [
    renderExchange(detail),
    ...detail.summary.includes(detail.url) ? [] : [`URL: ${detail.url}`],
    ...headers(">", detail.request_headers),
    ...detail.request_body === null ? [] : ["Request body:", detail.request_body],
    ...headers("<", detail.response_headers),
    ...detail.response_body === null
      ? [`No response body: ${detail.body_note}.`]
      : ["Response body:", detail.response_body],
  ].join("\n");
}
