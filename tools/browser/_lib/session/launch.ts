import type { Browser, BrowserType, LaunchOptions } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import { USER_ID } from "#base/system/platform.ts";
import type { Context } from "../../../tool.ts";
import { whyNoDisplay } from "#base/system/display.ts";
import { within } from "#base/async/waiting.ts";
import type { ArgumentsOf, launchFields } from "../fields.ts";
import { chromiumCandidates, type FoundBrowser, missingBrowser } from "../../../_engines/chromium/mod.ts";
import { firstLine, launchComplaint } from "../page/failures.ts";
import { loadPlaywright } from "../snapshot/hints.ts";
import type { Login } from "./logins.ts";
import type { BrowserConnection } from "./session.ts";
import { ignore } from "./tab.ts";
import { openWindow } from "./window.ts";

export type LaunchChoice = ArgumentsOf<typeof launchFields> & { timeout_ms: number };

/** A short `timeout_ms` is meant for pages, and no browser would start within it. */
const MIN_LAUNCH_MS = 30_000;
const CLOSE_MS = 3000;

/**
 * Chromium builds a tab's frame anew for each page, even within one site. Keeping the frame makes a navigation
 * markedly cheaper. Only the last such flag counts, so this one repeats the features that Playwright turns on.
 */
const FEATURES_FLAG =
  "--enable-features=CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies,RenderDocument:level/subframe";

/** Starts a browser with a fresh profile, which holds nothing but the login. */
export async function launch(
  choice: LaunchChoice,
  login: Login | undefined,
  ctx: Context,
): Promise<BrowserConnection> {
  const noDisplay = whyNoDisplay(ctx.env);
  const type = (await loadPlaywright())[choice.browser];
  const options: LaunchOptions = {
    headless: choice.headless || noDisplay !== undefined,
    env: ctx.env,
    timeout: Math.max(choice.timeout_ms, MIN_LAUNCH_MS),
    // Shutdown is ours to conduct.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  };
  const isChromium = choice.browser === "chromium";
  const wanted = isChromium && choice.prefer_real_chrome ? choice.chrome_channel : undefined;
  const start = () => isChromium ? launchChromium(type, options, wanted, ctx) : launchOther(type, options);
  if (noDisplay && !choice.headless) {
    ctx.warn(`The browser runs headless, as there is no display: ${noDisplay}.`);
  }
  const { browser, channel } = await start().catch((error) => {
    if (options.headless || !/Missing X server|XServer|cannot open display/i.test(`${error.message}`)) {
      throw error;
    }
    ctx.warn(`The browser runs headless, as the display ${ctx.env.DISPLAY ?? ""} cannot be opened.`);
    options.headless = true;
    return start();
  });
  const close = await closer(browser);
  try {
    const viewport = { width: choice.viewport_width, height: choice.viewport_height };
    const page = await openWindow(browser, viewport, !options.headless, login);
    const provenance = {
      browser: choice.browser,
      headless: options.headless!,
      prefer_real_chrome: choice.prefer_real_chrome,
      chrome_channel_requested: wanted ?? null,
      chrome_channel: channel,
      chrome_channel_fallback: wanted !== undefined && channel !== wanted,
      attached_via_cdp: false,
      cdp_url: null,
    };
    return { browser, page, provenance, close };
  } catch (error) {
    await close();
    throw new ToolError("failed", `The browser could not open a tab: ${firstLine(error)}`);
  }
}

type Launched = { browser: Browser; channel: FoundBrowser["channel"] };

async function launchChromium(
  type: BrowserType,
  common: LaunchOptions,
  wanted: string | undefined,
  ctx: Context,
): Promise<Launched> {
  const complaints: string[] = [];
  for await (const { path, channel } of chromiumCandidates(ctx, wanted)) {
    const onWayland = !ctx.env.DISPLAY && ctx.env.WAYLAND_DISPLAY && !common.headless;
    const args = [
      FEATURES_FLAG,
      ...onWayland ? ["--ozone-platform=wayland"] : [],
      ...ctx.settings.browserArgs,
    ];
    const options = { ...common, executablePath: path, args };
    try {
      // Chromium refuses to sandbox itself as root, and cannot where user namespaces are switched off.
      const chromiumSandbox = USER_ID !== 0;
      const browser = await type.launch({ ...options, chromiumSandbox }).catch((error) => {
        if (!chromiumSandbox || !/sandboxing failed|No usable sandbox|SUID sandbox/i.test(error.message)) {
          throw error;
        }
        ctx.warn("The browser runs without its sandbox, which this system does not allow.");
        return type.launch(options);
      });
      for (const complaint of complaints) ctx.warn(`${complaint} ${path} runs instead.`);
      return { browser, channel };
    } catch (error) {
      complaints.push(`${path} did not start: ${launchComplaint(error)}`);
    }
  }
  if (complaints.length === 0) throw missingBrowser(ctx);
  const next = "Name another with --browser-path, or run `codextools install-browser --with-deps`.";
  throw new ToolError("unavailable", complaints.join("\n"), next);
}

/** Playwright drives only its own builds of Firefox and WebKit. */
async function launchOther(type: BrowserType, options: LaunchOptions): Promise<Launched> {
  try {
    return { browser: await type.launch(options), channel: null };
  } catch (error) {
    const isMissing = /Executable doesn't exist/.test((error as Error).message);
    throw new ToolError(
      "unavailable",
      `Playwright's ${type.name()} ${
        isMissing ? "is not installed." : `did not start: ${launchComplaint(error)}`
      }`,
      `Run \`codextools install-browser ${type.name()}${isMissing ? "" : " --with-deps"}\`.`,
    );
  }
}

/** Playwright would wait half a minute for a frozen browser, which is longer than a client waits for our exit. */
async function closer(browser: Browser): Promise<() => Promise<void>> {
  const processes = await browser.newBrowserCDPSession()
    .then((channel) => channel.send("SystemInfo.getProcessInfo")).catch(ignore);
  const pid = processes?.processInfo.find(({ type }) => type === "browser")?.id;
  return async () => {
    const closed = browser.close().catch(ignore).then(() => true);
    if (await within(CLOSE_MS, closed) || !pid || !browser.isConnected()) return;
    try {
      Deno.kill(pid, "SIGKILL");
    } catch {
      // It ended at the last moment.
    }
    await within(CLOSE_MS, closed);
  };
}
