import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { personAt } from "../../support/dialogs.js";
import { BROWSER_SETTINGS, startDisplay } from "../../support/machine.js";
import { eventually, isAlive, test } from "../../support/sandbox.js";
import {
  deafPort,
  PATIENT,
  servePage,
  startOwnBrowser,
  WITH_BROWSER,
  WITH_DESKTOP,
} from "./desktop_support.js";

const FORM = `<div style="padding:40px">
  <h1>Guest book</h1>
  <button id="write" style="font:16px sans-serif;padding:10px 18px;border:0;color:white;background:#15803d"
    onclick="entry.hidden = false; entry.focus()">Write a note</button>
  <p><input id="entry" hidden style="font-size:24px;width:500px"></p>
  <iframe name="inner" srcdoc="<p>Framed words"></iframe></div>`;

test("a browser with no debugging port is handed off through the desktop", async (box) => {
  await startDisplay(box);
  box.configure(BROWSER_SETTINGS);
  const page = servePage(box, FORM);
  await startOwnBrowser(box, page, ["--window-position=0,0", "--window-size=1280,800"]);
  const person = personAt(box);
  const mcp = await box.mcp(["--format", "json"]);

  const handoff = await mcp.json("browser_handoff_start", { cdp_url: deafPort(box) });
  assert.deepEqual([handoff.mode, handoff.desktop_started, handoff.browser_session_id], [
    "desktop",
    true,
    null,
  ]);
  assert.match(handoff.cdp_error, /No browser could be reached/);
  const session_id = handoff.computer_use_session_id;

  const reading = mcp.json("browser_read_active", { session_id, task: "Sign the guest book" }, PATIENT);
  await person.click("accept");
  const { source, consent, recognized_text, desktop_started } = await reading;
  assert.deepEqual([source, consent.action, desktop_started], ["desktop_ocr", "continue", false]);
  assert.match(recognized_text, /Guest book/);
  assert.doesNotMatch(recognized_text, /agent/);

  const { target } = await mcp.json("computer_use_find_text", { session_id, text: "Write a note" }, PATIENT);
  const actions = [{ type: "click", ...target.center }, { type: "type", text: "你好，世界！Hello" }];
  assert.equal((await mcp.json("computer_use_execute", { session_id, actions })).consent.action, "cached");
  await page.saw({ type: "click", id: "write" });
  await page.saw({ type: "input", id: "entry", value: "你好，世界！Hello" });
}, WITH_DESKTOP);

test("a browser with a debugging port is read from its page, until that is lost", async (box) => {
  await startDisplay(box);
  box.configure({ desktop_consent: true });
  const page = servePage(box, FORM);
  const flags = ["--remote-debugging-port=0", "--window-size=700,500", "--force-device-scale-factor=1.5"];
  const { profile, pid } = await startOwnBrowser(box, page, flags);
  const port = fs.readFileSync(join(profile, "DevToolsActivePort"), "utf8").split("\n")[0];
  const cdp_url = `http://127.0.0.1:${port}`;
  const mcp = await box.mcp(["--format", "json"]);
  const session_id = "mine";

  assert.match(
    await mcp.error("browser_handoff_start", { cdp_url, url_contains: "elsewhere" }),
    /No tab matches/,
  );
  const handoff = await mcp.json("browser_handoff_start", { cdp_url, session_id, fast: true });
  assert.deepEqual([handoff.mode, handoff.browser_session.title], ["cdp", "Probe"]);

  const read = await mcp.json("browser_read_active", {});
  assert.deepEqual([read.session_id, read.read_mode], [session_id, "dom_snapshot"]);
  assert.match(read.text, /Guest book/);
  assert.equal((await mcp.json("browser_read_active", { frame_name: "inner" })).text, "Framed words");
  assert.match(await mcp.error("browser_read_active", { frame_name: "other" }), /No frame matches/);
  assert.match(await mcp.error("browser_read_active", { session_id: "mien" }), /not_found.*mine \(browser\)/);

  await mcp.json("computer_use_execute", {
    session_id,
    action: { type: "click_text", text: "Write a note" },
  }, PATIENT);
  await page.saw({ type: "click", id: "write" });

  await mcp.json("computer_use_session_stop", { session_id });
  assert.ok(isAlive(pid));
  await mcp.json("browser_handoff_start", { cdp_url, session_id, mode: "cdp" });
  Deno.kill(pid, "SIGKILL");
  await eventually(async () =>
    (await mcp.call("browser_read_active", { session_id, source: "browser" })).isError
  );
  const fallback = await mcp.json("browser_read_active", { session_id }, PATIENT);
  assert.deepEqual([fallback.session_id, fallback.source, fallback.desktop_started], [
    session_id,
    "desktop_ocr",
    true,
  ]);
  assert.match(fallback.browser_error, /crashed or was closed/);
}, WITH_DESKTOP);

test("cdp never falls back, auto names both failures, and visible launches", async (box) => {
  box.configure(BROWSER_SETTINGS);
  const [cdp_url, page] = [deafPort(box), servePage(box, FORM)];
  const mcp = await box.mcp();
  assert.doesNotMatch(await mcp.error("browser_handoff_start", { cdp_url, mode: "cdp" }), /desktop/);
  assert.match(
    await mcp.error("browser_handoff_start", { cdp_url }),
    /No browser could be reached.*no display/s,
  );
  assert.match(await mcp.error("browser_read_active", { source: "browser" }), /No browser session is open/);

  const visible = { cdp_url, mode: "visible", url: page.url, session_id: "new" };
  assert.match(await mcp.text("browser_handoff_start", visible), /^Session new .*"Probe"/);
  assert.match(await mcp.error("browser_handoff_start", visible), /"new" exists already/);
  assert.match(await mcp.text("browser_read_active"), /button "Write a note"/);
}, WITH_BROWSER);
