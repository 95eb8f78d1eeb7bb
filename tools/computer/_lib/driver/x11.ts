import { ToolError } from "#base/errors.ts";
import { utf8 } from "#base/text/strings.ts";

// Windows, atoms and keysyms are C longs, which have 64 bits wherever Deno runs with X11.
const XLIB = {
  XOpenDisplay: { parameters: ["buffer"], result: "pointer" },
  XSetErrorHandler: { parameters: ["function"], result: "pointer" },
  XSync: { parameters: ["pointer", "i32"], result: "i32" },
  XFree: { parameters: ["pointer"], result: "i32" },
  XDisplayKeycodes: { parameters: ["pointer", "buffer", "buffer"], result: "i32" },
  XGetKeyboardMapping: { parameters: ["pointer", "u8", "i32", "buffer"], result: "pointer" },
  XChangeKeyboardMapping: { parameters: ["pointer", "i32", "i32", "buffer", "i32"], result: "i32" },
  XStringToKeysym: { parameters: ["buffer"], result: "u64" },
  XkbGetState: { parameters: ["pointer", "u32", "buffer"], result: "i32" },
  XkbLockModifiers: { parameters: ["pointer", "u32", "u32", "u32"], result: "i32" },
  XkbLockGroup: { parameters: ["pointer", "u32", "u32"], result: "i32" },
  XDefaultRootWindow: { parameters: ["pointer"], result: "u64" },
  XInternAtom: { parameters: ["pointer", "buffer", "i32"], result: "u64" },
  XGetInputFocus: { parameters: ["pointer", "buffer", "buffer"], result: "i32" },
  XQueryPointer: {
    parameters: ["pointer", "u64", "buffer", "buffer", "buffer", "buffer", "buffer", "buffer", "buffer"],
    result: "i32",
  },
  XQueryTree: { parameters: ["pointer", "u64", "buffer", "buffer", "buffer", "buffer"], result: "i32" },
  XGetWMProtocols: { parameters: ["pointer", "u64", "buffer", "buffer"], result: "i32" },
  XSelectInput: { parameters: ["pointer", "u64", "i64"], result: "i32" },
  XSendEvent: { parameters: ["pointer", "u64", "i32", "i64", "buffer"], result: "i32" },
  XPending: { parameters: ["pointer"], result: "i32" },
  XNextEvent: { parameters: ["pointer", "buffer"], result: "i32" },
} as const;

const XTEST = { XTestFakeKeyEvent: { parameters: ["pointer", "u32", "i32", "u64"], result: "i32" } } as const;

export interface X11 {
  lib: Deno.DynamicLibrary<typeof XLIB>["symbols"] & Deno.DynamicLibrary<typeof XTEST>["symbols"];
  display: Deno.PointerObject;
}

export function cString(text: string): Uint8Array<ArrayBuffer> {
  return utf8(`${text}\0`) as Uint8Array<ArrayBuffer>;
}

/** Copies a list of longs that Xlib allocated, and frees it. */
export function takeLongs({ lib }: X11, list: Deno.PointerValue, count: number): bigint[] {
  if (!list) return [];
  const longs = new BigUint64Array(count);
  if (count > 0) Deno.UnsafePointerView.copyInto(list, longs);
  lib.XFree(list);
  return [...longs];
}

/** Connects through the two libraries that robotjs needs anyway. Comes first, as robotjs crashes without a display. */
export function connectToX11(name: string): X11 {
  const lib = { ...Deno.dlopen("libX11.so.6", XLIB).symbols, ...Deno.dlopen("libXtst.so.6", XTEST).symbols };
  const display = lib.XOpenDisplay(cString(name));
  if (!display) {
    throw new ToolError(
      "unavailable",
      `The X display ${name} cannot be opened.`,
      "Check that it is running, and that DISPLAY and XAUTHORITY reach codextools.",
    );
  }
  // Xlib's own handler ends the process when a window closes between two of our questions about it.
  lib.XSetErrorHandler(
    new Deno.UnsafeCallback({ parameters: ["pointer", "pointer"], result: "i32" }, () => 0).pointer,
  );
  return { lib, display };
}
