// Finds the debugging address that a person has switched on in their everyday browser.
import { join } from "node:path";
import { isMissing, ToolError } from "#base/errors.ts";
import { configHome, type Environment, homeFolder } from "#base/files/places.ts";
import { IS_MACOS, IS_WINDOWS } from "#base/system/platform.ts";
import type { Context } from "../../../tool.ts";

/** By channel, the user data folder below the system's folder for settings. */
const FOLDERS = new Map<string, [linux: string, mac: string, windows: string]>([
  ["chrome", ["google-chrome", "Google/Chrome", "Google/Chrome"]],
  ["chrome-beta", ["google-chrome-beta", "Google/Chrome Beta", "Google/Chrome Beta"]],
  ["chrome-dev", ["google-chrome-unstable", "Google/Chrome Dev", "Google/Chrome Dev"]],
  ["chrome-canary", ["google-chrome-canary", "Google/Chrome Canary", "Google/Chrome SxS"]],
  ["msedge", ["microsoft-edge", "Microsoft Edge", "Microsoft/Edge"]],
  ["chromium", ["chromium", "Chromium", "Chromium"]],
]);

export const SWITCHING_ON = "Ask the user to open chrome://inspect/#remote-debugging in that browser " +
  "(version 144 or later), to allow remote debugging there, and to press Allow when it asks about the connection.";

function usualFolder(channel: string, env: Environment): string | undefined {
  const [linux, mac, windows] = FOLDERS.get(channel.toLowerCase()) ?? [];
  if (!linux) return undefined;
  if (IS_WINDOWS) {
    return join(env.LOCALAPPDATA || join(homeFolder(env), "AppData", "Local"), windows!, "User Data");
  }
  return join(configHome(env), IS_MACOS ? mac! : linux);
}

/** The WebSocket address that the profile has published. In this mode the browser answers no HTTP request. */
export async function publishedAddress(profile: string, { env, paths }: Context): Promise<string> {
  const folder = usualFolder(profile, env) ?? paths.absolute(profile);
  const text = await Deno.readTextFile(paths.resolve(join(folder, "DevToolsActivePort"), "read")).catch(
    (error) => {
      if (!isMissing(error)) throw error;
      return "";
    },
  );
  const [, port, path] = text.trim().match(/^(\d{1,5})\s+(\/devtools\/browser[\w/-]*)$/) ?? [];
  if (port) return `ws://127.0.0.1:${port}${path}`;
  if (await Deno.stat(folder).catch(() => undefined)) {
    throw new ToolError("unavailable", `Remote debugging is off in the profile at ${folder}.`, SWITCHING_ON);
  }
  const next = `Name one of ${
    [...FOLDERS.keys()].join(", ")
  }, or the folder above the Profile Path in chrome://version.`;
  throw new ToolError("unavailable", `There is no browser profile at ${folder}.`, next);
}
