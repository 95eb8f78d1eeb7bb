// Looks at an X display from outside the product. Xlib ends its process when a display goes, so it runs in a child.
import assert from "node:assert/strict";

/**
 * "keyboard" gives the key map and the locked modifiers, and "pointer" the pointer's place.
 * "setDpi" scales the desktop as its settings would.
 */
export async function inspectDisplay(box, ...words) {
  const program = [Deno.execPath(), "run", "-A", "--no-config", import.meta.filename];
  const { stdout, stderr, code } = await box.cli(words.map(String), { program });
  assert.equal(code, 0, stderr);
  return stdout;
}

if (import.meta.main) {
  const x = Deno.dlopen("libX11.so.6", {
    XOpenDisplay: { parameters: ["pointer"], result: "pointer" },
    XCloseDisplay: { parameters: ["pointer"], result: "i32" },
    XDefaultRootWindow: { parameters: ["pointer"], result: "u64" },
    XChangeProperty: {
      parameters: ["pointer", "u64", "u64", "u64", "i32", "i32", "buffer", "i32"],
      result: "i32",
    },
    XGetKeyboardMapping: { parameters: ["pointer", "u8", "i32", "buffer"], result: "pointer" },
    XQueryPointer: { parameters: ["pointer", "u64", ...Array(7).fill("buffer")], result: "i32" },
    XkbGetState: { parameters: ["pointer", "u32", "buffer"], result: "i32" },
  }).symbols;
  const display = x.XOpenDisplay(null);
  if (Deno.args[0] === "setDpi") {
    const [resourceManager, string] = [23n, 31n];
    const setting = new TextEncoder().encode(`Xft.dpi:\t${Deno.args[1]}\n`);
    x.XChangeProperty(
      display,
      x.XDefaultRootWindow(display),
      resourceManager,
      string,
      8,
      0,
      setting,
      setting.length,
    );
  } else if (Deno.args[0] === "pointer") {
    const answers = Array.from({ length: 7 }, () => new Int32Array(2));
    x.XQueryPointer(display, x.XDefaultRootWindow(display), ...answers);
    console.log(`${answers[2][0]},${answers[3][0]}`);
  } else {
    const [width, state] = [new Int32Array(1), new Uint8Array(18)];
    const map = x.XGetKeyboardMapping(display, 8, 248, width);
    x.XkbGetState(display, 0x100, state);
    console.log(
      state[9],
      new BigUint64Array(Deno.UnsafePointerView.getArrayBuffer(map, 248 * width[0] * 8)).join(),
    );
  }
  x.XCloseDisplay(display);
}
