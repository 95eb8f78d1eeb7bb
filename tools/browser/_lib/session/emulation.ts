// The device, colour scheme, network and processor that a session's tabs pretend to have.
import { distance } from "fastest-levenshtein";
import type { CDPSession } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import type { Size } from "#base/values/geometry.ts";
import { loadPlaywright } from "../snapshot/hints.ts";
import type { BrowserSession } from "./session.ts";
import type { Device, Tab } from "./tab.ts";

/** DevTools' presets. Throughput is in bytes a second. */
const NETWORKS = {
  "offline": { offline: true, latency: 0, downloadThroughput: 0, uploadThroughput: 0 },
  "3g": { offline: false, latency: 2000, downloadThroughput: 50_000, uploadThroughput: 50_000 },
  "slow-4g": { offline: false, latency: 562.5, downloadThroughput: 180_000, uploadThroughput: 84_375 },
  "fast-4g": { offline: false, latency: 165, downloadThroughput: 1_012_500, uploadThroughput: 168_750 },
  "none": { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: -1 },
};

export const NETWORK_NAMES = Object.keys(NETWORKS) as (keyof typeof NETWORKS)[];

export interface Conditions {
  device: Device | null;
  color_scheme: "light" | "dark" | "none";
  network: keyof typeof NETWORKS;
  cpu_slowdown: number;
}

export const NO_EMULATION: Conditions = {
  device: null,
  color_scheme: "none",
  network: "none",
  cpu_slowdown: 1,
};

const bySession = new WeakMap<BrowserSession, Conditions>();
/** What a tab had before it became a device. An attached tab has no viewport of its own, but its window's. */
const usualViewports = new WeakMap<Tab, Size | null>();

export function conditionsOf(session: BrowserSession): Conditions {
  return bySession.get(session) ?? NO_EMULATION;
}

/** One of Playwright's devices, named in any letter case, or null for "none". */
export async function findDevice(given: string): Promise<Device | null> {
  const wanted = given.trim().toLowerCase().slice(0, 100);
  if (wanted === "none") return null;
  const { devices } = await loadPlaywright();
  const names = Object.keys(devices);
  const name = names.find((each) => each.toLowerCase() === wanted);
  if (name) return { name, ...devices[name] };
  const unlikeness = (each: string): number =>
    each.toLowerCase().includes(wanted) ? 0 : distance(wanted, each.toLowerCase());
  const near = names.filter((each) => !each.endsWith("landscape")).reverse()
    .sort((a, b) => unlikeness(a) - unlikeness(b)).slice(0, 8);
  const next = `The nearest are ${near.join(", ")}. Add " landscape" to turn one, or pass "none".`;
  throw new ToolError("invalid_arguments", `There is no device "${given}".`, next);
}

/** Changes these conditions in the session's tabs, and in those that join it later. */
export async function emulate(session: BrowserSession, changes: Partial<Conditions>): Promise<void> {
  const before = conditionsOf(session);
  const after = { ...before, ...changes };
  const needsChromium = after.device || after.network !== "none" || after.cpu_slowdown !== 1;
  if (needsChromium) await session.tab.chromiumChannel("Emulating a device, a network or a processor");
  bySession.set(session, after);
  session.emulate = (tab) => apply(session, tab, NO_EMULATION, after);
  // This reaches workers and other sites' frames too, but would also cut off the user's own tabs.
  if (!session.isAttached) await session.context.setOffline(after.network === "offline");
  await Promise.all(
    session.tabs.filter(({ crashed }) => !crashed).map((tab) => apply(session, tab, before, after)),
  );
}

async function apply(
  session: BrowserSession,
  tab: Tab,
  before: Conditions,
  after: Conditions,
): Promise<void> {
  const { device, color_scheme, network, cpu_slowdown } = after;
  if (color_scheme !== before.color_scheme) {
    // Playwright starts a browser with the light scheme, whatever the system's is.
    const usual = session.isAttached ? null : "light";
    await tab.page.emulateMedia({ colorScheme: color_scheme === "none" ? usual : color_scheme });
  }
  const channel = await tab.channel();
  if (!channel) return;
  if (device !== before.device) await becomeDevice(tab, channel, device);
  if (network !== before.network) {
    await channel.send("Network.emulateNetworkConditions", NETWORKS[network]);
  }
  if (cpu_slowdown !== before.cpu_slowdown) {
    await channel.send("Emulation.setCPUThrottlingRate", { rate: cpu_slowdown });
  }
}

async function becomeDevice(tab: Tab, channel: CDPSession, device: Device | null): Promise<void> {
  const { page } = tab;
  if (!usualViewports.has(tab)) usualViewports.set(tab, page.viewportSize());
  const usual = usualViewports.get(tab);
  tab.device = device ?? undefined;
  await channel.send("Emulation.setUserAgentOverride", { userAgent: device?.userAgent ?? "" });
  await channel.send("Emulation.setTouchEmulationEnabled", { enabled: false });
  await channel.send("Emulation.clearDeviceMetricsOverride");
  if (usual) await page.setViewportSize(device?.viewport ?? usual);
  if (!device) usualViewports.delete(tab);
  await tab.showDeviceScreen();
}
