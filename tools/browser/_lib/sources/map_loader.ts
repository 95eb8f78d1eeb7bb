// Loads a source map with no more rights than the page that names it has.
import { Buffer } from "node:buffer";
import { fileURLToPath } from "node:url";
import { AnyMap, type TraceMap } from "@jridgewell/trace-mapping";
import type { CDPSession } from "playwright-core";
import { formatBytes } from "#base/text/strings.ts";
import type { PathPolicy } from "../../../../policy/paths.ts";
import { mayRead } from "../page/addresses.ts";
import { streamOf } from "../session/devtools_stream.ts";

export const MAX_MAP_BYTES = 32 * 1024 * 1024;

export interface MapAccess {
  pageUrl: string;
  /** Undefined outside Chromium, where only inline and local maps can be had. */
  channel: CDPSession | undefined;
  /** Undefined until a local page has been opened. */
  paths: PathPolicy | undefined;
}

/** `reference` is what the script or style sheet at `ownerUrl` gave. An error's message completes "Its map ...". */
export async function loadMap(reference: string, ownerUrl: string, access: MapAccess): Promise<TraceMap> {
  const isInline = reference.startsWith("data:");
  const url = isInline ? undefined : URL.parse(reference, ownerUrl || access.pageUrl);
  if (url === null) throw new Error("has no valid address");
  const bytes = !url
    ? await readInline(reference)
    : url.protocol === "file:"
    ? await readLocal(url, access)
    : await download(url, ownerUrl, access);
  try {
    // A server may put a line before the JSON that keeps it from being run as a script.
    const json = new TextDecoder().decode(bytes).replace(/^\)\]\}'.*/, "");
    return new AnyMap(json, url?.href ?? ownerUrl);
  } catch {
    throw new Error("is not valid");
  }
}

function requireSmall(bytes: number): void {
  if (bytes > MAX_MAP_BYTES) throw new Error(`is over ${formatBytes(MAX_MAP_BYTES)}`);
}

async function readInline(reference: string): Promise<ArrayBuffer> {
  requireSmall(reference.length * 3 / 4);
  return await (await fetch(reference).catch(() => Promise.reject(new Error("is not valid")))).arrayBuffer();
}

async function readLocal(url: URL, { pageUrl, paths }: MapAccess): Promise<Uint8Array> {
  if (!pageUrl.startsWith("file:") || !paths) {
    throw new Error("is a local file, which a web page cannot load");
  }
  if (url.host !== new URL(pageUrl).host || !mayRead(url.href, paths)) {
    throw new Error("is blocked by policy");
  }
  const path = fileURLToPath(url);
  const info = await Deno.stat(path).catch(() => undefined);
  if (!info?.isFile) throw new Error("is missing");
  requireSmall(info.size);
  return await Deno.readFile(path);
}

/** The browser fetches it for the page's frame, so its proxy, certificates and the page's own rules apply. */
async function download(url: URL, ownerUrl: string, { pageUrl, channel }: MapAccess): Promise<Uint8Array> {
  if (!channel || !/^https?:$/.test(url.protocol)) throw new Error("cannot be fetched by this browser");
  const pageOrigin = URL.parse(pageUrl)?.origin;
  const { frameTree } = await channel.send("Page.getFrameTree");
  const { resource } = await channel.send("Network.loadNetworkResource", {
    frameId: frameTree.frame.id,
    url: url.href,
    options: { disableCache: true, includeCredentials: url.origin === pageOrigin },
  }).catch(() => Promise.reject(new Error("may not be loaded by the page")));
  if (!resource.stream) throw new Error(`gave ${resource.httpStatusCode || resource.netErrorName}`);
  const [, sharedWith] = Object.entries(resource.headers ?? {})
    .find(([name]) => name.toLowerCase() === "access-control-allow-origin") ?? [];
  const isReadable = [pageOrigin, URL.parse(ownerUrl)?.origin].includes(url.origin) ||
    sharedWith === "*" || sharedWith === pageOrigin;
  const chunks = [];
  let size = 0;
  for await (const chunk of streamOf(channel, resource.stream)) {
    if (!isReadable) throw new Error("is on another site, which does not share it with the page");
    requireSmall(size += chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
