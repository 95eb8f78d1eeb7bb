// Playwright sees neither a link with a `download` attribute nor a rejected form, so the page must tell.
import type { Tab } from "../session/tab.ts";
import type { Dom } from "./dom.ts";

declare const window: Dom;
declare const document: Dom;

export interface Witnessed {
  /** Undefined if an element that is named "title" hides the document's own. */
  title?: string;
  downloads: number;
  /** The fields that the browser's form validation rejected, each with its message. */
  invalid: string[];
}

/** The question takes a while to reach a busy page, which makes what it has seen look older. */
const TRANSIT_MS = 2000;

/** By tab, the count of its navigations when it was last asked, and so began to listen. */
const listening = new WeakMap<Tab, number>();

/** Makes the page listen, which costs nothing if an earlier action has asked this document already. */
export async function placeWitness(tab: Tab): Promise<void> {
  if (listening.get(tab) !== tab.navigations) await askWitness(tab, performance.now());
}

/**
 * What the page has seen since this time and not told yet. It first runs what its handlers have queued, so their
 * errors and requests reach us before the answer does.
 */
export async function askWitness(tab: Tab, since: number): Promise<Witnessed> {
  const { navigations } = tab;
  const seen = await tab.page.evaluate(listenAndTell, {
    ageMs: performance.now() - since,
    transitMs: TRANSIT_MS,
  });
  listening.set(tab, navigations);
  return seen;
}

/** Runs in the page. What happened before the action began was the person's own doing. */
async function listenAndTell({ ageMs, transitMs }: { ageMs: number; transitMs: number }): Promise<Witnessed> {
  const key = Symbol.for("codextools.witness");
  if (!window[key]) {
    const events: object[] = [];
    const note = (invalid?: string): unknown =>
      events.push({ time: performance.now(), invalid }) > 1000 && events.shift();
    const onNavigate = (event: Dom): unknown => event.downloadRequest === null || note();
    const onInvalid = ({ target: field }: Dom): void => {
      const name = field.labels?.[0]?.innerText.trim() || field.ariaLabel || field.name || field.id;
      note(`${name || field.localName}: ${field.validationMessage}`);
    };
    Object.defineProperty(window, key, { value: { events, onNavigate, onInvalid } });
  }
  const { events, onNavigate, onInvalid } = window[key];
  // `document.open` removes listeners, and adding one twice changes nothing.
  window.navigation?.addEventListener("navigate", onNavigate);
  window.addEventListener("invalid", onInvalid, { capture: true });
  const began = performance.now() - ageMs;
  await new Promise((resolve) => setTimeout(resolve));
  const seen: { time: number; invalid?: string }[] = events.splice(0);
  return {
    title: typeof document.title === "string" ? document.title : undefined,
    // A download that is missed comes with the next reply, while one too many would be waited for in vain.
    downloads: seen.filter(({ time, invalid }) => !invalid && time >= began).length,
    invalid: seen.flatMap(({ time, invalid }) => invalid && time >= began - transitMs ? invalid : []),
  };
}
