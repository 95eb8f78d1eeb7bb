import assert from "node:assert/strict";
import { test } from "../../support/sandbox.js";
import { NEEDS_TERMINAL, onTerminal } from "./terminal.js";

test("a typed answer starts from the default, can be edited, and is all that stdout gets", async (box) => {
  const terminal = onTerminal(box, ["ui-dialog-input", "Name\x1b[2J?", "--default", "v1x"], {
    LANG: "zh_CN.UTF-8",
  });
  await terminal.typeAfter("v1x", "\x7f 正式版\r");
  const { code, screen, stdout } = await terminal.done;
  assert.deepEqual([code, stdout], [0, "v1 正式版\n"]);
  assert.match(screen, /需要您的输入[^]*Name\\u001b\[2J\?[^]*\[Enter\] 确定 +\[Esc\] 取消 +\[Ctrl\+D\] 关闭/);
}, NEEDS_TERMINAL);

test("Escape declines, Ctrl+D closes and Ctrl+C cancels", async (box) => {
  for (
    const [keys, exitCode, said] of [["\x1b", 1, /was "Cancel"/], ["\x04", 1, /was closed/], [
      "\x03",
      130,
      /cancelled/,
    ]]
  ) {
    const terminal = onTerminal(box, ["ui-dialog-input"]);
    await terminal.typeAfter("> ", keys);
    const { code, screen, stdout } = await terminal.done;
    assert.deepEqual([code, stdout], [exitCode, ""]);
    assert.match(screen, said);
  }
}, NEEDS_TERMINAL);

test("a default of several lines comes back whole, and the timer ends the wait", async (box) => {
  const terminal = onTerminal(box, ["ui-dialog-input", "--default", "a\nb"]);
  await terminal.typeAfter("a b", "\r");
  assert.equal((await terminal.done).stdout, "a\nb\n");
  const timed = await onTerminal(box, ["ui-dialog-input", "--default", "d", "--auto-submit-after-ms", "50"])
    .done;
  assert.deepEqual([timed.code, timed.stdout], [0, "d\n"]);
  assert.match(timed.screen, /No person answered/);
}, NEEDS_TERMINAL);

test("what was typed before the question appeared does not answer it", async (box) => {
  const terminal = onTerminal(box, ["ui-plan-confirm", "Step one"]);
  await terminal.typeAfter("", "y\r");
  await terminal.typeAfter("> ", "\x04");
  assert.match((await terminal.done).stdout, /^Not confirmed: the question was closed/);
}, NEEDS_TERMINAL);

test("a bare Enter approves nothing", async (box) => {
  const terminal = onTerminal(box, ["ui-plan-confirm", "Step one"]);
  await terminal.typeAfter("> ", "\r");
  await terminal.typeAfter("Please type y or n.", "是\r");
  const { code, screen, stdout } = await terminal.done;
  assert.deepEqual([code, stdout], [0, "The plan is confirmed.\n"]);
  assert.match(screen, /Step one[^]*\[y\] Continue +\[n\] Modify plan/);
}, NEEDS_TERMINAL);
