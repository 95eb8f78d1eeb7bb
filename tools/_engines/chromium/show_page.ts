import { ToolError, toToolError } from "#base/errors.ts";
import { findChromium, missingBrowser } from "./find_browser.ts";
import type { Context } from "../../tool.ts";
import { within } from "#base/async/waiting.ts";
import { whyNoDisplay } from "#base/system/display.ts";
import type { DevToolsPipe } from "./devtools_pipe.ts";
import {
  BLANK_PAGE,
  type PageInput,
  type PageReply,
  type PageRequest,
  REPLY_EVENT,
} from "./page_protocol.ts";

const OPENING_MS = 60_000;
const LOOK_AGAIN_MS = 300;
/** Until our script is in the window, a Ctrl+W that was meant for a shell closes it, so it is opened again. */
const ATTEMPTS = 3;
/** The page's script runs in a world of its own, so no other document could ever call its binding. */
const WORLD = "codextools";

export interface WindowPage<Query = never> extends Omit<PageInput, "style"> {
  /** The page's code is `NAME.page.ts`, and its style `NAME.page.css`. */
  name: string;
  /** Whether the window comes to the front and takes the keyboard. */
  raise: boolean;
  /** Answers the script's `query`, for what is too large to send at the start or needs a library. */
  answerQuery?(query: Query): unknown;
}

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
  const source = await pageSource(page);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const outcome = await showOnce<Value>(page, source, program, ctx, signal);
    if (outcome) return outcome.value;
  }
  throw cannotOpen("it was closed each time before it could be seen");
}

/** Undefined when the window was closed before the person could see it. */
async function showOnce<Value>(
  page: WindowPage,
  source: string,
  program: string,
  ctx: Context,
  signal: AbortSignal,
): Promise<{ value: Value | undefined } | undefined> {
  const { launchAppBrowser } = await import("./app_browser.ts");
  signal.throwIfAborted();
  const { devtools, ended, close } = await launchAppBrowser(program, ctx).catch((error) => {
    throw cannotOpen(`the browser did not start (${error.message})`);
  });
  const aborted = Promise.withResolvers<never>();
  const abort = (): void => aborted.reject(signal.reason);
  signal.addEventListener("abort", abort);
  try {
    signal.throwIfAborted();
    const outcome = Promise.withResolvers<Value | undefined>();
    const shown = display(page, source, devtools, outcome.resolve).then(() => true, (error) => error.message);
    const closedUnseen = outcome.promise.then(() => false);
    const opening = await within(OPENING_MS, Promise.race([shown, closedUnseen, ended, aborted.promise]));
    if (opening === false) return undefined;
    if (opening !== true) throw cannotOpen(opening ?? `the browser showed nothing in ${OPENING_MS / 1000} s`);
    return { value: await Promise.race([outcome.promise, ended.then(() => undefined), aborted.promise]) };
  } finally {
    signal.removeEventListener("abort", abort);
    await close();
  }
}

function cannotOpen(reason: string): ToolError {
  return new ToolError("unavailable", `No window can open: ${reason}.`);
}

/** Puts the page into the browser's blank window, and resolves once the person can see it. */
async function display<Value>(
  page: WindowPage,
  source: string,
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
  const { sessionId } = await devtools.send<{ sessionId: string }>("Target.attachToTarget", {
    targetId,
    flatten: true,
  });
  const toPage = (method: string, params?: object) => devtools.send(method, params, sessionId);
  const shown = Promise.withResolvers<void>();

  async function serve(request: PageRequest): Promise<unknown> {
    switch (request.kind) {
      case "place":
        // A tiling window manager or Wayland may refuse, and the window is usable all the same.
        return await devtools.send("Browser.setWindowBounds", { windowId, bounds: request.bounds })
          .catch(() => {});
      case "shown":
        shown.resolve();
        return page.raise && await toPage("Page.bringToFront");
      case "query":
        return await page.answerQuery?.(request.query as never);
      case "finish":
        return settle(request.value as Value);
    }
  }

  devtools.on<{ payload: string }>("Runtime.bindingCalled", async ({ payload }) => {
    const { id, ...request } = JSON.parse(payload);
    const reply: PageReply = await serve(request).then(
      (result) => ({ id, result }),
      (error) => ({ id, error: toToolError(error).message }),
    );
    const detail = JSON.stringify(JSON.stringify(reply));
    const expression = `dispatchEvent(new CustomEvent("${REPLY_EVENT}", { detail: ${detail} }))`;
    // The window may have closed meanwhile.
    await toPage("Runtime.evaluate", { expression }).catch(() => {});
  });
  await toPage("Runtime.enable");
  await toPage("Page.enable");
  await toPage("Runtime.addBinding", { name: "report", executionContextName: WORLD });
  await toPage("Page.addScriptToEvaluateOnNewDocument", { source, worldName: WORLD, runImmediately: true });
  // An Escape that was meant for another window stops the blank page from loading, so that is then tried again.
  while (!await within(LOOK_AGAIN_MS, shown.promise.then(() => true))) {
    const expression =
      'location.protocol !== "data:" || (document.readyState !== "loading" && !document.body)';
    const look = await toPage("Runtime.evaluate", { expression }).catch((error) =>
      // One document is giving way to the next.
      /context|navigated/i.test(error.message) ? undefined : Promise.reject(error)
    ) as { result: { value?: boolean } } | undefined;
    if (look?.result.value) await toPage("Page.navigate", { url: BLANK_PAGE });
  }
}

async function pageSource({ name, title, isChinese, data, width, height }: WindowPage): Promise<string> {
  const files = await (await import("./page_files.ts")).loadPageFiles();
  const input: PageInput = { title, isChinese, data, width, height, style: files[`${name}.page.css`] };
  return `{ const INPUT = JSON.parse(${JSON.stringify(JSON.stringify(input))}); ${
    files[`${name}.page.js`]
  } }`;
}
