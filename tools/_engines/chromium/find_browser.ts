import { join } from "node:path";
import { IS_MACOS, IS_WINDOWS } from "#base/system/platform.ts";
import { ToolError } from "#base/errors.ts";
import { absolutePath, type Environment, homeFolder } from "#base/files/places.ts";
import type { Context } from "../../tool.ts";
import { findProgram } from "../process/mod.ts";

type Machine = Pick<Context, "settings" | "env">;

/** A browser that could be launched. `channel` is null for Playwright's build and for `browser_path`. */
export interface FoundBrowser {
  path: string;
  channel: string | null;
}

/** By channel: the programs on Linux, the application on macOS, and the file below a Windows programs folder. */
const CHANNELS: Record<string, [linux: string[], mac: string, windows: string]> = {
  "chrome": [
    ["google-chrome", "google-chrome-stable", "/opt/google/chrome/chrome"],
    "Google Chrome",
    "Google/Chrome/Application/chrome.exe",
  ],
  "chrome-beta": [["google-chrome-beta"], "Google Chrome Beta", "Google/Chrome Beta/Application/chrome.exe"],
  "chrome-dev": [["google-chrome-unstable"], "Google Chrome Dev", "Google/Chrome Dev/Application/chrome.exe"],
  "chrome-canary": [
    ["google-chrome-canary"],
    "Google Chrome Canary",
    "Google/Chrome SxS/Application/chrome.exe",
  ],
  "msedge": [
    ["microsoft-edge", "microsoft-edge-stable"],
    "Microsoft Edge",
    "Microsoft/Edge/Application/msedge.exe",
  ],
  "msedge-beta": [
    ["microsoft-edge-beta"],
    "Microsoft Edge Beta",
    "Microsoft/Edge Beta/Application/msedge.exe",
  ],
  "msedge-dev": [["microsoft-edge-dev"], "Microsoft Edge Dev", "Microsoft/Edge Dev/Application/msedge.exe"],
  "msedge-canary": [[], "Microsoft Edge Canary", "Microsoft/Edge SxS/Application/msedge.exe"],
  "chromium": [["chromium", "chromium-browser"], "Chromium", "Chromium/Application/chrome.exe"],
};

/**
 * The browser to use: `browser_path` if set, else Chrome, Playwright's own build, Edge or Chromium.
 * Undefined when there is none, and when `browser_path` names no file; `missingBrowser` says which.
 */
export async function findChromium(ctx: Machine): Promise<string | undefined> {
  for await (const { path } of chromiumCandidates(ctx, "chrome")) return path;
}

/** Every installed browser, best first. Without a preferred channel, Playwright's build leads. */
export async function* chromiumCandidates(ctx: Machine, preferred?: string): AsyncGenerator<FoundBrowser> {
  const { settings: { browserPath, workspace, home }, env } = ctx;
  if (browserPath) {
    const isName = !/[\\/]/.test(browserPath);
    const path = (isName && findProgram(browserPath, env)) ||
      [absolutePath(browserPath, workspace, home)].find(isFile);
    if (path) yield { path, channel: null };
    return;
  }
  if (preferred && !Object.hasOwn(CHANNELS, preferred)) {
    const next = `The channels are ${Object.keys(CHANNELS).join(", ")}.`;
    throw new ToolError("invalid_arguments", `There is no browser channel "${preferred}".`, next);
  }
  for (const channel of new Set([preferred ?? null, null, "chrome", "msedge", "chromium"])) {
    const path = channel ? channelPlaces(channel, env).find(isFile) : await playwrightBuild(env);
    if (path) yield { path, channel };
  }
}

/** The error for a machine on which `findChromium` finds nothing. */
export function missingBrowser({ settings: { browserPath } }: Pick<Context, "settings">): ToolError {
  return browserPath
    ? new ToolError(
      "unavailable",
      `There is no browser at ${browserPath}.`,
      "Correct --browser-path, or leave it out. `codextools install-browser` installs a browser.",
    )
    : new ToolError(
      "unavailable",
      "No Chrome, Edge or Chromium is installed.",
      "Run `codextools install-browser`, or name a browser with --browser-path.",
    );
}

function channelPlaces(channel: string, env: Environment): string[] {
  const [programs, application, file] = CHANNELS[channel];
  if (IS_WINDOWS) {
    // Windows spells its variables in mixed case, and a copy of the environment no longer ignores that.
    const roots = Object.entries(env).filter(([name]) =>
      /^(localappdata|programfiles(\(x86\))?)$/i.test(name)
    );
    return roots.map(([, root]) => join(root!, file));
  }
  if (IS_MACOS) {
    const bundle = join("Applications", `${application}.app`, "Contents", "MacOS", application);
    return [join("/", bundle), join(homeFolder(env), bundle)];
  }
  return programs.flatMap((program) => findProgram(program, env) ?? []);
}

/** Loading Playwright takes half a second, so it is asked only when its download folder holds a Chromium. */
async function playwrightBuild(env: Environment): Promise<string | undefined> {
  const home = homeFolder(env);
  const cache = IS_WINDOWS
    ? env.LOCALAPPDATA || join(home, "AppData", "Local")
    : IS_MACOS
    ? join(home, "Library", "Caches")
    : env.XDG_CACHE_HOME || join(home, ".cache");
  const folder = env.PLAYWRIGHT_BROWSERS_PATH || join(cache, "ms-playwright");
  const entries = await Array.fromAsync(Deno.readDir(folder)).catch(() => []);
  if (!entries.some(({ name }) => name.startsWith("chromium-"))) return undefined;
  const path = (await import("playwright-core")).chromium.executablePath();
  return isFile(path) ? path : undefined;
}

function isFile(path: string): boolean {
  try {
    return Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}
