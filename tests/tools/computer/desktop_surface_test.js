import assert from "node:assert/strict";
import fs from "node:fs";
import { probeDesktop } from "../../../tools/computer/_lib/support.ts";
import { linuxOnly, startDisplay } from "../../support/machine.js";
import { eventually, isAlive, test } from "../../support/sandbox.js";
import { grantedSession, pngSize, showPage, WITH_DESKTOP, WITH_DISPLAY } from "./desktop_support.js";
import { inspectDisplay } from "./x11_support.js";

const FIELD = `<textarea id="field" style="width:100%;height:100vh"></textarea>`;
const FOCUS = { type: "click", x: 50, y: 50 };

function driverOf({ pid }) {
  const children = fs.readdirSync(`/proc/${pid}/task`)
    .flatMap((task) =>
      fs.readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean)
    );
  return Number(
    children.find((child) => fs.readFileSync(`/proc/${child}/cmdline`, "utf8").includes("desktop-driver")),
  );
}

test("a missing display, a dead one and Wayland are clear errors", async (box) => {
  const start = async (env) => (await box.mcp([], { env })).error("computer_use_session_start");
  assert.match(await start(), /^Error \(unavailable\): There is no display/);
  assert.match(
    await start({ WAYLAND_DISPLAY: "wayland-0" }),
    /^Error \(unsupported\): This desktop runs Wayland/,
  );
  assert.match(await start({ DISPLAY: box.path("no-socket:0") }), /The X display .* cannot be opened/);
  assert.equal((await probeDesktop(box.env)).available, false);
}, linuxOnly("X11"));

test("a crash of the driver is an error of one call, and the driver ends with the server", async (box) => {
  await startDisplay(box, "320x200");
  assert.deepEqual(await probeDesktop(box.env), {
    available: true,
    detail: "1 monitor, the primary one 320x200",
  });
  const { mcp, json, error } = await grantedSession(box);
  assert.match(await error("session_start", { session_id: "t", monitor: 2 }), /the desktop has 1 monitor/);

  await json("screenshot");
  const first = driverOf(mcp);
  Deno.kill(first, "SIGSTOP");
  const caught = error("screenshot");
  // Calls of loaded tools start in order, so the screenshot has been asked of the driver once this one is answered.
  await json("request_consent");
  await json("request_consent");
  Deno.kill(first, "SIGKILL");
  assert.match(await caught, /The desktop driver crashed \(SIGKILL\)/);
  assert.deepEqual(pngSize((await json("screenshot")).image_base64), [320, 200]);

  const second = driverOf(mcp);
  Deno.kill(mcp.pid, "SIGKILL");
  await eventually(() => !isAlive(second), "the driver to end");
}, WITH_DISPLAY);

// Where no display is running, the first is :0, which robotjs prefers to DISPLAY.
test("input goes to the session's display and to no other", async (box) => {
  const displays = [await startDisplay(box, "320x200"), await startDisplay(box, "320x200")];
  const { run } = await grantedSession(box);
  await run({ type: "move", x: 12, y: 34 });
  const pointers = [];
  for (box.env.DISPLAY of displays) pointers.push(await inspectDisplay(box, "pointer"));
  assert.deepEqual(pointers, ["160,100\n", "12,34\n"]);
}, WITH_DISPLAY);

test("coordinates are the screenshot's pixels on a scaled display", async (box) => {
  const body =
    `<button id="far" style="position:absolute;left:800px;top:500px;font:16px sans-serif">Continue</button>`;
  const page = await showPage(box, body, { scale: 2 });
  await inspectDisplay(box, "setDpi", 192);
  const { started, text, call } = await grantedSession(box, {}, []);
  assert.equal(started, "Started desktop session s, 2000x1280.");

  const { content: [words, image] } = await call("screenshot");
  assert.match(
    words.text,
    /2000x1280\. It is shown at 1568x1004: multiply what you see by 1\.2755 to get x,y/,
  );
  assert.deepEqual(pngSize(image.data), [1568, 1004]);

  const region = { x: 1400, y: 900, width: 600, height: 300 };
  await text("execute", {
    actions: [{ type: "click", x: 1900, y: 1200 }, { type: "click_text", text: "Continue", region }],
  });
  await page.saw({ type: "click", x: 950, y: 600 });
  await page.saw({ type: "click", id: "far" });
}, WITH_DESKTOP);

test(
  "typing loses nothing to a stalled program or Caps Lock, and leaves the keyboard as it was",
  async (box) => {
    const page = await showPage(box, FIELD);
    const { mcp, run } = await grantedSession(box);
    await run(FOCUS, { type: "keypress", keys: ["CapsLock"] });
    await page.saw({ type: "keydown", key: "CapsLock" });
    const before = await inspectDisplay(box, "keyboard");

    const text = `aB${String.fromCodePoint(...Array.from({ length: 60 }, (_, index) => 0x4e00 + index))}`;
    Deno.kill(page.pid, "SIGSTOP");
    const typing = run({ type: "type", text, interval_ms: 0 });
    await new Promise((resume) => setTimeout(resume, 1000));
    Deno.kill(page.pid, "SIGCONT");
    await typing;
    await page.saw({ type: "input", value: text });
    assert.deepEqual(await inspectDisplay(box, "keyboard"), before);

    page.events.length = 0;
    run({ type: "type", text: "字".repeat(5000) }).catch(() => {});
    await page.saw({ type: "input" });
    const driver = driverOf(mcp);
    Deno.kill(mcp.pid, "SIGKILL");
    await eventually(() => !isAlive(driver), "the driver to end");
    assert.deepEqual(await inspectDisplay(box, "keyboard"), before);
  },
  WITH_DESKTOP,
);
