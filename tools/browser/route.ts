import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { rare, withRole } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { MAX_TIMEOUT_MS, sessionField, wholeNumber } from "./_lib/fields.ts";
import { effectOf, isFor, type RouteFacts, type RouteRule } from "./_lib/network/routes.ts";
import { requireSession } from "./_lib/sessions.ts";

const MAX_ROUTES = 100;

const input = z.object({
  ...sessionField,
  url: withRole("url", z.string()).min(1).max(2000).optional().describe("A glob, such as /api/orders/*"),
  method: z.string().regex(/^[a-z]+$/i).optional(),
  status: wholeNumber(200, 599).optional(),
  // Text only, as JSON that is parsed and written again loses the digits of a long id.
  body: z.string().optional(),
  headers: rare(z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^.*$/)).optional()),
  delay_ms: wholeNumber(0, MAX_TIMEOUT_MS).optional(),
  abort: z.boolean().default(false),
  remove: z.boolean().default(false).describe("This url's route, or all"),
});

type Arguments = z.output<typeof input>;

/** Undefined if the arguments ask for no new route. */
function ruleFrom(
  { url, method, status, body, headers, delay_ms, abort, remove }: Arguments,
): RouteRule | undefined {
  const isMock = (status ?? body ?? headers) !== undefined;
  const refuse = (cause: string, example: Record<string, unknown>): never => {
    throw new ToolError("invalid_arguments", cause, advice`For example, pass ${{ args: example }}.`);
  };
  if (!isMock && !abort && !delay_ms) {
    return url && !remove ? refuse("The route would change nothing.", { url, status: 500 }) : undefined;
  }
  if (remove) refuse("A route cannot be set and removed in one call.", { url, remove });
  if (isMock && abort) refuse("An aborted request has no response.", { url, abort });
  return {
    url: url ?? refuse("A route needs a URL.", { url: "/api/**", status: 500 }),
    method: method?.toUpperCase(),
    status: isMock ? status ?? 200 : undefined,
    body,
    headers: Object.fromEntries(
      Object.entries(headers ?? {}).map(([name, text]) => [name.toLowerCase(), text]),
    ),
    delay_ms,
    abort,
  };
}

function renderRoute(route: RouteFacts): string {
  const { method, url, status, delay_ms, hits } = route;
  const outcome = [effectOf(route), status && `with ${status}`, delay_ms && `after ${delay_ms} ms`];
  return `${method ? `${method} ` : ""}${url}: ${outcome.filter(Boolean).join(" ")}, ${counted(hits, "hit")}`;
}

export default defineTool({
  name: "browser_route",
  level: "L4",
  description: "Mock, delay or fail the requests that match url, until the session ends. Lists the routes.",
  details:
    "In `url`, `*` stays within one part of the path and `**` does not. A glob that begins with a slash is " +
    "a path on any host, and one without `?` takes any query. The newest route that fits decides. " +
    "A mock has status 200 unless given, and a content type that suits its body. A delay alone lets the request " +
    `through afterwards. At most ${MAX_ROUTES} routes are kept.`,
  input,
  examples: [
    { url: "/api/orders", method: "POST", status: 500, body: '{"error":"Out of stock"}' },
    { url: "/api/**", delay_ms: 3000 },
    { remove: true },
  ],
  hints: { destructive: false, openWorld: false },
  stateful: true,
  async run(args) {
    const rule = ruleFrom(args);
    const session = requireSession(args.session_id);
    const { routes, activity } = session;
    const removed = args.remove
      ? await routes.remove({ url: args.url, method: args.method?.toUpperCase() })
      : 0;
    if (args.remove && args.url && removed === 0) {
      const next = `The routes are:\n${routes.list().map(renderRoute).join("\n") || "none"}`;
      throw new ToolError("no_match", `No route has the URL ${args.url}.`, next);
    }
    if (rule && routes.list().length >= MAX_ROUTES) {
      const next = advice`Remove some with ${{ args: { remove: true } }}.`;
      throw new ToolError("too_large", `The session has ${MAX_ROUTES} routes.`, next);
    }
    // In an attached browser, the user's other tabs are not ours to change.
    if (rule) {
      await routes.add(
        rule,
        session.isAttached ? session.tabs.map(({ page }) => page) : [session.context],
      );
    }
    const earlier_matches = rule &&
      activity.exchanges.all().filter(({ request }) => isFor(rule, request)).length;
    return { session_id: session.id, removed, earlier_matches, routes: routes.list() };
  },
  cli: { positionals: ["url"] },
  render: ({ removed, earlier_matches, routes }) =>
    [
      removed > 0 && `Removed ${counted(removed, "route")}.`,
      earlier_matches !== undefined && `Route set. It fits ${counted(earlier_matches, "earlier request")}.`,
      routes.map(renderRoute).join("\n") || "No routes are set.",
    ].filter(Boolean).join("\n"),
});
