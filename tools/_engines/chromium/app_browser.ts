import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { IS_LINUX, IS_WINDOWS } from "#base/system/platform.ts";
import { temporaryFolder } from "#base/files/places.ts";
import { endOnShutdown } from "#base/async/lifetime.ts";
import { endTree, spawnWithExtraPipes } from "../process/mod.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { within } from "#base/async/waiting.ts";
import { DevToolsPipe } from "./devtools_pipe.ts";
import { BLANK_PAGE } from "./page_protocol.ts";

const GRACE_MS = 2000;

/** No flag stops the offer to translate a page, whose bubble would cover the question. */
const PREFERENCES = { translate: { enabled: false } };

const QUIET_FLAGS = [
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-extensions",
  "--disable-sync",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-breakpad",
  // Without these two, a new profile asks for the password of the user's keyring.
  "--password-store=basic",
  "--use-mock-keychain",
  // Hides the bars that warn of unusual flags.
  "--test-type",
  // Chromium's sandbox cannot start for root or in most containers, and only our own page is ever loaded.
  ...IS_LINUX ? ["--no-sandbox"] : [],
];

/**
 * A browser shows its window before any page is in it, so the window starts tiny and below the screen. The page
 * moves it into view when it has something to show, and must be painted there although nobody can see it.
 */
const OUT_OF_SIGHT_FLAGS = [
  "--window-size=1,1",
  "--window-position=0,10000",
  "--disable-backgrounding-occluded-windows",
];

/**
 * These come last, because the last of a repeated flag wins. Whatever the user's flags or the distribution's
 * launcher say, no port is opened, so nothing but our pipe can reach the page, and the page reaches nothing.
 */
const SEALING_FLAGS = [
  "--remote-debugging-port=-1",
  "--remote-debugging-pipe",
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
];

/** A browser process with one blank window, out of sight, that has no tabs or address bar. */
export interface AppBrowser {
  devtools: DevToolsPipe;
  /** Resolves when the process has ended, with a few words on why. */
  ended: Promise<string>;
  /** Ends it and removes its profile. */
  close(): Promise<void>;
}

/** Throws the system's error if the program cannot be started. */
export async function launchAppBrowser(
  program: string,
  ctx: Context,
): Promise<AppBrowser> {
  // Not in the scratch folder, where the file tools could plant settings in it.
  const profile = Deno.makeTempDirSync({ dir: temporaryFolder(ctx.env), prefix: "codextools-window-" });
  Deno.mkdirSync(join(profile, "Default"));
  Deno.writeTextFileSync(join(profile, "Default", "Preferences"), JSON.stringify(PREFERENCES));
  const flags = [
    ...QUIET_FLAGS,
    ...ctx.settings.browserArgs.filter((flag) => !/^--?headless/.test(flag)),
    ...SEALING_FLAGS,
    `--user-data-dir=${profile}`,
    ...OUT_OF_SIGHT_FLAGS,
    `--app=${BLANK_PAGE}`,
  ];
  const child = await spawnWithExtraPipes({ command: [program, ...flags], env: ctx.env }).catch(
    async (error) => {
      await Deno.remove(profile, { recursive: true });
      throw error;
    },
  );
  const { pid } = child;
  let log = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => log = (log + text).slice(-4000));
  const ended = new Promise<string>((resolve) => {
    child.on("exit", (code, signal) => resolve(explainExit(log, code ?? signal)));
  });
  const devtools = new DevToolsPipe(child.stdio[3] as Writable, child.stdio[4] as Readable);

  async function end(): Promise<void> {
    devtools.send("Browser.close").catch(() => {});
    const hasEnded = await within(GRACE_MS, ended) !== undefined;
    // Its helpers may outlive it and still write to the profile. Windows soon reuses the id of an ended process.
    if (!(IS_WINDOWS && hasEnded)) await endTree(pid, 0);
    await ended;
    for (const stream of child.stdio) stream?.destroy();
    await Deno.remove(profile, { recursive: true }).catch(() => {});
    forget();
  }
  let ending: Promise<void> | undefined;
  const close = (): Promise<void> => ending ??= end();
  const forget = endOnShutdown(close);
  return { devtools, ended, close };
}

function explainExit(log: string, status: number | string | null): string {
  const lines = log.split("\n").map((line) => line.replace(/^\[.*?\]\s*/, "").trim()).filter(Boolean);
  const telling = lines.find((line) => /display/i.test(line)) ?? lines.at(-1);
  return `the browser exited with ${status}${telling ? ` (${shorten(telling, 200)})` : ""}`;
}
