import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { NEEDS_WINDOWS, PATIENTLY, startDesktop } from "../../support/dialogs.js";
import { CHROMIUM, OFFLINE_BROWSER_FLAGS, posixOnly } from "../../support/machine.js";
import { eventually, isAlive, test } from "../../support/sandbox.js";
import { choosing, withElicitation } from "./eliciting.js";

const FLAGS = ["--format", "json", "--tools", "ui"];

function summary({ input, button_id, button_label, submitted, closed, auto_submitted }) {
  return [input, button_id, button_label, submitted, closed, auto_submitted];
}

/** A browser_path that notes the browser's process id. */
function watchedBrowser(box) {
  const path = join(box.root, "browser");
  fs.writeFileSync(path, `#!/bin/sh\necho $$ > "$HOME/pid"\nexec ${CHROMIUM} "$@"\n`, { mode: 0o755 });
  return { path, pid: () => Number(fs.readFileSync(join(box.home, "pid"), "utf8")) };
}

/** The TCP addresses on which a process listens, from Linux's tables. */
function listeningSockets(pid) {
  const held = fs.readdirSync(`/proc/${pid}/fd`).map((name) =>
    fs.statSync(`/proc/${pid}/fd/${name}`, { throwIfNoEntry: false })
  ).filter((info) => info?.isSocket()).map(({ ino }) => String(ino));
  assert.ok(held.length > 0, "the browser has at least its socket to the display");
  return ["tcp", "tcp6"].map((name) => `/proc/${pid}/net/${name}`).filter((table) => fs.existsSync(table))
    .flatMap((table) => fs.readFileSync(table, "utf8").split("\n"))
    .map((row) => row.trim().split(/\s+/))
    .filter((cells) => cells[3] === "0A" && held.includes(cells[9])).map((cells) => cells[1]);
}

function profilesLeft(box) {
  return fs.readdirSync(box.env.TMPDIR).filter((name) => name.startsWith("codextools-window-"));
}

test("a window is answered with keys and clicks, or closed", async (box) => {
  const person = await startDesktop(box);
  const mcp = await box.mcp(FLAGS);
  const ask = async (args, act) =>
    summary((await Promise.all([mcp.json("ui_dialog_input", args, PATIENTLY), act()]))[0]);

  const typed = await ask({ default: "replaced" }, async () => {
    const before = await person.dialog();
    await person.turn();
    await person.type("Hi there!");
    await person.press("enter", "shift");
    await eventually(
      async () => (await person.dialog()).accept.y > before.accept.y + 10,
      "room for a second line",
    );
    await person.type("2");
    await person.press("enter");
  });
  assert.deepEqual(typed, ["Hi there!\n2", "button1", "OK", true, false, false]);

  // Were any of it taken for markup or script, the window would answer itself or lose its buttons.
  const markup =
    '</textarea></script><style>*{display:none}</style><img src=x onerror="accept.click()">${1}`\\\r\n中';
  const texts = {
    title: markup,
    prompt: markup,
    default: markup,
    button1_label: "<b>",
    accent_color: "#00aa55",
  };
  const clicked = await ask(texts, async () => {
    assert.ok(await person.acceptHasColour([0, 0xaa, 0x55]));
    await person.click("accept");
  });
  assert.deepEqual(clicked, [markup, "button1", "<b>", true, false, false]);

  assert.deepEqual(await ask({ compact: true }, () => person.click("decline")), [
    "",
    "button2",
    "Cancel",
    true,
    false,
    false,
  ]);
  assert.deepEqual(await ask({}, () => person.turn().then(() => person.press("w", "control"))), [
    "",
    "closed",
    "",
    false,
    true,
    false,
  ]);
  assert.deepEqual(profilesLeft(box), []);
}, NEEDS_WINDOWS);

test(
  "labels follow a Chinese locale, and the Enter or Escape that ends a composition does not answer",
  async (box) => {
    const person = await startDesktop(box);
    const { done } = box.start(["ui-dialog-input", "--json"], { env: { LANG: "zh_CN.UTF-8" } });
    await person.turn();
    // Ctrl+Shift+U starts the input method that every Linux desktop has: it composes a character from its number.
    for (const [digits, ending] of [["4e2d", "enter"], ["41", "escape"], ["6587", "enter"]]) {
      await person.press("u", "control", "shift");
      await person.type(digits);
      await person.press(ending);
    }
    await person.press("escape");
    assert.deepEqual(summary(JSON.parse((await done).stdout)), [
      "中文",
      "button2",
      "取消",
      true,
      false,
      false,
    ]);
  },
  NEEDS_WINDOWS,
);

