// Collects server-sent events as they arrive. Playwright has a body only once it has ended, and these seldom end.
import { Buffer } from "node:buffer";
import type { CDPSession } from "playwright-core";
import { shorten } from "#base/text/strings.ts";
import { ignore } from "../session/tab.ts";
import { FRAME_CHARS, KEPT_FRAMES } from "./sockets.ts";

/** What the browser holds of a body until we ask for its stream. */
const BUFFER_BYTES = 1024 * 1024;

export class EventStream {
  /** The latest events, as they were sent. */
  readonly events: string[] = [];
  count = 0;
  readonly #decoder = new TextDecoder();
  #unfinished = "";

  add(event: string): void {
    this.count++;
    // The copy lets go of a large text, which a slice of it would keep in memory.
    if (this.events.push(structuredClone(shorten(event, FRAME_CHARS))) > KEPT_FRAMES) this.events.shift();
  }

  addBytes(base64: string): void {
    const text = this.#unfinished + this.#decoder.decode(Buffer.from(base64, "base64"), { stream: true });
    const events = text.split(/\r?\n\r?\n/);
    this.#unfinished = events.pop()!.slice(0, BUFFER_BYTES);
    for (const event of events) this.add(event);
  }
}

/** Calls `onStream` for each response of this type, whether an `EventSource` or a `fetch` reads it. */
export function listenForStreams(
  channel: CDPSession,
  onStream: (url: string, stream: EventStream) => void,
): void {
  /** `caughtUp` settles once what had arrived before we asked has been added. */
  const open = new Map<string, { stream: EventStream; caughtUp?: Promise<unknown> }>();
  channel.on("Network.responseReceived", ({ requestId, type, response }) => {
    if (response.mimeType !== "text/event-stream") return;
    const stream = new EventStream();
    const caughtUp = type === "EventSource"
      ? undefined
      : channel.send("Network.streamResourceContent", { requestId })
        .then(({ bufferedData }) => stream.addBytes(bufferedData), ignore);
    open.set(requestId, { stream, caughtUp });
    onStream(response.url, stream);
  });
  channel.on("Network.eventSourceMessageReceived", ({ requestId, eventName, data }) => {
    const name = eventName === "message" ? "" : `event: ${eventName}\n`;
    open.get(requestId)?.stream.add(name + data.replace(/^/gm, "data: "));
  });
  channel.on("Network.dataReceived", ({ requestId, data }) => {
    const { stream, caughtUp } = open.get(requestId) ?? {};
    if (data) caughtUp?.then(() => stream!.addBytes(data));
  });
  channel.on("Network.loadingFinished", ({ requestId }) => open.delete(requestId));
  channel.on("Network.loadingFailed", ({ requestId }) => open.delete(requestId));
  const sizes = {
    maxTotalBufferSize: BUFFER_BYTES * 4,
    maxResourceBufferSize: BUFFER_BYTES,
    maxPostDataSize: 1,
  };
  channel.send("Network.enable", sizes).catch(ignore);
}
