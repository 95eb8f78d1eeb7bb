import assert from "node:assert/strict";
import { PATIENTLY } from "../../support/dialogs.js";
import { test } from "../../support/sandbox.js";
import { NEEDS_DESKTOP, startInspectedDesktop } from "./window_support.js";

/** What a shell, an editor or a chat gets, and what would answer or close a window that listened. */
const STRAY_KEYS = [
  "l",
  "s",
  "Return",
  "Escape",
  "ctrl+Return",
  "Tab",
  "space",
  "4",
  "5",
  "Return",
];

/** Prints where the browser's window is, and its size. */
const DESCRIBE_WINDOW = "search --onlyvisible --class chromium getwindowgeometry --shell %1".split(" ");

test(
  "keys meant for another window answer nothing, until the person types the window's number",
  async (box) => {
    const { xdotool, window } = await startInspectedDesktop(box);
    const mcp = await box.mcp(["--format", "json"], { name: "codex-mcp-client" });
    // With no window manager, the keyboard belongs to the window under the pointer.
    await xdotool("mousemove", 640, 340);

    async function interrupt(tool, args, ...meantKeys) {
      let isAnswered = false;
      const reply = mcp.json(tool, args, PATIENTLY).finally(() => isAnswered = true);
      // A failed assertion cancels the call, and must not be hidden by that.
      reply.catch(() => {});
      let page;
      const opening = window().then((opened) => page = opened);
      // The window gets its width from the page, once that is built. Its title follows some time later.
      const widthsOnScreen = new Set();
      async function look() {
        const { stdout } = await xdotool(...DESCRIBE_WINDOW);
        const [top, width] = [/^Y=(\d+)/m, /^WIDTH=(\d+)/m].map((line) => Number(line.exec(stdout)?.[1]));
        if (top < 800) widthsOnScreen.add(width);
      }
      while (!page && !isAnswered) {
        await xdotool("key", ...STRAY_KEYS);
        await look();
      }
      assert.equal(isAnswered, false, "answered while it opened");
      await opening;
      // A pause does not make the next key a meant one.
      await xdotool("sleep", 0.8, "key", ...STRAY_KEYS, "ctrl+w");
      const notice = await page.locator(".hint.urgent").textContent();
      assert.equal(isAnswered, false, "answered after a pause");
      const title = await page.title();
      await look();
      const width = await page.evaluate("outerWidth");
      assert.deepEqual([...widthsOnScreen], [width], "it came into view only with its page");
      await xdotool("sleep", 0.8, "key", ...notice.match(/\d/g));
      await page.locator(".hint", { hasText: "Esc" }).waitFor();
      await xdotool("key", ...meantKeys);
      return { ...await reply, title };
    }

    const typed = await interrupt(
      "ui_dialog_input",
      { title: "Why?", button1_label: "Delete" },
      "o",
      "k",
      "Return",
    );
    assert.deepEqual([typed.input, typed.button_label], ["ok", "Delete"]);
    assert.match(typed.title, /^Why\? — Codex · work$/);
    const consent = await interrupt("computer_use_request_consent", { task: "Pay" }, "Escape");
    assert.equal(consent.granted, false);
  },
  NEEDS_DESKTOP,
);
