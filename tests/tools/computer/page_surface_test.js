import assert from "node:assert/strict";
import { test } from "../../support/sandbox.js";
import { grantedSession, pngSize, servePage, WITH_BROWSER } from "./desktop_support.js";

const button = (id, top, more = "") =>
  `<button id="${id}" style="position:absolute;left:100px;top:${top}px;font:22px sans-serif" ${more}>${id}</button>`;

const inBrowser = (page) => ({
  environment: "browser",
  headless: true,
  url: page.url,
  viewport_width: 500,
  viewport_height: 400,
});

test("click_text reaches its text on a scrolled page, above and below the viewport too", async (box) => {
  const buttons = button("Alpha", 50) + button("Middle", 700) + button("Omega", 1400);
  const page = servePage(box, `<div style="height:1500px"></div>${buttons}<script>scrollTo(0, 600)</script>`);
  const { run, json } = await grantedSession(box, inBrowser(page));

  const found = await json("find_text", { text: "Middle" });
  assert.deepEqual(found.viewport_origin, { x: 0, y: 600 });
  assert.ok(found.target.center.y > 700 && found.target.center.y < 735);
  assert.deepEqual(pngSize((await json("screenshot")).image_base64), [500, 1500]);
  assert.deepEqual(pngSize((await json("screenshot", { full_page: false })).image_base64), [500, 400]);

  await run(
    { type: "click_text", text: "Middle", full_page: false },
    ...["Middle", "Omega", "Alpha"].map((text) => ({ type: "click_text", text })),
  );
  await page.saw({ type: "click", id: "Alpha" });
  assert.deepEqual(page.all({ type: "click" }).map(({ id }) => id), ["Middle", "Middle", "Omega", "Alpha"]);
}, WITH_BROWSER);

test("click_text takes the exact text over a longer one, and refuses to guess among equals", async (box) => {
  const labels = ["Delete all projects", "Delete", "Save draft", "Save copy"];
  const page = servePage(box, labels.map((label, row) => button(label, 20 + 80 * row)).join(""));
  const { run, error } = await grantedSession(box, inBrowser(page));
  assert.match(
    await error("execute", { action: { type: "click_text", text: "Save" } }),
    /matches 2 places.*occurrence 1.*Save draft.*occurrence 2.*Save copy/,
  );
  await run({ type: "click_text", text: "Delete" }, { type: "click_text", text: "Save", occurrence: 2 });
  await page.saw({ type: "click", id: "Save copy" });
  assert.deepEqual(page.all({ type: "click" }).map(({ id }) => id), ["Delete", "Save copy"]);
}, WITH_BROWSER);

test("a dialog is reported and hangs nothing, and the browser tools share the session", async (box) => {
  const page = servePage(box, button("Delete", 50, `onclick="confirm('Really?')"`));
  const { mcp, text, error } = await grantedSession(box, inBrowser(page), []);
  const action = { type: "click", x: 120, y: 60, keys: ["shift"] };
  assert.match(
    await text("execute", { action }),
    /^click Shift at 120,60\n.*Dialog open: confirm "Really\?"/s,
  );
  assert.match(await error("screenshot"), /A dialog blocks the page/);
  await mcp.text("browser_dialog", { session_id: "s", action: "accept" });
  await text("execute", { action: { type: "click", x: 5, y: 5 } });
  assert.equal((await page.saw({ type: "click", x: 5 })).shiftKey, false);
  await mcp.text("browser_session_stop", { session_id: "s" });
  assert.match(await error("screenshot"), /no open session "s"/);
}, WITH_BROWSER);

test("a long reading is cut between rows, and the note's region continues it", async (box) => {
  const words = ["apple", "bridge", "candle", "dragon", "engine", "forest", "garden", "harbour"];
  const page = servePage(box, words.map((word) => `<p style="margin:18px;font-size:20px">${word}`).join(""));
  const { json, error } = await grantedSession(box, inBrowser(page), [
    "--format",
    "json",
    "--max-output",
    "2600",
  ]);
  const parts = [await json("ocr")];
  while (parts.at(-1).next_region) parts.push(await json("ocr", { region: parts.at(-1).next_region }));
  assert.ok(parts.length > 1);
  assert.deepEqual(parts.flatMap(({ entries }) => entries.map(({ text }) => text)), words);
  assert.match(
    await error("ocr", { region: { x: 600, y: 0, width: 10, height: 10 } }),
    /covers nothing of the 500x400/,
  );
}, WITH_BROWSER);
