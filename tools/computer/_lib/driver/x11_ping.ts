import { sleep } from "#base/async/waiting.ts";
import { cString, takeLongs, type X11 } from "./x11.ts";

const POINTER_ROOT = 1n;
const CLIENT_MESSAGE = 33;
const SUBSTRUCTURE_NOTIFY = 1n << 19n;
/** An XEvent is 24 longs. These are the places of a client message's fields in it. */
const EVENT = { longs: 24, type: 0, window: 4, messageType: 5, format: 6, data: 7 };

/** Ample for a program that cannot be pinged, such as xterm, to read the keys sent to it. */
const BLIND_WAIT_MS = 300;
const MAX_WAIT_MS = 15_000;

let pings = 0n;

/**
 * Waits until the program with the keyboard has read every event sent so far. It answers the window
 * managers' ping (`_NET_WM_PING`) from the same queue as keys, so its answer is the proof. False if it hangs.
 */
export async function awaitFocusedProgram(x11: X11): Promise<boolean> {
  const { lib, display } = x11;
  const root = lib.XDefaultRootWindow(display);
  const ping = lib.XInternAtom(display, cString("_NET_WM_PING"), 0);
  let window = focusedWindow(x11, root);
  while (window && !protocolsOf(x11, window).includes(ping)) window = parentOf(x11, window);
  if (!window) return await sleep(BLIND_WAIT_MS).then(() => true);

  const stamp = ++pings;
  const event = new BigUint64Array(EVENT.longs);
  event[EVENT.type] = BigInt(CLIENT_MESSAGE);
  event[EVENT.window] = window;
  event[EVENT.messageType] = lib.XInternAtom(display, cString("WM_PROTOCOLS"), 0);
  event[EVENT.format] = 32n;
  event.set([ping, stamp, window], EVENT.data);
  lib.XSelectInput(display, root, SUBSTRUCTURE_NOTIFY);
  lib.XSendEvent(display, window, 0, 0n, event);

  const isAnswered = (): boolean => {
    while (lib.XPending(display) > 0) {
      lib.XNextEvent(display, event);
      const isMessage = new Int32Array(event.buffer)[0] === CLIENT_MESSAGE;
      if (isMessage && event[EVENT.data] === ping && event[EVENT.data + 1] === stamp) return true;
    }
    return false;
  };
  const deadline = Date.now() + MAX_WAIT_MS;
  // The text may end in an Enter that closes the window.
  while (!isAnswered() && parentOf(x11, window) && Date.now() < deadline) await sleep(5);
  lib.XSelectInput(display, root, 0n);
  return Date.now() < deadline;
}

function focusedWindow({ lib, display }: X11, root: bigint): bigint {
  const window = new BigUint64Array(1);
  const unused = new BigUint64Array(1);
  lib.XGetInputFocus(display, window, unused);
  // With no window manager, keys go to the window under the pointer.
  if (window[0] === POINTER_ROOT) {
    lib.XQueryPointer(display, root, unused, window, unused, unused, unused, unused, unused);
  }
  return window[0];
}

function protocolsOf(x11: X11, window: bigint): bigint[] {
  const list = new BigUint64Array(1);
  const count = new Int32Array(1);
  x11.lib.XGetWMProtocols(x11.display, window, list, count);
  return takeLongs(x11, Deno.UnsafePointer.create(list[0]), count[0]);
}

/** Zero for the root, and for a window that is gone. */
function parentOf(x11: X11, window: bigint): bigint {
  const [parent, children, unused] = [0, 0, 0].map(() => new BigUint64Array(1));
  x11.lib.XQueryTree(x11.display, window, unused, parent, children, unused);
  takeLongs(x11, Deno.UnsafePointer.create(children[0]), 0);
  return parent[0];
}
