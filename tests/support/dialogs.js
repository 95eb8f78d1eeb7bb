// Answers the product's windows as a person would: by looking at the X display, clicking and typing.
import assert from "node:assert/strict";
import { join } from "node:path";
import { BROWSER_SETTINGS, CHROMIUM, needs, startDisplay, XVFB } from "./machine.js";
import { eventually, ROOT } from "./sandbox.js";

/** Test options for a test that opens windows. */
export const NEEDS_WINDOWS = needs({ Chromium: CHROMIUM, Xvfb: XVFB });

/** Options for an MCP call that waits on a window, which a loaded machine is slow to open. */
export const PATIENTLY = { timeout: 300_000 };

/** The fills of the two buttons in the light theme. */
const ACCEPT = [0x25, 0x63, 0xeb];
const DECLINE = [0xe6, 0xe9, 0xef];

/** Gives the sandbox a display and a browser, and returns a person who sits at it. */
export async function startDesktop(box, settings = {}) {
  await startDisplay(box);
  box.configure({ ...BROWSER_SETTINGS, ...settings });
  return personAt(box);
}

/** A person at the sandbox's display. Every method but `screenshot` first waits for a question's window. */
export function personAt(box) {
  const call = startHands(box);
  const look = () => call("findButtons", DECLINE);
  const dialog = () => eventually(look, "a dialog");
  /** With no window manager, the keyboard belongs to the window under the pointer. */
  const point = async () => {
    const { decline } = await dialog();
    await call("moveMouse", decline.x, decline.y + 24);
  };
  return {
    /** Resolves to the centres of the buttons, as `{ accept: { x, y }, decline: { x, y } }`. */
    dialog,
    dialogGone: () => eventually(async () => !await look(), "the dialog to close"),
    /** Clicks "accept" or "decline". */
    async click(button) {
      const { x, y } = (await dialog())[button];
      await call("moveMouse", x, y);
      await call("mouseClick");
    },
    /** Clicks an empty part of the window, after which it takes keys. */
    async turn() {
      await point();
      await call("mouseClick");
    },
    /** ASCII only. */
    async type(text) {
      await point();
      await call("typeStringDelayed", text, 6000);
    },
    /** A key by robotjs's name, as in `press("enter", "control")`. */
    async press(key, ...modifiers) {
      await point();
      await call("keyTap", key, modifiers);
    },
    /** Whether the accepting button has this fill, which is the default accent unless given. */
    async acceptHasColour(colour = ACCEPT) {
      const { accept } = await dialog();
      return String(await call("colourAt", accept.x, accept.y - 12)) === String(colour);
    },
    /** How many pixels of the screen have this colour. */
    countPixels: (colour) => call("countPixels", colour),
    screenshot: (path) => call("saveScreen", path),
  };
}

/** The addons bind to one display for good, and crash when it goes, so they live in a child process. */
function startHands(box) {
  const script = join(ROOT, "tests", "support", "dialogs.js");
  const program = [Deno.execPath(), "run", "-A", "--config", join(ROOT, "deno.json"), script];
  const { child, output } = box.start([], { program });
  let sent = 0;
  return async (...words) => {
    const turn = sent++;
    child.stdin.write(`${JSON.stringify(words)}\n`);
    const line = await eventually(() => {
      assert.ok(child.exitCode === null && child.signalCode === null, output.stderr);
      return output.stdout.split("\n").slice(0, -1)[turn];
    }, words[0]);
    return JSON.parse(line);
  };
}

/** The declining button is the one solid block of its colour, and the accepting one is its right neighbour. */
function findButtons({ width, height, colourAt }, fill) {
  const has = (x, y) => colourAt(x, y).every((part, index) => part === fill[index]);
  const run = (x, y, across, down) => {
    let length = 0;
    while (has(x + length * across, y + length * down)) length++;
    return length;
  };
  for (let y = 0; y < height - 24; y += 2) {
    for (let x = 0; x < width - 60; x += 4) {
      if (!has(x, y)) continue;
      const [wide, tall] = [run(x, y, 1, 0), run(x, y, 0, 1)];
      if (wide < 60 || tall < 24) continue;
      const middle = y + Math.floor(tall / 2);
      return { decline: { x: x + Math.floor(wide / 2), y: middle }, accept: { x: x + wide + 50, y: middle } };
    }
  }
}

async function serveAsHands() {
  const { default: robot } = await import("robotjs");
  // Left to itself robotjs prefers display :0, which may be another test's or a real desktop.
  robot.setXDisplayName(Deno.env.get("DISPLAY"));
  const { Monitor } = await import("node-screenshots");
  const { createInterface } = await import("node:readline");
  const capture = () => Monitor.all()[0].captureImageSync();
  const screen = () => {
    const image = capture();
    const [{ width, height }, pixels] = [image, image.toRawSync(true)];
    const colourAt = (x, y) => [0, 1, 2].map((part) => pixels[(y * width + x) * 4 + part]);
    return { width, height, pixels, colourAt };
  };
  const eyes = {
    findButtons: (fill) => findButtons(screen(), fill),
    colourAt: (x, y) => screen().colourAt(x, y),
    countPixels([red, green, blue]) {
      const { pixels } = screen();
      let count = 0;
      for (let at = 0; at < pixels.length; at += 4) {
        if (pixels[at] === red && pixels[at + 1] === green && pixels[at + 2] === blue) count++;
      }
      return count;
    },
    saveScreen: (path) => Deno.writeFileSync(path, capture().toPngSync(true)),
  };
  for await (const line of createInterface({ input: (await import("node:process")).stdin })) {
    const [name, ...args] = JSON.parse(line);
    console.log(JSON.stringify((eyes[name] ?? robot[name])(...args) ?? null));
  }
}

if (import.meta.main) await serveAsHands();
