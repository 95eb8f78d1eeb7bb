import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readableLines } from "../../../tools/ui/_lib/review/lines.ts";
import { PATIENTLY } from "../../support/dialogs.js";
import { test } from "../../support/sandbox.js";
import { NEEDS_TERMINAL, onTerminal } from "./terminal.js";
import { NEEDS_DESKTOP, startInspectedDesktop } from "./window_support.js";

const MARKUP = "<img src=x onerror=alert(1)>";

/** Two hunks, at lines 3 and 28, in a file saved by Notepad. */
const ORIGINAL = `\ufeff${Array.from({ length: 30 }, (_, at) => `line ${at + 1}\r\n`).join("")}`;
const withLines = (...numbers) =>
  numbers.reduce((text, at) => text.replace(`line ${at}\r`, `line ${at} 改\r`), ORIGINAL);

const prompt = (box, text) =>
  box.cli(["hook", "claude"], {
    stdin: JSON.stringify({
      hook_event_name: "UserPromptSubmit",
      session_id: "s",
      cwd: box.dir,
      prompt: text,
    }),
  });

test(
  "the person rejects a hunk, a file and a turn, and comments; the agent is told, and one undo reverts it",
  async (box) => {
    const { window } = await startInspectedDesktop(box);
    box.write({
      "a.txt": ORIGINAL,
      "logo.png": Buffer.from([0x89, 0, 1]),
      ".gitignore": ".env\n",
      ".git/HEAD": "ref: refs/heads/main\n",
    });
    const mcp = await box.mcp([], { name: "claude-code" });
    await prompt(box, "First");
    await mcp.text("fs_write_text", { path: "first.txt", content: "1\n" });
    await prompt(box, `Second ${MARKUP}`);
    await mcp.text("fs_write_text", { path: "a.txt", content: withLines(3, 28), overwrite: true });
    const script =
      `printf '\\0\\1\\2\\3' > logo.png; echo 'KEY=hunter2' > .env; echo '${MARKUP}\u202e' > '<b>.txt'`;
    box.write({ "assets.sh": script });
    await mcp.text("proc_run", { command: ["sh", "assets.sh"], reason: "Make the assets" });
    const edited = withLines(3, 15, 28);
    box.write({ "a.txt": edited });

    const reply = mcp.text("ui_review", { message: MARKUP }, PATIENTLY);
    const page = await window();
    assert.equal(await page.title(), "Review changes — Claude Code · work");
    await page.click("h1");
    const file = (name) => page.locator(".file", { has: page.locator("h4", { hasText: name }) });
    assert.equal(await file("a.txt").locator(".added mark").first().textContent(), " 改");
    await file("<b>.txt").scrollIntoViewIfNeeded();
    assert.equal(await file("<b>.txt").locator("code").textContent(), `${MARKUP}\\u202e`);
    await file("logo.png").scrollIntoViewIfNeeded();
    assert.match(await file("logo.png").locator(".note").textContent(), /^Binary file.*3 .*→ 4 /);
    assert.equal(await page.locator("h2").textContent(), `Second ${MARKUP}`);
    assert.equal(await page.locator("img").count(), 0);

    // By keyboard: reject the file, keep its first hunk after all, and comment there.
    for (const key of "fxc") await page.keyboard.press(key);
    await page.locator(".comment textarea:focus").fill("Why\nthis?");
    await page.keyboard.press("Escape");
    await file("logo.png").locator(".reject-file").click();
    await file(".env").locator(".gutter").click();
    await page.locator(".comment textarea:focus").fill("Not here");
    for (const key of ["Escape", "]", "t", "["]) await page.keyboard.press(key);
    await page.getByText("To take back: 1 step, 1 file, 1 hunk").waitFor();
    assert.equal(await file("a.txt").locator("textarea").inputValue(), "Why\nthis?");
    assert.deepEqual([box.read("a.txt"), box.exists("first.txt")], [edited, true]);
    await page.getByRole("button", { name: "Apply" }).click();

    const text = await reply;
    assert.deepEqual([
      box.read("a.txt"),
      box.read("logo.png", "hex"),
      box.exists("first.txt"),
      box.exists("<b>.txt"),
    ], [
      withLines(3, 15),
      "890001",
      false,
      true,
    ]);
    assert.match(text, /^The user rejected these, and they have been taken back \(change_id \w+\):\n/);
    assert.match(
      text,
      /\n {2}a\.txt, lines 25-30 \(hunk 2 of \w+\)\n {2}logo\.png \(in \w+\)\n {2}all of \w+ \(first\.txt\)\n/,
    );
    assert.match(
      text,
      /\n {2}a\.txt:3 \(\w+\): Why\n {4}this\?\n {4}> line 3 改\n {2}\.env:1 \(\w+\): Not here$/,
    );
    await mcp.text("fs_undo", { change_id: /change_id (\w+)/.exec(text)[1] });
    assert.deepEqual([box.read("a.txt"), box.read("logo.png", "hex"), box.read("first.txt")], [
      edited,
      "00010203",
      "1\n",
    ]);
  },
  NEEDS_DESKTOP,
);

