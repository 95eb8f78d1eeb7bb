import type { Response } from "playwright-core";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { within } from "#base/async/waiting.ts";
import { maskUrl } from "../network/masking.ts";
import { openPage } from "../session/open_page.ts";
import type { BrowserSession } from "../session/session.ts";
import { ignore } from "../session/tab.ts";
import { addHints } from "../snapshot/hints.ts";
import { act, type Acted } from "./action.ts";
import { guardLocalFiles } from "./addresses.ts";
import { firstLine } from "./failures.ts";
import { dialogInTheWay, type PageStep } from "./step.ts";

export const HISTORY_MOVES = ["back", "forward", "reload"];

export interface Destination {
  /** A result of `resolveAddress`, or one of `HISTORY_MOVES`. */
  url: string;
  wait_until?: "load" | "domcontentloaded" | "networkidle" | "commit";
  timeout_ms?: number;
}

const ERROR_PAGE_MS = 2000;
/** Chromium reports these as failures though the server answered: an empty error page, a password, a 204. */
const ANSWERED = /ERR_(HTTP_RESPONSE_CODE_FAILURE|INVALID_AUTH_CREDENTIALS|ABORTED)$/;

/** Takes the current tab somewhere. The value is the HTTP status, or null where there is none. */
export async function navigate(
  session: BrowserSession,
  { url, wait_until = "domcontentloaded", timeout_ms }: Destination,
  ctx: Context,
): Promise<Acted<number | null>> {
  let address = url;
  let response = null as Response | null;
  const prepare = async (): Promise<void> => {
    if (session.tab.crashed && !session.endedBecause) {
      const crashed = session.page;
      if (url === "reload") address = crashed.url();
      session.select(await openPage(session.context));
      crashed.close().catch(ignore);
    }
    const obstacle = session.trouble() ?? dialogInTheWay(session);
    if (obstacle) throw obstacle;
    await guardLocalFiles(session, ctx.paths, address);
  };
  const options = { timeout_ms, prepare, pre_action_delay_ms: 0, settles: wait_until !== "commit" };
  const acted = await act(session, options, ctx, async (step) => {
    step.isCommitted = true;
    response = await go(step, address, wait_until);
    // Whatever comes next needs Playwright's large script in the page, which can load while the page settles.
    addHints(step.tab).catch(ignore);
    return response?.status() ?? null;
  });
  if (response && acted.place.url.startsWith("chrome-error:")) {
    acted.place = { url: maskUrl(response.url()), title: "" };
  }
  delete acted.effects.navigated;
  return acted;
}

async function go(
  step: PageStep,
  url: string,
  waitUntil: Destination["wait_until"],
): Promise<Response | null> {
  const { page, tab, session: { activity } } = step;
  const lastRequest = activity.exchanges.lastId;
  const options = { ...step.limits, waitUntil };
  const before = tab.navigations;
  try {
    if (url === "reload") return await page.reload(options);
    if (url !== "back" && url !== "forward") return await page.goto(url, options);
    const response = await (url === "back" ? page.goBack(options) : page.goForward(options));
    if (tab.navigations === before) throw new ToolError("no_match", `The tab has no page to go ${url} to.`);
    return response;
  } catch (error) {
    const cause = firstLine(error);
    if (cause.includes("Download is starting")) return null;
    const code = cause.match(/net::\w+|NS_ERROR_\w+/)?.[0];
    if (!code) throw error;
    if (tab.navigations === before && code !== "net::ERR_ABORTED") {
      // The browser's error page is still on its way, and would cut the next navigation short.
      await within(ERROR_PAGE_MS, page.waitForEvent("framenavigated", step.limits).catch(ignore));
    }
    const failed = activity.exchanges.all().findLast(({ id, request }) =>
      id > lastRequest && request.isNavigationRequest()
    );
    if (failed) activity.told.add(failed);
    if (failed?.status && ANSWERED.test(code)) return await failed.request.response();
    const next = code.includes("CERT")
      ? "For a test certificate, the user can set --browser-arg=--ignore-certificate-errors."
      : code.includes("AUTH")
      ? "The server wants a password: write it as user:password@host, or attach to the user's browser."
      : code.includes("DISCONNECTED") && step.session.emulate
      ? advice`If the network is emulated as offline, restore it with ${{ tool: "browser_emulate" }}.`
      : url.startsWith("file:")
      ? "Check the path."
      : "Check the address, and that its server is running.";
    throw new ToolError("failed", `${shorten(maskUrl(url), 300)} could not be opened: ${code}.`, next);
  }
}
