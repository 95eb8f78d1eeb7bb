import { IS_MACOS } from "#base/system/platform.ts";
import { ToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";
import type { Context } from "../../tool.ts";
import { sleep } from "#base/async/waiting.ts";
import { holding } from "./actions/gestures.ts";
import { Driver } from "./driver/client.ts";
import type { Operations } from "./driver/protocol.ts";
import type { Point } from "#base/values/geometry.ts";
import { Queue } from "#base/async/queue.ts";
import type { Hands, Surface, SurfaceCapture, SurfaceFacts } from "./surface.ts";

/** All sessions share one mouse and one keyboard. */
const turnsAtTheDesk = new Queue();
const UNSTOPPABLE = new AbortController().signal;

/** What browsers and file managers take for back and forward. */
const HISTORY_KEYS = IS_MACOS
  ? { back: ["Meta", "["], forward: ["Meta", "]"] }
  : { back: ["Alt", "ArrowLeft"], forward: ["Alt", "ArrowRight"] };

/** One monitor of the display that the session was started on. */
export class DesktopSurface implements Surface {
  readonly environment = "desktop";
  readonly turns: Queue = turnsAtTheDesk;
  #driver: Driver | undefined;
  #isClosed = false;
  #requests = new Queue();

  constructor(private readonly env: Environment, private readonly monitor: number) {}

  async describe(ctx: Context): Promise<SurfaceFacts> {
    const { width, height } = await this.#call(ctx.signal, "open", this.monitor);
    return { display_width: width, display_height: height, current_url: null, title: null };
  }

  async capture(_fullPage: boolean, ctx: Context): Promise<SurfaceCapture> {
    const { base64, ...size } = await this.#call(ctx.signal, "capture");
    return { ...size, png: Uint8Array.fromBase64(base64) };
  }

  reveal(point: Point): Promise<Point> {
    return Promise.resolve(point);
  }

  async act({ signal }: Context, work: (hands: Hands) => Promise<void>): Promise<undefined> {
    const hands: Hands = {
      move: (to) => this.#call(signal, "move", to),
      click: (button, count) => this.#call(signal, "click", button, count),
      setButton: (button, down) => this.#call(signal, "setButton", button, down),
      scroll: (by) => this.#call(signal, "scroll", by),
      setKey: (key, down) => this.#call(signal, "setKey", key, down),
      typeCharacter: (character, following) => this.#call(signal, "typeCharacter", character, following),
      goThroughHistory: (direction) => holding(hands, HISTORY_KEYS[direction]),
      pause: (ms) => sleep(ms, signal),
    };
    try {
      await work(hands);
    } finally {
      // A driver that is closing lets go by itself.
      if (this.#driver?.hasEnded === false && !this.#isClosed) await this.#call(UNSTOPPABLE, "release");
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#driver?.close();
  }

  #call<Name extends keyof Operations>(
    signal: AbortSignal,
    operation: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    return this.#requests.run(signal, async () => {
      if (this.#isClosed) throw new ToolError("not_found", "The session was stopped.");
      if (!this.#driver || this.#driver.hasEnded) {
        this.#driver = await Driver.start(this.env);
        await this.#driver.call("open", this.monitor);
        signal.throwIfAborted();
      }
      return await this.#driver.call(operation, ...args);
    });
  }
}
