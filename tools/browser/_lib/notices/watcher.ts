// A script in the page that reports what Playwright does not see: downloads, rejected forms, toasts and modals.
import type { Frame } from "playwright-core";
import { callWithKit, type Kit } from "../page/kit.ts";
import type { Tab } from "../session/tab.ts";
import { readOverlay } from "./overlay.ts";
import { findAlerts, findFieldProblems, findModals } from "./readers.ts";

declare const window: Window & typeof globalThis;
declare const document: Document;

/** What the page has told its user since the last report. */
export interface Notices {
  /** Fields that the browser or a library rejected, each with its message. */
  invalid: string[];
  alerts: string[];
  modal?: string;
  /** A dev server's error. It is given for as long as it covers the page. */
  overlay?: string;
}

export interface PageReport extends Notices {
  /** Undefined if an element that is named "title" hides the document's own. */
  title?: string;
  downloads: number;
}

interface Request {
  /** How long ago the action began. */
  ageMs: number;
  /** The action was meant to send a form, so fields that are still invalid are named again. */
  submits: boolean;
}

type Readers = [typeof findAlerts, typeof findModals, typeof findFieldProblems, typeof readOverlay];

const WATCHER = 'window[Symbol.for("codextools.watcher")]';
const START = callWithKit(
  startWatcher,
  `[${findAlerts}, ${findModals}, ${findFieldProblems}, ${readOverlay}]`,
);

/** By frame, the count of its tab's navigations when the watcher was started in it. */
const started = new WeakMap<Frame, number>();

/** Starts the watcher. That costs nothing if an earlier action has done so in this document. */
export async function watch(tab: Tab, frame: Frame = tab.page.mainFrame()): Promise<void> {
  const { navigations } = tab;
  if (started.get(frame) === navigations && !frame.parentFrame()) return;
  await frame.evaluate(`void (${WATCHER} ??= ${START})`);
  started.set(frame, navigations);
}

/**
 * What the page has seen and not yet reported. It first runs what its handlers have queued, so their errors and
 * requests reach us before the answer does.
 */
export async function askWatcher(
  tab: Tab,
  { since, submits = false, frame = tab.page.mainFrame() }: {
    since: number;
    submits?: boolean;
    frame?: Frame;
  },
): Promise<PageReport> {
  const { navigations } = tab;
  const request = (): string =>
    JSON.stringify({ ageMs: performance.now() - since, submits } satisfies Request);
  const report = started.get(frame) === navigations &&
      await frame.evaluate<PageReport | undefined>(`${WATCHER}?.(${request()})`) ||
    await frame.evaluate<PageReport>(`(${WATCHER} ??= ${START})(${request()})`);
  started.set(frame, navigations);
  return report;
}

