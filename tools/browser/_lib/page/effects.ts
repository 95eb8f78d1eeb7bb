import { shorten } from "#base/text/strings.ts";
import type { Context, View } from "../../../tool.ts";
import { hasFailed, summarize } from "../session/activity_log.ts";
import { renderPlace } from "../session/console_entries.ts";
import type { BrowserSession } from "../session/session.ts";
import { listTabs, pageLabel, type TabFacts } from "../session/tab_choice.ts";
import { type DownloadFacts, saveDownloads } from "./downloads.ts";
import type { Settling } from "./settling.ts";

/** What happened in the browser since the last action's reply. A key is absent when there is nothing to say. */
export interface Effects {
  navigated?: { url: string; title: string };
  errors?: string[];
  more_errors?: number;
  failed_requests?: string[];
  more_failed_requests?: number;
  pending_requests?: string[];
  dialog?: { type: string; message: string; default_value: string };
  new_tabs?: TabFacts[];
  /** The current tab closed, and this one took its place. */
  switched_to?: { url: string; title: string };
  downloads?: DownloadFacts[];
  /** The first fields that failed the browser's validation, which keeps a form from being sent. */
  invalid_fields?: string[];
  /** The page asked for files, and the chooser was cancelled. */
  file_chooser?: boolean;
}

const SHOWN = 3;

export async function collectEffects(
  session: BrowserSession,
  settling: Settling | undefined,
  place: { url: string; title: string },
  ctx: Context,
): Promise<Effects> {
  const { activity, news, dialog } = session;
  const downloads = await saveDownloads(news.downloads, ctx);
  const errors = activity.messages.all().filter((entry) =>
    entry.level === "error" && !activity.told.has(entry)
  );
  const failures = activity.exchanges.all().filter((entry) => hasFailed(entry) && !activity.told.has(entry));
  for (const entry of [...errors, ...failures]) activity.told.add(entry);
  await activity.traced(errors, dialog !== undefined);
  const opened = news.opened.splice(0);
  const pages = session.context.pages();
  const tabs = opened.length > 0 ? await listTabs(pages, session) : [];
  const errorLines = [
    ...new Set(
      errors.map((error) =>
        shorten(error.text, 300) + renderPlace(error) + (error.code ? `\n  ${error.code}` : "")
      ),
    ),
  ];
  // Behind a dialog, requests wait for the answer and not for their servers.
  const pending = dialog ? [] : settling?.unfinished ?? [];
  const effects: Effects = {
    navigated: settling?.hasNavigated ? place : undefined,
    errors: errorLines.slice(0, SHOWN),
    more_errors: Math.max(0, errorLines.length - SHOWN),
    failed_requests: failures.slice(0, SHOWN).map((failure) => `#${failure.id} ${summarize(failure)}`),
    more_failed_requests: Math.max(0, failures.length - SHOWN),
    pending_requests: pending.slice(0, SHOWN).map((each) => `#${each.id} ${summarize(each)}`),
    dialog: dialog &&
      { type: dialog.type(), message: shorten(dialog.message(), 1000), default_value: dialog.defaultValue() },
    new_tabs: tabs.filter(({ page_index }) => opened.includes(pages[page_index])),
    switched_to: news.closed.splice(0).length > 0 ? place : undefined,
    downloads,
    invalid_fields: settling?.invalidFields.slice(0, SHOWN).map((field) => shorten(field, 300)),
    file_chooser: settling?.askedForFiles,
  };
  return Object.fromEntries(Object.entries(effects).filter(([, value]) => value && value.length !== 0));
}

/** The reply of an action: its own line, then a line for each thing that it caused. */
export function withEffects(headline: string, effects: Effects | undefined, view: View): string {
  const { navigated, errors = [], failed_requests = [], pending_requests = [], dialog } = effects ?? {};
  const { more_errors, more_failed_requests, new_tabs = [], switched_to, downloads = [] } = effects ?? {};
  return [
    headline,
    navigated && `Navigated to ${pageLabel(navigated)}`,
    switched_to && `The tab closed. The current one is ${pageLabel(switched_to)}`,
    ...errors.map((error) => `Console error: ${error}`),
    more_errors && `${more_errors} more in ${view.tool("browser_console")}`,
    ...failed_requests.map((request) => `Failed request: ${request}`),
    more_failed_requests && `${more_failed_requests} more in ${view.tool("browser_network")}`,
    ...pending_requests.map((request) => `Still loading: ${request}`),
    ...new_tabs.map((tab) =>
      `New tab ${tab.page_index}: ${pageLabel(tab)} (select it with ${view.tool("browser_tabs")})`
    ),
    ...downloads.map(({ name, path, state }) =>
      `Download ${name}: ${path ? `saved to ${view.path(path)}` : state}`
    ),
    ...(effects?.invalid_fields ?? []).map((field) => `Invalid field ${field}`),
    effects?.file_chooser &&
    `It asks for a file. To upload, name this control in ${view.tool("browser_fill_form")}, with files.`,
    dialog &&
    `Dialog open: ${dialog.type} ${JSON.stringify(dialog.message)}. Answer it with ${
      view.tool("browser_dialog")
    }.`,
  ].filter(Boolean).join("\n");
}
