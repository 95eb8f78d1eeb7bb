import { shorten } from "#base/text/strings.ts";
import type { Context, View } from "../../../tool.ts";
import { refusalOf } from "../network/exchange_facts.ts";
import type { Notices } from "../notices/watcher.ts";
import { type Exchange, hasFailed, summarize } from "../session/activity_log.ts";
import { renderPlace } from "../session/console_entries.ts";
import type { BrowserSession } from "../session/session.ts";
import { listTabs, pageLabel, type TabFacts } from "../session/tab_choice.ts";
import { type DownloadFacts, saveDownloads } from "./downloads.ts";
import type { Settling } from "./settling.ts";

/** What happened in the browser since the last action's reply. A key is absent when there is nothing to say. */
export interface Effects {
  /** A dev server's error, which covers the page. */
  overlay?: string;
  /** Toasts, and new text in alerts and other live regions. */
  alerts?: string[];
  /** The text of a modal dialog that has opened in the page. */
  modal?: string;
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
  /** The first fields that the browser or the page's library rejected, each with its message. */
  invalid_fields?: string[];
  more_invalid_fields?: number;
  /** The page asked for files, and the chooser was cancelled. */
  file_chooser?: boolean;
}

const SHOWN = 3;
const SHOWN_FIELDS = 10;

export function noticeEffects({ overlay, alerts, modal, invalid }: Notices): Effects {
  return {
    overlay: overlay && shorten(overlay, 1500),
    alerts: alerts.slice(-SHOWN).map((alert) => shorten(alert, 300)),
    modal: modal && shorten(modal, 300),
    invalid_fields: invalid.slice(0, SHOWN_FIELDS).map((field) => shorten(field, 200)),
    more_invalid_fields: Math.max(0, invalid.length - SHOWN_FIELDS),
  };
}

async function failureLine(failure: Exchange, isBehindDialog: boolean): Promise<string> {
  const refusal = isBehindDialog ? undefined : await refusalOf(failure);
  return `#${failure.id} ${summarize(failure)}${refusal ? `\n  ${refusal}` : ""}`;
}

export async function collectEffects(
  session: BrowserSession,
  settling: Settling,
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
  const pending = dialog ? [] : settling.unfinished;
  const effects: Effects = {
    navigated: settling.hasNavigated ? place : undefined,
    errors: errorLines.slice(0, SHOWN),
    more_errors: Math.max(0, errorLines.length - SHOWN),
    failed_requests: await Promise.all(
      failures.slice(0, SHOWN).map((each) => failureLine(each, Boolean(dialog))),
    ),
    more_failed_requests: Math.max(0, failures.length - SHOWN),
    pending_requests: pending.slice(0, SHOWN).map((each) => `#${each.id} ${summarize(each)}`),
    dialog: dialog &&
      { type: dialog.type(), message: shorten(dialog.message(), 1000), default_value: dialog.defaultValue() },
    new_tabs: tabs.filter(({ page_index }) => opened.includes(pages[page_index])),
    switched_to: news.closed.splice(0).length > 0 ? place : undefined,
    downloads,
    ...noticeEffects(settling.notices),
    file_chooser: settling.askedForFiles,
  };
  return Object.fromEntries(Object.entries(effects).filter(([, value]) => value && value.length !== 0));
}

/** The reply of an action: its own line, then a line for each thing that it caused. */
export function withEffects(headline: string, effects: Effects | undefined, view: View): string {
  const { navigated, errors = [], failed_requests = [], pending_requests = [], dialog } = effects ?? {};
  const { more_errors, more_failed_requests, new_tabs = [], switched_to, downloads = [] } = effects ?? {};
  return [
    headline,
    effects?.overlay && `Dev server error: ${effects.overlay.replaceAll("\n", "\n  ")}`,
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
    effects?.more_invalid_fields && `${effects.more_invalid_fields} more fields are invalid`,
    ...(effects?.alerts ?? []).map((alert) => `Alert: ${alert}`),
    effects?.modal && `Modal open: ${effects.modal}`,
    effects?.file_chooser &&
    `It asks for a file. To upload, name this control in ${view.tool("browser_fill_form")}, with files.`,
    dialog &&
    `Dialog open: ${dialog.type} ${JSON.stringify(dialog.message)}. Answer it with ${
      view.tool("browser_dialog")
    }.`,
  ].filter(Boolean).join("\n");
}