test(
  "while a window waits it has no port, other calls go on, progress comes, and a cancel closes it",
  async (box) => {
    const browser = watchedBrowser(box);
    const browser_arg = [...OFFLINE_BROWSER_FLAGS, "--remote-debugging-port=0", "--headless=new"];
    const person = await startDesktop(box, { browser_path: browser.path, browser_arg });
    const mcp = await box.mcp(FLAGS);
    const cancel = new AbortController();
    const reports = [];
    const options = {
      ...PATIENTLY,
      signal: cancel.signal,
      onprogress: ({ message }) => reports.push(message),
    };
    const call = mcp.call("ui_dialog_input", { title: "Name" }, options);
    await person.dialog();
    assert.deepEqual(listeningSockets(browser.pid()), []);
    const preferences = join(box.env.TMPDIR, profilesLeft(box)[0], "Default", "Preferences");
    assert.equal(JSON.parse(fs.readFileSync(preferences, "utf8")).translate.enabled, false);
    assert.equal((await mcp.json("ui_progress", { task_id: "t" })).percent, 0);
    await eventually(() => reports.length >= 2, "progress");
    assert.equal(reports[1], "Waiting for a person: Name");
    cancel.abort();
    await assert.rejects(call);
    await person.dialogGone();
    await eventually(
      () => !isAlive(browser.pid()) && profilesLeft(box).length === 0,
      "the browser and its profile to go",
    );
  },
  NEEDS_WINDOWS,
);

test("a window does not outlive the program, however that ends", async (box) => {
  const browser = watchedBrowser(box);
  const person = await startDesktop(box, { browser_path: browser.path });
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    const { child } = box.start(["ui-dialog-input"]);
    await person.dialog();
    child.kill(signal);
    await eventually(() => !isAlive(browser.pid()), `the browser to end after ${signal}`);
    await person.dialogGone();
  }
}, NEEDS_WINDOWS);

test("the timer answers in a window, and says that no person did", async (box) => {
  await startDesktop(box);
  const result = await box.json([
    "ui-dialog-input",
    "--default",
    "x",
    "--auto-submit-after-ms",
    "200",
    "--auto-button",
    "button2",
  ]);
  assert.deepEqual([...summary(result), result.warnings], [
    "x",
    "button2",
    "Cancel",
    true,
    false,
    true,
    undefined,
  ]);
}, NEEDS_WINDOWS);

test("without a window the client asks", async (box) => {
  const { mcp, person } = await withElicitation(box, []);
  person.answer = (params) => choosing(params, "accept", { input: "好" });
  const reply = await mcp.text("ui_dialog_input", { prompt: "Name?", default: "d" });
  assert.equal(reply, 'The user chose "OK" (button1) with:\n好');
  assert.match(person.asked[0].message, /Name\?/);
  assert.equal(person.asked[0].requestedSchema.properties.input.default, "d");
  person.answer = () => ({ action: "cancel" });
  assert.match(await mcp.text("ui_dialog_input"), /^The client closed the dialog without answering/);
  person.answer = () => new Promise(() => {});
  assert.match(
    await mcp.text("ui_dialog_input", { auto_submit_after_ms: 20 }),
    /^The timer chose "OK".*\nNo person answered/,
  );
});

test("a browser that fails hands over to the client, unless the ask setting forbids it", async (box) => {
  box.write({
    browser: "#!/bin/sh\necho '[1:2:ERROR] Missing X server or $DISPLAY' >&2\necho bye >&2\nexit 1\n",
    plain: "",
  });
  fs.chmodSync(box.path("browser"), 0o755);
  const connect = (...flags) =>
    withElicitation(box, flags, { env: { DISPLAY: "unused", SSH_CONNECTION: "" } });
  const call = async (...flags) =>
    (await (await connect(...flags)).mcp.call("ui_dialog_input")).content[0].text;
  assert.match(await call("--browser-path", "browser"), /^The user chose "OK"/);
  assert.match(
    await call("--browser-path", "browser", "--ask", "window"),
    /exited with 1 \(Missing X server/,
  );
  assert.match(
    await call("--browser-path", "plain", "--ask", "window"),
    /nobody to ask\. No window can open: .*(EACCES|denied)/,
  );
  assert.match(
    await call("--browser-path", "missing", "--ask", "window"),
    /nobody to ask\. There is no browser at/,
  );
  assert.match(await call("--ask", "terminal"), /--ask terminal does not work over MCP/);
  assert.deepEqual(profilesLeft(box), []);
}, posixOnly("an sh script as the browser"));

test("with nobody to ask it says so, and only the timer can answer", async (box) => {
  const mcp = await box.mcp(["--tools", "ui"]);
  for (const [tool, args] of [["ui_dialog_input", {}], ["ui_plan_confirm", { plan_content: "p" }]]) {
    assert.match(
      await mcp.error(tool, args),
      /^Error \(unavailable\): There is nobody to ask\..*(DISPLAY|SSH).*no elicitation/,
    );
  }
  assert.match(
    await mcp.error("ui_plan_confirm", { plan_content: "p", auto_submit_after_ms: 1 }),
    /Unknown argument/,
  );
  const timed = await mcp.text("ui_dialog_input", { auto_submit_after_ms: 600_000, auto_button: "closed" });
  assert.match(
    timed,
    /^The timer closed the dialog.*\nNo person answered.*\nWarning: There is nobody to ask/,
  );
  const { code, stderr } = await box.cli(["ui-dialog-input"]);
  assert.equal(code, 1);
  assert.match(stderr, /no terminal to ask on/);
});
