import { ToolError } from "#base/errors.ts";
import { findChromium, missingBrowser } from "./find_browser.ts";
import type { Context } from "../../tool.ts";
import { within } from "#base/async/waiting.ts";
import { whyNoDisplay } from "#base/system/display.ts";
import type { DevToolsPipe } from "./devtools_pipe.ts";

const OPENING_MS = 60_000;
/** The page's script runs in a world of its own, so no other document could ever call its binding. */
const WORLD = "codextools";

export interface WindowPage {
  title: string;
  style: string;
  /** Fixed markup. Callers' text travels in `data`, and the script sets it as text. */
  body: string;
  /** JavaScript that sees `data`, `finish(value)`, `grow(pixels)`, and `whenShown`, a promise. */
  script: string;
  data: unknown;
  width: number;
  /** When absent, the window is as tall as its content. */
  height?: number;
  raise: boolean;
}

type Report<Value> = { bounds: object } | { grown: object } | { value: Value };

/**
 * Shows a page in a window of its own until its script calls `finish`, and gives that value; undefined if the
 * person closes it. Throws `unavailable` when it cannot be shown, and the signal's reason when that fires.
 */
export async function showPage<Value>(
  page: WindowPage,
  ctx: Context,
  signal: AbortSignal,
): Promise<Value | undefined> {
  const noDisplay = whyNoDisplay(ctx.env);
  if (noDisplay) throw cannotOpen(noDisplay);
  const program = await findChromium(ctx);
  if (!program) throw missingBrowser(ctx);
  const { launchAppBrowser } = await import("./app_browser.ts");
  signal.throwIfAborted();
  const { devtools, ended, close } = await launchAppBrowser(program, { height: 220, ...page }, ctx).catch(
    (error) => {
      throw cannotOpen(`the browser did not start (${error.message})`);
    },
  );
  const aborted = Promise.withResolvers<never>();
  const abort = (): void => aborted.reject(signal.reason);
  signal.addEventListener("abort", abort);
  try {
    signal.throwIfAborted();
    const outcome = Promise.withResolvers<Value | undefined>();
    const shown = display(page, devtools, outcome.resolve).then(() => true, (error) => error.message);
    const closedEarly = outcome.promise.then(() => true);
    const opening = await within(OPENING_MS, Promise.race([shown, closedEarly, ended, aborted.promise]));
    if (opening !== true) throw cannotOpen(opening ?? `the browser showed nothing in ${OPENING_MS / 1000} s`);
    return await Promise.race([outcome.promise, ended.then(() => undefined), aborted.promise]);
  } finally {
    signal.removeEventListener("abort", abort);
    await close();
  }
}

function cannotOpen(reason: string): ToolError {
  return new ToolError("unavailable", `No window can open: ${reason}.`);
}

/** Puts the page into the browser's blank window, and resolves once that has its size and place. */
async function display<Value>(
  page: WindowPage,
  devtools: DevToolsPipe,
  settle: (value: Value | undefined) => void,
): Promise<void> {
  const targetId = await new Promise<string>((resolve, reject) => {
    devtools.on<{ targetInfo: { type: string; targetId: string } }>(
      "Target.targetCreated",
      ({ targetInfo }) => {
        if (targetInfo.type === "page") resolve(targetInfo.targetId);
      },
    );
    devtools.send("Target.setDiscoverTargets", { discover: true }).catch(reject);
  });
  for (const event of ["Target.targetDestroyed", "Target.targetCrashed"]) {
    devtools.on<{ targetId: string }>(event, (gone) => gone.targetId === targetId && settle(undefined));
  }
  const { windowId } = await devtools.send<{ windowId: number }>("Browser.getWindowForTarget", { targetId });
  // A tiling window manager or Wayland may refuse, and the window is usable all the same.
  const place = (bounds: object) =>
    devtools.send("Browser.setWindowBounds", { windowId, bounds }).catch(() => {});
  const measured = new Promise<object>((resolve) => {
    devtools.on<{ payload: string }>("Runtime.bindingCalled", ({ payload }) => {
      const report: Report<Value> = JSON.parse(payload);
      if ("bounds" in report) resolve(report.bounds);
      else if ("grown" in report) place(report.grown);
      else settle(report.value);
    });
  });
  const { sessionId } = await devtools.send<{ sessionId: string }>("Target.attachToTarget", {
    targetId,
    flatten: true,
  });
  const toPage = (method: string, params?: object) => devtools.send(method, params, sessionId);
  await toPage("Runtime.enable");
  await toPage("Page.enable");
  await toPage("Runtime.addBinding", { name: "report", executionContextName: WORLD });
  await toPage("Page.addScriptToEvaluateOnNewDocument", {
    source: pageSource(page),
    worldName: WORLD,
    runImmediately: true,
  });
  await place(await measured);
  if (page.raise) await toPage("Page.bringToFront");
  await toPage("Runtime.evaluate", { expression: "dispatchEvent(new Event('placed'))" });
}

/** The page stays hidden until the window has moved, so that no click lands on a button that is about to jump. */
function pageSource({ script, ...page }: WindowPage): string {
  return `(async (page) => {
    if (location.protocol !== "data:") return;
    if (document.readyState === "loading") await new Promise((go) => addEventListener("DOMContentLoaded", go));
    const root = document.documentElement;
    document.title = page.title;
    document.head.appendChild(document.createElement("style")).textContent = page.style;
    document.body.innerHTML = page.body;
    const { data } = page;
    const finish = (value) => report(JSON.stringify({ value }));
    const grow = (pixels) => report(JSON.stringify({ grown: { height: outerHeight + pixels } }));
    const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
    const whenShown = new Promise((go) => isReload ? go() : addEventListener("placed", go))
      .then(() => { root.style.cssText = ""; });
    { ${script} }
    root.style.cssText = "visibility: hidden; height: auto; width: " + page.width + "px";
    while (outerHeight === 0) await new Promise((go) => setTimeout(go, 10));
    const width = Math.min(screen.availWidth, page.width + outerWidth - innerWidth);
    const content = page.height ?? Math.min(root.offsetHeight + 1, screen.availHeight * 0.8);
    const height = Math.min(screen.availHeight, Math.round(content + outerHeight - innerHeight));
    const left = screen.availLeft + Math.round((screen.availWidth - width) / 2);
    const top = screen.availTop + Math.round((screen.availHeight - height) * 0.4);
    report(JSON.stringify({ bounds: { left, top, width, height } }));
  })(${JSON.stringify(page)})`;
}
