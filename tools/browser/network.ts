import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { capField, rare } from "../fields.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { sessionField, wholeNumber } from "./_lib/fields.ts";
import { checkFrames } from "./_lib/page/addresses.ts";
import {
  type ExchangeDetail,
  exchangeDetail,
  type ExchangeFacts,
  exchangeFacts,
  renderDetail,
  renderExchange,
} from "./_lib/session/exchange_facts.ts";
import { KEPT_ENTRIES } from "./_lib/session/activity_log.ts";
import { KEPT_FRAMES, KEPT_SOCKETS, renderFrame, type SocketFrame } from "./_lib/session/sockets.ts";
import { requireSession } from "./_lib/sessions.ts";
import { fitting } from "./_lib/snapshot/paging.ts";

type NetworkResult =
  & { session_id: string }
  & (
    | { socket: ExchangeFacts; frames: SocketFrame[]; total: number }
    | { request: ExchangeDetail }
    | { total: number; failed: number; dropped: number; requests: ExchangeFacts[] }
  );

export default defineTool({
  name: "browser_network",
  level: "L4",
  description: "List requests and WebSockets, failures first. request_id shows one in full.",
  details:
    `The latest ${KEPT_ENTRIES} failures and ${KEPT_ENTRIES} other requests are kept, and ${KEPT_SOCKETS} WebSockets with their latest ${KEPT_FRAMES} frames. The browser may drop a body once its page is left.`,
  input: z.object({
    ...sessionField,
    request_id: wholeNumber(1).optional(),
    filter: z.string().optional().describe("URL part, method, status or type"),
    limit: capField(50, 1),
    clear: rare(z.boolean().default(false).describe("Empty the log afterwards")),
    offset: rare(wholeNumber(0).default(0).describe("Characters of the response body to skip")),
    show_credentials: rare(z.boolean().default(false).describe("Show cookie and authorization values")),
  }),
  examples: [{ filter: "/api/" }, { request_id: 7 }],
  hints: { readOnly: true, destructive: false, openWorld: false },
  stateful: true,
  async run(args, ctx): Promise<NetworkResult> {
    const { request_id, filter = "", limit = Infinity } = args;
    const session = requireSession(args.session_id, ctx);
    checkFrames(session, ctx.paths);
    const { exchanges: log, told, sockets } = session.activity;
    const all = log.all();
    const socket = sockets.find(({ id }) => id === request_id);
    if (socket) {
      const matching = socket.frames.filter(({ data }) => data.toLowerCase().includes(filter.toLowerCase()));
      const frames = fitting(matching.toReversed().slice(0, limit), renderFrame, ctx).reverse();
      const total = socket.counts.sent + socket.counts.received;
      return { session_id: session.id, socket: socket.facts(), frames, total };
    }
    if (request_id !== undefined) {
      const exchange = all.find(({ id }) => id === request_id);
      if (!exchange) {
        const next = `${ctx.view.tool("browser_network")} without request_id lists those that are kept.`;
        throw new ToolError("not_found", `There is no request #${request_id}.`, next);
      }
      return { session_id: session.id, request: await exchangeDetail(exchange, args, ctx) };
    }
    const matching = [...all.map(exchangeFacts), ...sockets.map((each) => each.facts())].filter((facts) =>
      `${renderExchange(facts)} ${facts.url}`.toLowerCase().includes(filter.toLowerCase())
    );
    const byUrgency = matching.toSorted((a, b) =>
      Number(b.failed) - Number(a.failed) || b.request_id - a.request_id
    );
    const requests = fitting(byUrgency.slice(0, limit), renderExchange, ctx)
      .sort((a, b) => Number(b.failed) - Number(a.failed) || a.request_id - b.request_id);
    for (const each of all) {
      if (requests.some((shown) => shown.failed && shown.request_id === each.id)) told.add(each);
    }
    const failed = matching.filter((facts) => facts.failed).length;
    const result = { session_id: session.id, total: matching.length, failed, dropped: log.dropped, requests };
    if (args.clear) {
      log.clear();
      session.activity.sockets = sockets.filter(({ isClosed }) => !isClosed);
    }
    return result;
  },
  cli: { positionals: ["request_id"] },
  render(result) {
    if ("socket" in result) {
      return [renderExchange(result.socket), ...result.frames.map(renderFrame)].join("\n");
    }
    if ("request" in result) return renderDetail(result.request);
    const { total, failed, requests } = result;
    return [`${counted(total, "request")}, ${failed} failed`, ...requests.map(renderExchange)].join("\n");
  },
  notes(result, view) {
    if ("socket" in result) {
      const { frames, total } = result;
      const how = `The latest ${KEPT_FRAMES} are kept; filter and limit choose among them.`;
      return frames.length < total ? [`${frames.length} of ${counted(total, "frame")}. ${how}`] : [];
    }
    if ("request" in result) {
      const { session_id, request: { request_id, next_offset: offset } } = result;
      const next = `${view.tool("browser_network")} ${view.args({ session_id, request_id, offset })}`;
      return offset === null ? [] : [`The body goes on: ${next}`];
    }
    const { requests, total, dropped } = result;
    return [
      ...total > requests.length
        ? [`Failures and the latest: ${requests.length} of ${total}. Use filter or limit for others.`]
        : [],
      ...dropped > 0 ? [`${counted(dropped, "older request")} dropped from the log.`] : [],
    ];
  },
});
