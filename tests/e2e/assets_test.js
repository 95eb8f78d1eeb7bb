// Each test needs a part that a release must carry beside its JavaScript, or must start the program again.
import assert from "node:assert/strict";
import { BROWSER_SETTINGS, CHROMIUM, needs, serve, startDisplay, XVFB } from "../support/machine.js";
import { eventually, isAlive, test } from "../support/sandbox.js";
import { assertShippedPartsRun } from "../support/shipped_parts.js";

test("ripgrep searches, and a regex replaces", async (box) => {
  box.write({ "src/a.txt": "one\nneedle 12\n" });
  assert.match((await box.cli(["fs-search", "needle", "."])).stdout, /a\.txt[^]*needle 12/);
  const edit = { path: "src/a.txt", pattern: "(\\d)(\\d)", repl: "\\2\\1" };
  await box.json(["fs-replace-regex", "--input", JSON.stringify(edit)]);
  assert.equal(box.read("src/a.txt"), "one\nneedle 21\n");
});

test("a terminal, a code tool and a document work", (box) => assertShippedPartsRun(box));

test("the canvas draws what OCR reads back, in both languages", async (box) => {
  const shapes = JSON.stringify([
    { type: "text", x: 20, y: 20, text: "Ready to ship", font_size: 32 },
    { type: "text", x: 20, y: 90, text: "保存文件", font_size: 32 },
  ]);
  await box.json(["img-draw", "sign.png", "--width", "400", "--height", "160", "--shapes", shapes]);
  const { stdout, stderr } = await box.cli(["img-ocr", "sign.png"]);
  assert.match(stdout, /Ready to ship[^]*保存文件/, stderr);
});

test("Playwright drives a browser that the host keeps between calls", async (box) => {
  box.configure(BROWSER_SETTINGS);
  box.defer(() => box.cli(["host", "stop"]));
  const page = `<button onclick="document.title = 'clicked'">Go</button>`;
  const url = serve(box, () => new Response(page, { headers: { "content-type": "text/html" } }));
  const call = (command, args) =>
    box.json([command, "--input", JSON.stringify({ session_id: "s", ...args })]);
  await call("browser-session-start", { url, headless: true, human_like: false, slow_mo_ms: 0 });
  await call("browser-click", { selector: "button" });
  assert.equal((await call("browser-eval", { expression: "document.title" })).value, "clicked");
}, needs({ Chromium: CHROMIUM }));

test("the host keeps a background process, and ends it when stopped", async (box) => {
  box.defer(() => box.cli(["host", "stop"]));
  const waiting = [Deno.execPath(), "eval", "console.log('up'); setInterval(() => {}, 1000)"];
  const { pid } = await box.json(["proc-start", "--reason", "test", "--wait-for", "up", "--", ...waiting]);
  assert.ok(isAlive(pid));
  await box.cli(["host", "stop"]);
  await eventually(() => !isAlive(pid), "the process to end");
});

test("the addons capture the screen and move the pointer", async (box) => {
  await startDisplay(box, "640x480");
  box.configure({ desktop_consent: true });
  const mcp = await box.mcp(["--format", "json"]);
  const { session_id } = await mcp.json("computer_use_session_start");
  const { screenshot } = await mcp.json("computer_use_execute", {
    session_id,
    actions: [{ type: "move", x: 123, y: 45 }],
    capture_after: true,
  });
  assert.deepEqual([screenshot.display_width, screenshot.display_height], [640, 480]);
  // Left to itself robotjs prefers display :0, which may be another test's or a real desktop.
  const where = `import robot from "robotjs";
    robot.setXDisplayName(Deno.env.get("DISPLAY"));
    console.log(JSON.stringify(robot.getMousePos()));`;
  const { stdout } = await box.cli(["eval", where], { program: [Deno.execPath()], cwd: import.meta.dirname });
  assert.deepEqual(JSON.parse(stdout), { x: 123, y: 45 });
}, needs({ Xvfb: XVFB }));
