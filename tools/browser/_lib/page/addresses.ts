// What callers mean by an address, and the path policy for `file:` ones.
import { join } from "node:path";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { PathPolicy } from "../../../../policy/paths.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Context } from "../../../tool.ts";
import type { BrowserSession } from "../session/session.ts";
import { ignore } from "../session/tab.ts";

const LOCAL_HOST = /^(localhost|[\w.-]+\.localhost|[\d.]+|\[[\da-f:]+\])([:/?#]|$)/i;
const HOST_AND_PORT = /^[\w.-]+:\d+([/?#]|$)/;
const PATH = /^(\.{0,2}[\\/]|~[\\/]|[a-z]:[\\/])/i;

/** A full URL from a URL, a bare host or a local path. A local file must be one that the call may read. */
export function resolveAddress(given: string, ctx: Pick<Context, "paths">): string {
  const text = given.trim();
  let url = text;
  if (PATH.test(text) || /^[^:/?#]+\.(x?html?|svg|pdf)$/i.test(text) || isWorkspaceFile(text, ctx.paths)) {
    url = fileUrl(ctx.paths.resolve(text, "read"));
  } else if (LOCAL_HOST.test(text) || HOST_AND_PORT.test(text)) url = `http://${text}`;
  else if (!/^[a-z][a-z\d+.-]*:/i.test(text)) url = `https://${text}`;
  const parsed = URL.parse(url);
  if (!parsed) throw new ToolError("invalid_arguments", `"${given}" is not a URL.`);
  if (parsed.protocol === "javascript:") {
    throw new ToolError(
      "invalid_arguments",
      "A script is no address.",
      advice`Use ${{ tool: "browser_eval" }}.`,
    );
  }
  checkAddress(parsed.href, ctx.paths);
  return parsed.href;
}

function isWorkspaceFile(text: string, paths: PathPolicy): boolean {
  try {
    return Deno.statSync(join(paths.base, text)).isFile;
  } catch {
    return false;
  }
}

function fileUrl(path: string): string {
  const slashed = IS_WINDOWS ? path.replaceAll("\\", "/") : path;
  const escaped = slashed.split("/").map(encodeURIComponent).join("/").replace(/^(\w)%3A/, "/$1:");
  return escaped.startsWith("//") ? `file:${escaped}` : `file://${escaped}`;
}

/** The file that a URL shows, if it shows one. */
function localPath(url: string): string | undefined {
  const parsed = URL.parse(url.replace(/^(view-source:\s*)+/i, ""));
  if (parsed?.protocol !== "file:") return undefined;
  // Browsers take a stray percent sign literally, where decodeURIComponent throws.
  const path = decodeURIComponent(parsed.pathname.replace(/%(?![\da-f]{2})/gi, "%25"));
  if (!IS_WINDOWS) return path;
  return (parsed.host ? `//${parsed.host}${path}` : path.slice(1)).replaceAll("/", "\\");
}

/** Throws a refusal for a denied file, and for a folder whose listing would name one. */
export function checkAddress(url: string, paths: PathPolicy): void {
  const path = localPath(url);
  if (path === undefined) return;
  const real = paths.check(paths.resolve(path, "read"), "read");
  let names: string[];
  try {
    names = [...Deno.readDirSync(real)].map(({ name }) => name);
  } catch {
    return;
  }
  if (names.some((name) => paths.isDenied(join(real, name)))) {
    const cause = `${paths.show(path)} is blocked by policy: its listing would show denied files.`;
    throw new ToolError("refused", cause, "Name a file in it.");
  }
}

export function mayRead(url: string, paths: PathPolicy): boolean {
  try {
    checkAddress(url, paths);
    return true;
  } catch {
    return false;
  }
}

/** Refuses to work in a tab that shows a denied file, however it came to. */
export function checkFrames(session: BrowserSession, paths: PathPolicy): void {
  for (const frame of session.page.frames()) checkAddress(frame.url(), paths);
}

/**
 * Holds what a local page loads by itself (frames, scripts, pictures, links) to the call's policy.
 * Interception turns the cache off, so it starts only once a local file is in play.
 */
export async function guardLocalFiles(
  session: BrowserSession,
  paths: PathPolicy,
  url: string,
): Promise<void> {
  const isGuarded = session.filePolicy !== undefined;
  if (!isGuarded && localPath(url) === undefined) return;
  session.filePolicy = paths;
  if (isGuarded) return;
  await session.context.route(/^file:/, (route) => {
    try {
      // The user's own tabs in an attached browser are not ours to restrict.
      if (!session.isAttached || session.tabOf(route.request().frame().page())) {
        checkAddress(route.request().url(), session.filePolicy!);
      }
      return route.continue().catch(ignore);
    } catch {
      return route.abort("accessdenied").catch(ignore);
    }
  });
}