test(
  "without a display it asks hunk by hunk, and a later review passes over what was rejected",
  async (box) => {
    box.write({ "a.txt": ORIGINAL });
    await box.json(["fs-write", "a.txt", withLines(3, 28)]);
    await box.json(["fs-write", "b\x1b[2J.txt", "new\n"]);
    const answering = async (...lines) => {
      const terminal = onTerminal(box, ["review"]);
      for (const line of lines) await terminal.answer(line);
      return await terminal.done;
    };
    assert.equal((await answering("n\r", "\x04")).code, 1);
    assert.equal(box.read("a.txt"), withLines(3, 28));

    const { code, stdout, screen } = await answering(
      "y\r",
      "k\r",
      "n\r",
      "c\r",
      "27: Why?\r",
      "y\r",
      "y\r",
      "y\r",
    );
    assert.deepEqual([code, box.read("a.txt")], [0, withLines(28)]);
    assert.match(
      stdout,
      /^You rejected these.*\n {2}a\.txt, lines 1-6 \(hunk 1 .*\n.*\n {2}a\.txt:27 \(\w+\): Why\?\n/,
    );
    assert.match(screen, /b\\u001b\[2J\.txt/);

    const later = await answering("q\r");
    assert.equal(later.stdout, "You rejected nothing.\n");
    assert.match(later.screen, /\(2\/2\)/);
  },
  NEEDS_TERMINAL,
);

test(
  "going back takes back a file's rejection, and a bare undo takes back the review",
  async (box) => {
    box.write({ a: ORIGINAL });
    for (const name of "abc") await box.json(["fs-write", name, withLines(3, 28)]);
    const left = () => [..."abc"].filter((name) => box.exists(name)).join("");
    const review = async (keys) => {
      const terminal = onTerminal(box, ["review"]);
      for (const key of keys) await terminal.answer(`${key}\r`);
      await terminal.done;
      return left();
    };
    const undo = async (...args) => (await box.json(["undo", ...args]), left());
    assert.deepEqual([await review("fkyyyny"), box.read("a")], ["ab", withLines(3, 28)]);
    assert.equal(await undo(), "abc");
    assert.equal(await review("yyyny"), "ab");
    // Once the person has gone back past the review, they mean to go further.
    assert.equal(await undo("--paths", "b"), "a");
    assert.deepEqual([await undo(), box.read("a")], ["a", ORIGINAL]);
  },
  NEEDS_TERMINAL,
);

test("with nothing to review, or no window over MCP, it says so at once", async (box) => {
  const mcp = await box.mcp([], { capabilities: { elicitation: {} } });
  assert.match(await mcp.error("ui_review"), /not_found.*no recorded changes/);
  await mcp.text("fs_write_text", { path: "a", content: "a" });
  assert.match(await mcp.error("ui_review"), /unavailable.*needs a window.*codextools review/s);
});

Deno.test("a line that differs only in its ending shows that ending", () => {
  const lines = ["-a b\r", "-c", "\\ No newline at end of file", "+a b", "+c"];
  assert.deepEqual(readableLines({ oldStart: 1, newStart: 1, lines }).map(({ pieces }) => pieces), [
    ["a b", "␍"],
    ["c", "∅"],
    ["a b"],
    ["c"],
  ]);
});