/** Runs in the page. Gives the function that reports. */
function startWatcher(kit: Kit, [alertsOf, modalsOf, problemsOf, overlayOf]: Readers) {
  /** A request takes a while to reach a busy page, which makes what it has seen look older. */
  const TRANSIT_MS = 2000;
  /** The longest wait for a message or a modal that has been announced. Frames stretch on a busy machine, as pages do. */
  const RENDERING_FRAMES = 15;
  const SCAN_MS = 250;
  const WATCHING_MS = 300_000;
  const { sleep, nextFrame } = kit;

  const events: { time: number; isDownload?: true; invalid?: string; pressedIn?: Element }[] = [];
  const note = (event: Omit<typeof events[0], "time">): unknown =>
    events.push({ time: performance.now(), ...event }) > 1000 && events.shift();
  const onNavigate = (event: NavigateEvent): unknown =>
    event.downloadRequest === null || note({ isDownload: true });
  const onInvalid = ({ target }: Event): void => {
    const field = target as HTMLInputElement;
    const name = kit.nameOf(field) || field.name || field.id || field.localName;
    note({ invalid: `${name}: ${field.validationMessage}` });
  };
  const onPress = ({ target }: Event): void => {
    // A modal that has only just closed must be seen closed, or it would not be new when this click opens it again.
    if (isScanDue) scanAside();
    const button = (target as Partial<Element>).closest?.("button:not([role]), input[type=submit]");
    const form = button?.closest("form, dialog, [role=dialog]");
    // A form with no submit button is sent by the handler of an ordinary one.
    if (form && (button!.matches("[type=submit]") || kit.all(form, "[type=submit]").length === 0)) {
      note({ pressedIn: form });
    }
  };

  /** By element, the text that has been reported, or that needs no report. */
  const reported = new WeakMap<Element, string>();
  /** Alerts are collected between reports too, as a toast may be gone by the next. */
  const alerts = new Map<Element, string>();
  let isFirst = true;
  /** `isRendering` says that something has appeared that has no text yet. */
  const scan = () => {
    const [problems, regions, { texts: modals, signs }] = [problemsOf(kit), alertsOf(kit), modalsOf(kit)];
    let isRendering = false;
    for (const [node, text] of [...regions, ...modals]) {
      if (!text) isRendering ||= !reported.has(node);
      const isMessage = problems.some(({ holder }) =>
        holder?.contains(node) || node.contains(holder ?? null)
      );
      const isBackground = isFirst && regions.has(node) && node.role !== "alert";
      if (!text || isMessage || isBackground) reported.set(node, text);
      if (!regions.has(node) || text === reported.get(node) || alerts.size >= 20) continue;
      // Each old line stands for one line now, so that a message that comes twice is new the second time.
      const old = reported.get(node)?.split("\n") ?? [];
      const added = text.split("\n").filter((line) =>
        !old.includes(line) || !old.splice(old.indexOf(line), 1)
      );
      if (added.length > 0) alerts.set(node, kit.words(added.join(" ")).slice(0, 1000));
      else reported.set(node, text);
    }
    isRendering = !isFirst && isRendering;
    isFirst = false;
    const opened = [...modals].filter(([node, text]) => text && !reported.get(node));
    return { problems, regions, opened, signs, isRendering };
  };

  let [isScanDue, watchUntil] = [false, 0];
  const scanAside = (): void => {
    isScanDue = false;
    try {
      scan();
    } catch { /* It would be taken for an error of the page's own. */ }
  };
  const observer = new window.MutationObserver(() => {
    if (performance.now() > watchUntil) return observer.disconnect();
    if (!isScanDue) sleep(SCAN_MS).then(scanAside);
    isScanDue = true;
  });
  // `document.open` removes listeners, and adding one twice changes nothing.
  const listen = (): void => {
    window.navigation?.addEventListener?.("navigate", onNavigate);
    window.addEventListener("invalid", onInvalid, { capture: true });
    window.addEventListener("click", onPress, { capture: true });
    watchUntil = performance.now() + WATCHING_MS;
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  };
  listen();

  let signsBefore = scan().signs;
  let problemsBefore = new Map<Element, string>();
  let reports = 0;
  return async ({ ageMs, submits }: Request): Promise<PageReport> => {
    const began = performance.now() - ageMs;
    listen();
    await sleep(0);
    // A framework renders in a chain of tasks, and one of the lowest priority comes after them all.
    if (reports++ > 0) {
      await Promise.race([window.scheduler?.postTask?.(() => {}, { priority: "background" }), sleep(100)]);
    }
    let latest = scan();
    if (latest.isRendering) latest = await sleep(50).then(scan);
    const isUnexplained = (): boolean =>
      reports > 1 && latest.problems.some(({ field, message }) => !message && !problemsBefore.has(field));
    const expectsModal = latest.signs.some((sign) => !signsBefore.includes(sign));
    for (let frames = 0; frames < RENDERING_FRAMES; frames++) {
      if (!isUnexplained() && !(expectsModal && latest.opened.length === 0)) break;
      // A fast screen must not shorten the wait.
      latest = await Promise.all([nextFrame(), sleep(20)]).then(scan);
    }
    const { problems, regions, opened: modals } = latest;
    signsBefore = latest.signs;
    // What happened before the action began was the person's own doing.
    const seen = events.splice(0).filter(({ time }) => time >= began - TRANSIT_MS);
    const rejected = problems.filter(({ field, message }) =>
      (message || field.ariaInvalid === "true") &&
      (submits || problemsBefore.get(field) !== message ||
        seen.some(({ pressedIn }) => pressedIn?.contains(field)))
    ).map(({ name, message }) => `${name}: ${message || "(no message)"}`);
    problemsBefore = new Map(problems.map(({ field, message }) => [field, message]));
    for (const [node, text] of [...modals, ...regions]) reported.set(node, text);
    const texts = [...alerts].filter(([node]) => !modals.some(([modal]) => modal.contains(node)));
    alerts.clear();
    return {
      title: typeof document.title === "string" ? document.title : undefined,
      // A download that is missed comes with the next reply, while one too many would be waited for in vain.
      downloads: seen.filter(({ time, isDownload }) => isDownload && time >= began).length,
      invalid: [...seen.flatMap(({ invalid }) => invalid ?? []), ...rejected],
      alerts: texts.map(([, text]) => text),
      modal: modals.at(-1)?.[1].slice(0, 1000),
      overlay: overlayOf()?.join("\n"),
    };
  };
}
