// A page's WebSockets and their latest frames, as `browser_network` shows them.
import { Buffer } from "node:buffer";
import type { WebSocket } from "playwright-core";
import { byteLength, counted, formatBytes, shorten } from "#base/text/strings.ts";
import type { ExchangeFacts } from "./exchange_facts.ts";
import { maskUrl } from "./masking.ts";

export const KEPT_SOCKETS = 50;
export const KEPT_FRAMES = 100;
export const FRAME_CHARS = 2000;

export interface SocketFrame {
  direction: "sent" | "received";
  /** Since the socket was opened. */
  at_ms: number;
  bytes: number;
  /** The start of the text, or of binary data in hexadecimal. */
  data: string;
  binary: boolean;
}

export class SocketLog {
  readonly frames: SocketFrame[] = [];
  readonly counts: Record<SocketFrame["direction"], number> = { sent: 0, received: 0 };
  readonly #started = performance.now();
  #failure: string | null = null;

  /** `id` is taken from the numbers of the requests. */
  constructor(readonly id: number, private readonly socket: WebSocket) {
    socket.on("framesent", ({ payload }) => this.#add("sent", payload));
    socket.on("framereceived", ({ payload }) => this.#add("received", payload));
    socket.on("socketerror", (error) => this.#failure ??= shorten(error, 200) || "failed");
  }

  get isClosed(): boolean {
    return this.socket.isClosed();
  }

  facts(): ExchangeFacts {
    const { sent, received } = this.counts;
    const url = maskUrl(this.socket.url());
    const state = this.#failure ?? (this.isClosed ? "closed" : "open");
    return {
      request_id: this.id,
      summary: `${shorten(url, 200)} ${state}, ${counted(sent, "frame")} sent, ${received} received`,
      method: "GET",
      url: shorten(url, 2000),
      type: "websocket",
      // Playwright does not report the handshake, but a frame proves it.
      status: sent + received > 0 ? 101 : null,
      failure: this.#failure,
      failed: this.#failure !== null,
      duration_ms: null,
    };
  }

  #add(direction: SocketFrame["direction"], payload: string | Uint8Array): void {
    this.counts[direction]++;
    const binary = typeof payload !== "string";
    const frame = {
      direction,
      at_ms: Math.round(performance.now() - this.#started),
      bytes: binary ? payload.length : byteLength(payload),
      // The copy lets go of a large frame, which a slice of it would keep in memory.
      data: binary
        ? Buffer.from(payload.subarray(0, 32)).toString("hex")
        : structuredClone(shorten(payload, FRAME_CHARS)),
      binary,
    };
    if (this.frames.push(frame) > KEPT_FRAMES) this.frames.shift();
  }
}

export function renderFrame({ direction, at_ms, bytes, data, binary }: SocketFrame): string {
  const shown = binary ? `(${formatBytes(bytes)} of binary data) ${data}` : data.replaceAll("\n", "\\n");
  const size = !binary && data.length >= FRAME_CHARS / 2 && byteLength(data) < bytes
    ? ` (${formatBytes(bytes)} in all)`
    : "";
  return `${direction === "sent" ? ">" : "<"} ${at_ms} ms: ${shown}${size}`;
}
