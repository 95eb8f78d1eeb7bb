// File descriptors that Deno did not open, and so has no calls for.
import type { Socket } from "node:net";
import { libc } from "#base/system/libc.ts";
import { IS_MACOS } from "#base/system/platform.ts";
import type { TerminalModes } from "../backend.ts";

const FIOCLEX = IS_MACOS ? 0x20006601n : 0x5451n;

/** Otherwise every later child would inherit the descriptor, and keep it open. */
export function closeOnExec(descriptor: number): void {
  libc().ioctl(descriptor, FIOCLEX);
}

/** They are the bits ICANON and ISIG in the fourth word of the terminal's settings. */
export function modesOf(descriptor: number): TerminalModes | undefined {
  const settings = new Uint32Array(64);
  if (libc().tcgetattr(descriptor, settings) !== 0) return undefined;
  const [flags, canonical, signals] = IS_MACOS ? [settings[6], 0x100, 0x80] : [settings[3], 0x2, 0x1];
  return { readsLines: (flags & canonical) !== 0, sendsSignals: (flags & signals) !== 0 };
}

/** What arrives on a socket, read no faster than it is taken. An error ends it, as it ends a terminal's output. */
export function streamOf(socket: Socket): ReadableStream<Uint8Array<ArrayBuffer>> {
  let isCancelled = false;
  return new ReadableStream({
    start(controller) {
      socket.on("data", (chunk: Uint8Array<ArrayBuffer>) => {
        if (isCancelled) return;
        controller.enqueue(chunk);
        if (controller.desiredSize! < 0) socket.pause();
      });
      socket.on("error", () => {
        // What was read before the error is still in the socket's buffer if it was paused.
        while (socket.read() !== null);
      });
      socket.on("close", () => isCancelled || controller.close());
    },
    pull: () => void socket.resume(),
    cancel() {
      isCancelled = true;
      socket.destroy();
    },
  });
}

export function emptyStream(): ReadableStream<Uint8Array<ArrayBuffer>> {
  return new ReadableStream({ start: (controller) => controller.close() });
}
