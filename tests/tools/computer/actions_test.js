// Every action type, run the same way on a real X display and in a browser session.
import assert from "node:assert/strict";
import { eventually, test } from "../../support/sandbox.js";
import {
  grantedSession,
  pngSize,
  servePage,
  showPage,
  WITH_BROWSER,
  WITH_DESKTOP,
} from "./desktop_support.js";

const PAGE = `
  <textarea id="field" style="position:absolute;left:20px;top:20px;width:500px;height:100px"></textarea>
  <button id="save" style="position:absolute;left:600px;top:40px;font:20px sans-serif;padding:10px">Publish</button>
  <div id="pad" style="position:absolute;left:20px;top:200px;width:700px;height:300px;user-select:none"></div>
  <a href="/next" style="position:absolute;left:800px;top:300px;width:100px;height:100px"></a>`;

/** More distinct characters than X11 has spare keycodes, so each is borrowed several times. */
const TEXT =
  'Az !_@:<>()"\\\\ É é ß Ж\n你好，世界。这是一个很长的中文句子，用来检验每个字都能按顺序到达而不会丢失 😀𠮷 ';

async function runEveryAction(page, { run, json, error }, t) {
  const step = (name, body) => t.step(name, () => (page.events.length = 0, body()));
  const fieldHolds = (value) => page.saw({ type: "input", id: "field", value });

  await step("clicks with each button, and with a modifier held", async () => {
    const { action_count, screenshot, computer_call_output } = await run(
      { type: "click", x: 100, y: 250 },
      { type: "click", x: 200, y: 250, button: "right" },
      { type: "click", x: 300, y: 250, button: "wheel" },
      { type: "click", x: 400.4, y: 250, keys: ["SHIFT"] },
      { type: "double_click", x: 500, y: 250 },
      { type: "move", x: 600, y: 260 },
    );
    assert.deepEqual([action_count, screenshot, computer_call_output], [6, null, null]);
    await page.saw({ type: "mousemove", x: 600, y: 260 });
    assert.deepEqual(
      page.all({ type: "mousedown" }).map(({ x, y, button, shiftKey }) => [x, y, button, shiftKey]),
      [[100, 250, 0, false], [200, 250, 2, false], [300, 250, 1, false], [400, 250, 0, true]]
        .concat([[500, 250, 0, false], [500, 250, 0, false]]),
    );
    assert.equal(page.all({ type: "dblclick", x: 500 }).length, 1);
  });

  await step("drags along a path", async () => {
    await run({ type: "drag", path: [{ x: 100, y: 300 }, { x: 300, y: 300 }, { x: 300, y: 450 }] });
    await page.saw({ type: "mouseup", x: 300, y: 450 });
    assert.equal(page.all({ type: "mousedown", x: 100, y: 300 }).length, 1);
    assert.ok(page.all({ type: "mousemove", buttons: 1 }).length > 0);
  });

  await step("scrolls down and left", async () => {
    await run({ type: "scroll", x: 100, y: 400, scroll_y: 120 });
    assert.ok((await page.saw({ type: "wheel", x: 100 })).deltaY > 0);
    await run({ type: "scroll", x: 200, y: 400, scrollX: -120 });
    assert.ok((await page.saw({ type: "wheel", x: 200 })).deltaX < 0);
  });

  await step("types any text, and presses keys as a chord", async () => {
    await run({ type: "click", x: 100, y: 60 }, {
      type: "type",
      text: TEXT.replace("\n", "\r\n"),
      interval_ms: 0,
    });
    await fieldHolds(TEXT);
    await run({ type: "keypress", keys: ["Control", "a"] }, { type: "type", text: " " });
    await fieldHolds(" ");
    await run({ type: "keypress", keys: ["shift+b"] }, { type: "keypress", keys: ["ARROWLEFT"] }, {
      type: "keypress",
      keys: ["?"],
    });
    await fieldHolds(" ?B");
  });

  await step("aims at text", async () => {
    const region = { left: 560, top: 0, right: 800, bottom: 150 };
    const { executed_actions: [clicked, , moved] } = await run(
      { type: "click_text", text: "publish", region },
      { type: "double_click_text", text: "Publish", match_mode: "exact", region, offset_x: 10 },
      { type: "move_text", text: "Publish", region, offset_y: 200 },
    );
    assert.deepEqual([clicked.target_text, clicked.match_count, clicked.ocr_region.width], [
      "Publish",
      1,
      240,
    ]);
    await page.saw({ type: "click", id: "save", ...clicked.target_center });
    await page.saw({ type: "dblclick", id: "save" });
    await page.saw({ type: "mousemove", id: "pad", y: moved.target_center.y + 200 });
    const missed = await error("execute", { action: { type: "click_text", text: "Publsh", region } });
    assert.match(missed, /no_match.*Did you mean Publish/);
  });

  await step("answers a computer-use model's call", async () => {
    const { computer_call_output: { call_id, output }, screenshot, executed_actions } = await json(
      "execute",
      {
        computer_call: {
          type: "computer_call",
          status: "completed",
          call_id: "c1",
          action: { type: "wait" },
        },
        wait_ms: 20,
      },
    );
    assert.deepEqual([call_id, output.detail, executed_actions[0].duration_ms], ["c1", "original", 20]);
    assert.equal(output.image_url, `data:image/png;base64,${screenshot.image_base64}`);
    assert.deepEqual(pngSize((await run({ type: "screenshot" })).screenshot.image_base64), [1000, 640]);
  });

  await step("runs nothing of a malformed batch, and says how far a failed one came", async () => {
    const first = { type: "click", x: 50, y: 250 };
    for (
      const [second, message] of [
        [{ type: "click", x: 1 }, /Action 2 \(click\) needs both x and y/],
        [{ type: "drag" }, /needs a path/],
        [{ type: "keypress", keys: ["Entr"] }, /Did you mean enter/],
        [{ type: "type", text: "a\x1b" }, /control character/],
        [{ type: "click", x: 1, y: 1, keys: ["a"] }, /can hold only/],
      ]
    ) assert.match(await error("execute", { actions: [first, second] }), message);
    assert.match(
      await error("execute", { actions: [{ ...first, x: 60 }, { ...first, x: 1000 }] }),
      /action 2 of 2 \(click\): 1000,250 is outside the 1000x640 \w+\. Action 1 was done/,
    );
    await page.saw({ type: "click", x: 60 });
    assert.deepEqual(page.all({ type: "click" }).map(({ x }) => x), [60]);
  });

  await step("goes back and forward", async () => {
    for (const [button, path] of [["left", "/next"], ["back", "/"], ["forward", "/next"]]) {
      page.events.length = 0;
      await run({ type: "click", x: 850, y: 350, button });
      await eventually(() => page.all({ type: "shown", path }).length > 0, path);
    }
  });
}

test("every action works on the desktop", async (box, t) => {
  const page = await showPage(box, PAGE);
  await runEveryAction(page, await grantedSession(box), t);
}, WITH_DESKTOP);

test("every action works in a browser session", async (box, t) => {
  const page = servePage(box, PAGE);
  const options = {
    environment: "browser",
    headless: true,
    url: page.url,
    viewport_width: 1000,
    viewport_height: 640,
  };
  await runEveryAction(page, await grantedSession(box, options), t);
}, WITH_BROWSER);
