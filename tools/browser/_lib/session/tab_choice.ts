import type { Page } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import { within } from "#base/async/waiting.ts";
import { maskUrl } from "../network/masking.ts";
import type { BrowserSession } from "./session.ts";
import { ignore } from "./tab.ts";

export interface TabChoice {
  page_index?: number;
  url_contains?: string;
  title_contains?: string;
}

export interface TabFacts {
  page_index: number;
  url: string;
  title: string;
  current: boolean;
}

const TITLE_MS = 2000;

export function isBlank(page: Page): boolean {
  return /^(about:blank|(chrome|edge):\/\/(newtab|new-tab-page)|devtools:)/.test(page.url());
}

export function listTabs(pages: Page[], session?: BrowserSession): Promise<TabFacts[]> {
  return Promise.all(pages.map(async (page, page_index) => ({
    page_index,
    url: maskUrl(page.url()),
    title: await (session?.tabOf(page)?.title() ?? within(TITLE_MS, page.title().catch(ignore))) ?? "",
    current: page === session?.page,
  })));
}

/** `"Title" url`, as every reply names a page. */
export function pageLabel({ title, url }: { title: string; url: string }): string {
  return `${title ? `${JSON.stringify(shorten(title, 120))} ` : ""}${shorten(url, 300)}`;
}

export function renderTabs(tabs: TabFacts[]): string {
  return tabs.map((tab) => `${tab.page_index}: ${pageLabel(tab)}${tab.current ? " (current)" : ""}`).join(
    "\n",
  );
}

/** The tab at the index, else the last that passes the filters. Undefined when the choice names none. */
export async function chooseTab(
  pages: Page[],
  { page_index, url_contains, title_contains }: TabChoice,
  session?: BrowserSession,
): Promise<Page | undefined> {
  if (page_index === undefined && !url_contains && !title_contains) return undefined;
  const tabs = await listTabs(pages, session);
  const has = (text: string, part = ""): boolean => text.toLowerCase().includes(part.toLowerCase());
  const found = page_index === undefined
    ? tabs.findLast(({ title }, index) => has(pages[index].url(), url_contains) && has(title, title_contains))
    : tabs[page_index];
  if (found) return pages[found.page_index];
  const wanted = JSON.stringify({ page_index, url_contains, title_contains });
  throw new ToolError(
    "no_match",
    `No tab matches ${wanted}.`,
    `The tabs are:\n${renderTabs(tabs) || "none"}`,
  );
}
