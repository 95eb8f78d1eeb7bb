import type { Page } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { act } from "../page/action.ts";
import { keyName, typeInto } from "../page/keyboard.ts";
import { navigate } from "../page/navigation.ts";
import type { BrowserSession } from "../sessions.ts";
import { controlOf } from "../widgets/kinds.ts";
import { firstVisible, visible, watch } from "./looking.ts";
import type { Engine } from "./table.ts";
import { LoginHandoff } from "./login_handoff.ts";

export interface Hit {
  title: string;
  url: string;
  snippet: string;
}

export interface Search {
  query: string;
  submit_key: string;
  timeout_ms: number;
}

interface QuerySubmission {
  submitted_via: "typed" | "url";
  input_selector: string | null;
  selector_error: string | null;
}

/** The longest waits for the search box, and for results on a page that has loaded. */
const BOX_MS = 4000;
const RESULTS_MS = 5000;

export async function search(
  session: BrowserSession,
  engine: Engine,
  request: Search,
  ctx: Context,
): Promise<QuerySubmission & LoginHandoff["facts"] & { results: Hit[] }> {
  const handoff = new LoginHandoff(session, ctx);
  const { timeout_ms } = request;
  const look = async (page: Page): Promise<Hit[] | "wall" | undefined> => {
    const hits = await hitsOn(page, engine);
    return hits.length > 0 ? hits : await firstVisible(page, engine.wall_selectors) ? "wall" : undefined;
  };
  while (true) {
    const submission = await submit(session, engine, request, ctx);
    const found = submission.isWalled
      ? "wall"
      : await watch(session, Math.min(timeout_ms, RESULTS_MS), ctx, look);
    const { isWalled, ...facts } = submission;
    if (found !== "wall") return { ...facts, ...handoff.facts, results: found ?? [] };
    if (!await handoff.askToClear("The site shows a login or a CAPTCHA.")) {
      return { ...facts, ...handoff.facts, results: [] };
    }
    // An engine usually goes on to the results by itself. Otherwise the search is made again.
    const after = isWalled ? undefined : await watch(session, Math.min(timeout_ms, RESULTS_MS), ctx, look);
    if (Array.isArray(after)) return { ...facts, ...handoff.facts, results: after };
  }
}

/** Types the query on the home page, and falls back on the query URL. */
async function submit(
  session: BrowserSession,
  engine: Engine,
  { query, submit_key, timeout_ms }: Search,
  ctx: Context,
): Promise<QuerySubmission & { isWalled?: boolean }> {
  await navigate(session, { url: engine.url, timeout_ms }, ctx);
  const boxMs = Math.min(timeout_ms, BOX_MS);
  const input_selector = await watch(
    session,
    boxMs,
    ctx,
    (page) => firstVisible(page, engine.input_selectors),
  );
  let selector_error = `No search box matches ${engine.input_selectors.join(", ")}.`;
  try {
    if (input_selector) {
      await act(session, { timeout_ms: boxMs }, ctx, async (step, pacing) => {
        step.selector = input_selector;
        const box = visible(step.page, input_selector).first();
        await typeInto(
          step,
          await controlOf(step, box),
          query.replace(/\s+/g, " "),
          { replaces: true },
          pacing,
        );
        await box.press(keyName(submit_key), { ...step.limits, timeout: timeout_ms });
      });
      return { submitted_via: "typed", input_selector, selector_error: null };
    }
  } catch (error) {
    // Most often a cookie notice lies over the box.
    if (!(error instanceof ToolError) || !["failed", "timeout", "no_match"].includes(error.code)) throw error;
    selector_error = error.message;
  }
  const facts = { submitted_via: "url", input_selector: null, selector_error } as const;
  if (!engine.query_url) {
    if (await watch(session, 0, ctx, (page) => firstVisible(page, engine.wall_selectors))) {
      return { ...facts, isWalled: true };
    }
    throw new ToolError(
      "no_match",
      selector_error,
      "Give the engine input_selectors or a query_url in `sites`.",
    );
  }
  const template = engine.query_url.includes("{query}") ? engine.query_url : `${engine.query_url}{query}`;
  await navigate(session, {
    url: template.replaceAll("{query}", encodeURIComponent(query.toWellFormed())),
    timeout_ms,
  }, ctx);
  return facts;
}

async function hitsOn(page: Page, engine: Engine): Promise<Hit[]> {
  const selector = await firstVisible(page, engine.result_selectors);
  if (!selector) return [];
  const hits = await visible(page, selector).evaluateAll((results: HTMLElement[]) =>
    results.flatMap((result): Hit[] => {
      const heading = result.querySelector<HTMLElement>("h2, h3");
      const link = (result.closest("a[href]") ?? heading?.closest("a[href]") ??
        (heading ?? result).querySelector("a[href]") ?? result.querySelector("a[href]")) as
          | HTMLAnchorElement
          | null;
      if (!link) return [];
      const title = (heading ?? link).innerText.trim();
      return [{
        title,
        url: link.href,
        snippet: result.innerText.replace(title, "").replace(/\s+/g, " ").trim(),
      }];
    })
  );
  const usable = hits.filter(({ title, url }) => title && /^https?:/.test(url))
    .map(({ title, url, snippet }) => ({
      title: shorten(title, 200),
      url: destination(url),
      snippet: shorten(snippet, 240),
    }));
  return usable.filter(({ url }, index) => usable.findIndex((each) => each.url === url) === index);
}

/** Where an engine's click-counting link leads: Bing's `/ck/a?u=a1BASE64`, Google's `/url?q=` or DuckDuckGo's `/l/?uddg=`. */
export function destination(link: string): string {
  const { pathname, searchParams } = new URL(link);
  let target =
    { "/url": searchParams.get("q") ?? searchParams.get("url"), "/l/": searchParams.get("uddg") }[pathname];
  try {
    const packed = pathname === "/ck/a" && searchParams.get("u")?.match(/^a1(.+)/)?.[1];
    if (packed) target = new TextDecoder().decode(Uint8Array.fromBase64(packed, { alphabet: "base64url" }));
  } catch {
    // Not the form that we know. The link still works as it is.
  }
  return target && /^https?:\/\//.test(target) ? target : link;
}
