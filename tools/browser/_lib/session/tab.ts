import type { CDPSession, Dialog, Frame, Page } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import type { Size } from "#base/values/geometry.ts";
import { within } from "#base/async/waiting.ts";

const TITLE_MS = 2000;
const PROBE_MS = 2000;

/** For work on a page that may close, crash or navigate at any moment, where that is no failure of the call. */
export function ignore(): undefined {
  return undefined;
}

/** A lazy or stalled frame has no document yet, and whatever is asked of it waits for one. */
export function isLoaded(frame: Frame): boolean {
  return frame.url() !== "";
}

export interface Device {
  name: string;
  viewport: Size;
  userAgent: string;
  deviceScaleFactor: number;
  isMobile: boolean;
  hasTouch: boolean;
}

/** A tab that a session watches. */
export class Tab {
  crashed = false;
  /** Counts what the main frame has loaded, reloads included. */
  navigations = 0;
  /** Counts the windows that the page has asked for. Each becomes a tab only a little later. */
  windowsRequested = 0;
  /** Counts the file choosers that were kept from opening. */
  fileChoosersHeld = 0;
  /** The device that it emulates. */
  device: Device | undefined;
  /** Settles once a new tab has been given its session's emulation and routes. */
  ready: Promise<unknown> | undefined;
  lastTitle = "";
  readonly #holding = new Set<CDPSession>();
  readonly #channels = new WeakMap<Frame, Promise<CDPSession | undefined>>();

  constructor(readonly page: Page, private readonly session: { dialog: Dialog | undefined }) {
    page.on("crash", () => this.crashed = true);
    page.on("framenavigated", (frame) => frame === page.mainFrame() && this.navigations++);
    this.channel().then((channel) => channel?.on("Page.windowOpen", () => this.windowsRequested++));
  }

  /**
   * A DevTools channel to the frame's process. There is none outside Chromium, or for a frame that shares its
   * parent's. Open it before running a script: one opened later cannot interrupt that script.
   */
  channel(frame: Frame = this.page.mainFrame()): Promise<CDPSession | undefined> {
    if (!this.#channels.has(frame)) {
      const target = frame === this.page.mainFrame() ? this.page : frame;
      const opening = this.page.context().newCDPSession(target).catch(ignore);
      this.#channels.set(
        frame,
        opening.then((channel) => {
          channel?.on("Page.fileChooserOpened", () => this.fileChoosersHeld++);
          channel?.send("Page.enable").catch(ignore);
          return channel;
        }),
      );
    }
    return this.#channels.get(frame)!;
  }

  /** The main frame's channel, for work that no other browser can do. */
  async chromiumChannel(work: string): Promise<CDPSession> {
    const channel = await this.channel();
    if (channel) return channel;
    throw new ToolError("unsupported", `${work} needs Chrome, Edge or Chromium.`);
  }

  /** Gives the tab its device's screen. Resizing, and a picture of more than the viewport, undo part of that. */
  async showDeviceScreen(): Promise<void> {
    if (!this.device) return;
    const { viewport, deviceScaleFactor, hasTouch, isMobile: mobile } = this.device;
    const { width, height } = this.page.viewportSize() ?? viewport;
    const channel = (await this.channel())!;
    // The browser skips a command that repeats this channel's last one.
    await channel.send("Emulation.clearDeviceMetricsOverride");
    await channel.send("Emulation.setTouchEmulationEnabled", { enabled: false });
    await channel.send("Emulation.setTouchEmulationEnabled", { enabled: hasTouch, maxTouchPoints: 5 });
    await channel.send("Emulation.setDeviceMetricsOverride", {
      ...{ width, height, screenWidth: width, screenHeight: height, deviceScaleFactor, mobile },
      screenOrientation: width > height
        ? { type: "landscapePrimary", angle: 90 }
        : { type: "portraitPrimary", angle: 0 },
    });
  }

  /** Never waits for a dialog or a busy page: the last known title stands in. */
  async title(frame: Frame = this.page.mainFrame()): Promise<string> {
    const title = this.session.dialog || this.crashed || !isLoaded(frame)
      ? undefined
      : await within(TITLE_MS, frame.title().catch(ignore));
    if (frame !== this.page.mainFrame()) return title ?? "";
    return this.lastTitle = title ?? this.lastTitle;
  }

  /** The system's file chooser is out of the tools' reach, and would stay on the person's screen. */
  async holdFileChoosers(frame?: Frame): Promise<void> {
    const channel = await this.channel(frame) ?? await this.channel();
    if (!channel) return;
    this.#holding.add(channel);
    await channel.send("Page.setInterceptFileChooserDialog", { enabled: true, cancel: true }).catch(ignore);
  }

  /** Between actions, the person's own clicks open choosers as ever. */
  releaseFileChoosers(): void {
    for (const channel of this.#holding) {
      channel.send("Page.setInterceptFileChooserDialog", { enabled: false }).catch(ignore);
    }
    this.#holding.clear();
  }

  async stopLoading(): Promise<void> {
    await within(PROBE_MS, this.channel().then((channel) => channel?.send("Page.stopLoading")).catch(ignore));
  }

  /** Ends any script that keeps a frame from answering, and says whether there was one. */
  async interruptScripts(): Promise<boolean> {
    if (this.session.dialog) return false;
    const stuck = await Promise.all(
      this.page.frames().map(async (frame) => {
        if (!this.#channels.has(frame)) return false;
        const channel = await this.channel(frame);
        const probe = channel ? channel.send("Runtime.evaluate", { expression: "0" }) : Promise.resolve();
        if (await within(PROBE_MS, probe.catch(ignore).then(() => true))) return false;
        await within(PROBE_MS, channel!.send("Runtime.terminateExecution").catch(ignore));
        return true;
      }),
    );
    return stuck.includes(true);
  }
}
