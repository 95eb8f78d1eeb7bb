import * as z from "zod";
import { advice } from "#base/advice.ts";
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
} from "./_lib/network/exchange_facts.ts";
import { KEPT_ENTRIES } from "./_lib/session/activity_log.ts";
import { KEPT_FRAMES, KEPT_SOCKETS, renderFrame, type SocketFrame } from "./_lib/network/sockets.ts";
import { Masker } from "./_lib/network/masking.ts";
import { requireSession } from "./_lib/sessions.ts";
import { fitting } from "./_lib/snapshot/paging.ts";

type NetworkResult =
  & { session_id: string }
  & (
    | { socket: ExchangeFacts; frames: SocketFrame[]; total: number }
    | { request: ExchangeDetail }
    | {
      total: number;
      failed: number;
      dropped: number;
      requests: ExchangeFacts[];
      unlisted: Record<string, number>;
    }
  );

const FEW_ASSETS = 3;

function isLoadedAsset({ type, status, failed, routed }: ExchangeFacts): boolean {
  return ["script", "stylesheet", "font", "image"].includes(type) && status !== null && !failed && !routed;
}

export default defineTool({
  name: "browser_network",
  level: "L4",
  description: "List requests and WebSockets, failures first. request_id shows one in full.",
  details:
    `The latest ${KEPT_ENTRIES} failures and ${KEPT_ENTRIES} other requests are kept, and ${KEPT_SOCKETS} WebSockets with their latest ${KEPT_FRAMES} frames. Values with the name of a secret are masked. Server-sent events are shown as the response body. The browser may drop a body once its page is left.`,
  input: z.object({
    ...sessionField,
    request_id: wholeNumber(1).optional(),
    filter: z.string().optional().describe("URL part, method, status or type"),
    limit: capField(50, 1),
    clear: rare(z.boolean().default(false).describe("Empty the log afterwards")),
    offset: rare(wholeNumber(0).default(0).describe("Characters of the response body to skip")),
    show_credentials: rare(z.boolean().default(false).describe("Show passwords, tokens and cookies")),
  }),
  examples: [{ filter: "/api/" }, { request_id: 7 }],
  hints: { readOnly: true, destructive: false, openWorld: false },
  stateful: true,
  async run(args, ctx): Promise<NetworkResult> {
    const { request_id, filter = "", limit = Infinity } = args;
    const session = requireSession(args.session_id);
    checkFrames(session, ctx.paths);
    const { exchanges: log, told, sockets } = session.activity;
    const all = log.all();
    const socket = sockets.find(({ id }) => id === request_id);
    if (socket) {
      const mask = new Masker(args.show_credentials);
      const matching = socket.frames.map((frame) => ({ ...frame, data: mask.body(frame.data) })).filter((
        { data },
      ) => data.toLowerCase().includes(filter.toLowerCase()));
      const frames = fitting(matching.toReversed().slice(0, limit), renderFrame, ctx).reverse();
      const total = socket.counts.sent + socket.counts.received;
      return { session_id: session.id, socket: socket.facts(), frames, total };
    }
    if (request_id !== undefined) {
      const exchange = all.find(({ id }) => id === request_id);
      if (!exchange) {
        const next = advice`${{ tool: "browser_network" }} alone lists those that are kept.`;
        throw new ToolError("not_found", `There is no request #${request_id}.`, next);
      }
      return { session_id: session.id, request: await exchangeDetail(exchange, args, ctx) };
    }
    const matching = [...all.map(exchangeFacts), ...sockets.map((each) => each.facts())].filter((facts) =>
      `${renderExchange(facts)} ${facts.url}`.toLowerCase().includes(filter.toLowerCase())
    );
    // A dev server sends each module by itself, and those would crowd out the requests that matter.
    const assets = filter || ctx.settings.format === "json" ? [] : matching.filter(isLoadedAsset);
    const folded = new Set(assets.length > FEW_ASSETS ? assets : []);
    const unlisted = Object.fromEntries(
      [...Map.groupBy(folded, ({ type }) => type)].map(([type, { length }]) => [type, length]),
    );
    const byUrgency = matching.filter((facts) => !folded.has(facts)).sort((a, b) =>
      Number(b.failed) - Number(a.failed) || b.request_id - a.request_id
    );
    const requests = fitting(byUrgency.slice(0, limit), renderExchange, ctx)
      .sort((a, b) => Number(b.failed) - Number(a.failed) || a.request_id - b.request_id);
    for (const each of all) {
      if (requests.some((shown) => shown.failed && shown.request_id === each.id)) told.add(each);
    }
    const failed = matching.filter((facts) => facts.failed).length;
    const result = {
      session_id: session.id,
      total: matching.length,
      failed,
      dropped: log.dropped,
      requests,
      unlisted,
    };
    if (args.clear) {
      log.clear();
      session.activity.sockets = sockets.filter(({ isClosed }) => !isClosed);
    }
    return result;
  },
  cli: { positionals: ["request_id"] },
  render(result, view) {
    if ("socket" in result) {
      return [renderExchange(result.socket), ...result.frames.map(renderFrame)].join("\n");
    }
    if ("request" in result) return renderDetail(result.request);
    const { total, failed, requests, unlisted } = result;
    const [filter] = Object.keys(unlisted);
    const counts = Object.entries(unlisted).map(([type, count]) => counted(count, type)).join(", ");
    const assets = filter
      ? [`Also loaded: ${counts}. List them by type, as with ${view.args({ filter })}.`]
      : [];
    return [`${counted(total, "request")}, ${failed} failed`, ...requests.map(renderExchange), ...assets]
      .join("\n");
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
    const { requests, dropped, unlisted } = result;
    const total = Object.values(unlisted).reduce((rest, count) => rest - count, result.total);
    return [
      ...total > requests.length
        ? [`Failures and the latest: ${requests.length} of ${total}. Use filter or limit for others.`]
        : [],
      ...dropped > 0 ? [`${counted(dropped, "older request")} dropped from the log.`] : [],
    ];
  },
});
