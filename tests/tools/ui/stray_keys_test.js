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

/** Prints where the browser's window is, and then its title. */
const DESCRIBE_WINDOW = "search --onlyvisible --class chromium getwindowgeometry --shell %1 getwindowname %1"
  .split(" ");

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
      const titlesOnScreen = new Set();
      while (!page && !isAnswered) {
        await xdotool("key", ...STRAY_KEYS);
        const { stdout } = await xdotool(...DESCRIBE_WINDOW);
        if (Number(/^Y=(\d+)/m.exec(stdout)?.[1]) < 800) titlesOnScreen.add(stdout.trim().split("\n").at(-1));
      }
      assert.equal(isAnswered, false, "answered while it opened");
      await opening;
      // A pause does not make the next key a meant one.
      await xdotool("sleep", 0.8, "key", ...STRAY_KEYS, "ctrl+w");
      const notice = await page.locator(".hint.urgent").textContent();
      assert.equal(isAnswered, false, "answered after a pause");
      const title = await page.title();
      assert.deepEqual([...titlesOnScreen], [title], "it came into view only with its page");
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
