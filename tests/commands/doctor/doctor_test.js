import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { FAULTY_PROGRAM } from "../../support/faults.js";
import {
  BROWSER_SETTINGS,
  CHROMIUM,
  linuxOnly,
  needs,
  posixOnly,
  startDisplay,
  XVFB,
} from "../../support/machine.js";
import { test } from "../../support/sandbox.js";

async function doctor(box, flags = [], env = {}) {
  const { code, stdout, stderr } = await box.cli(["doctor", "--json", ...flags], { env });
  assert.notEqual(stdout, "", stderr);
  const { ok, checks } = JSON.parse(stdout);
  assert.equal(code, ok ? 0 : 1);
  for (const { name, status, cure } of checks) assert.equal(cure === undefined, status === "ok", name);
  return { ok, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

function script(box, name, body) {
  fs.writeFileSync(join(box.home, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return join(box.home, name);
}

test("on a machine that has everything, every check is ok", async (box) => {
  const display = await startDisplay(box, "800x600");
  box.configure(BROWSER_SETTINGS);
  await box.json(["install", "cursor"]);
  script(box, "aplay", "exit 0");
  const gopls = script(box, "gopls", "exit 0");
  const { ok, ...checks } = await doctor(box, ["--deny", "*"], { PATH: `${box.home}:${box.env.PATH}` });
  assert.ok(ok);
  assert.deepEqual(Object.values(checks).filter(({ status }) => status !== "ok"), []);
  assert.equal(checks.workspace.detail, box.dir);
  assert.match(checks.browser.detail, /\(.*Chrom.* \d+\./);
  assert.ok(checks.display.detail.endsWith(display));
  assert.ok(checks.languages.detail.split("\n").includes(`go: ${gopls}`));
  assert.match(checks.desktop.detail, /800x600/);
  assert.match(checks.clients.detail, /^Cursor: /);
}, needs({ Xvfb: XVFB, Chromium: CHROMIUM }));

test("what a bare server lacks is a warning with its cure, not a failure", async (box) => {
  const flags = ["doctor", "--browser-path", "/no/such/browser"];
  const { code, stdout } = await box.cli(flags, { env: { PATH: box.home } });
  assert.equal(code, 0, stdout);
  assert.match(stdout, /^warning +browser +There is no browser.*\n +Cure: .*install-browser/m);
  assert.match(stdout, /^warning +display +.*DISPLAY/m);
  assert.match(stdout, /^warning +sound +.*\n +Cure: .*aplay/m);
  assert.match(stdout, /^warning +clients +.*\n +Cure: .*codextools install/m);
  assert.match(stdout, /^ok +search/m);
  assert.match(stdout, /^ok +languages +typescript: no server\. Install one: npm install/m);
  assert.match(stdout, /^warning +sandbox +Commands run with no sandbox/m);
  const { sandbox } = await doctor(box, [...flags.slice(1), "--sandbox", "workspace"], { PATH: box.home });
  assert.equal(sandbox.status, "failed");
  assert.match(sandbox.cure, /Install the bubblewrap/);
  assert.deepEqual(fs.readdirSync(box.dir), []);
}, linuxOnly("a system that can lack a display"));

test("broken settings fail, and the machine is still checked", async (box) => {
  box.configure({ max_levle: "L1" });
  const { ok, settings, ocr } = await doctor(box);
  assert.deepEqual([ok, settings.status, ocr.status], [false, "failed", "ok"]);
  assert.match(settings.cure, /max_level/);
});

test("a state folder that cannot be made fails", async (box) => {
  box.write({ file: "" });
  const { ok, state } = await doctor(box, [], { CODEXTOOLS_STATE_DIR: box.path("file") });
  assert.deepEqual([ok, state.status], [false, "failed"]);
  assert.match(state.cure, /CODEXTOOLS_STATE_DIR/);
});

test("an interrupted change in another workspace is rolled back, and what stays of it is named", async (box) => {
  const [cwd, names] = [join(box.root, "other"), ["../other/a", "../other/b"]];
  const changed = () => names.filter((name) => box.read(name) === "new");
  box.write(Object.fromEntries(names.map((name) => [name, "old"])));
  for (let step = 1; changed().length === 0; step++) {
    const options = { cwd, program: FAULTY_PROGRAM, env: { FAULT: `kill ${step}` } };
    assert.match((await box.cli(["fs-replace", "old", "new", "."], options)).stderr, /injected/);
  }
  box.write({ [changed()[0]]: "edited since" });
  const { recovery } = await doctor(box, ["--browser-path", "/no/such/browser"]);
  assert.equal(recovery.status, "warning");
  assert.match(recovery.detail, /was interrupted and is rolled back, except for .*other.[ab]\./);
});

test("faults that would go unnoticed are named", async (box) => {
  box.write({
    ".codextools.json": '{"allow_dir": ["/"]}',
    ".mcp.json": '{"mcpServers": {"CodexTools": {"command": "python", "args": ["server.py"]}}}',
    ".vscode/mcp.json": '{"servers": {"CodexTools": {"command": "/moved/codextools"}}}',
  });
  const broken = script(box, "chrome", "echo libnss3.so is missing >&2; exit 127");
  const { settings, clients, browser } = await doctor(box, ["--browser-path", broken]);
  assert.match(settings.detail, /no effect: allow_dir/);
  assert.match(clients.detail, /still starts the Python server[^]*\/moved\/codextools, which is gone/);
  assert.equal(clients.cure, "codextools install claude; codextools install vscode");
  assert.match(browser.detail, /does not start: libnss3/);
}, posixOnly("a shell script as the browser"));

test("each client is checked: registered, this copy, up to date, and its rules file", async (box) => {
  script(box, "gemini", "exit 1");
  const other = script(box, "codextools", `touch ${box.path("was-run")}`);
  await box.json(["install", "codex"]);
  await box.json(["install", "cursor", "--command", other, "--no-hooks"]);
  await box.json(["rules", "sync"]);
  box.write({
    ".codex/config.toml": box.read(".codex/config.toml").replace(/omit_tools_from.*\n/, ""),
    "AGENTS.override.md": "mine",
  });
  const { clients } = await doctor(box, ["--browser-path", "/no/such/browser"], { PATH: box.home });
  assert.deepEqual(clients.detail.replaceAll(`${box.dir}/`, "").replace(/, which is \d.*/, "").split("\n"), [
    "Codex: .codex/config.toml is out of date in omit_tools_from.",
    "Codex: the hooks are set, but none has fired in this workspace yet.",
    "Codex: it loads AGENTS.override.md, but the rules block is only in AGENTS.md.",
    "Cursor: .cursor/mcp.json starts another copy than this one",
    "Cursor: its own shell is not protected, as it lacks our hooks for " +
    "beforeSubmitPrompt, preToolUse, postToolUse, postToolUseFailure, stop.",
    "Cursor: it loads the rules block from AGENTS.md.",
    "Gemini CLI: installed, but this server is not registered with it.",
  ]);
  assert.match(
    clients.cure,
    /install codex; .*\/hooks.*rules sync --client codex; .*install cursor; .*install gemini$/,
  );
  assert.equal(box.exists("was-run"), false);
}, posixOnly("shell scripts as programs"));

test("a damaged copy in the history is a warning", async (box) => {
  box.write({ "a.bin": crypto.getRandomValues(new Uint8Array(50_000)) });
  await box.json(["fs-checkpoint", "one"]);
  const stored = fs.readdirSync(box.state, { recursive: true }).map((name) => join(box.state, name))
    .find((file) => fs.statSync(file).size > 40_000);
  fs.writeFileSync(stored, fs.readFileSync(stored).fill(0, 8192, 12_288));
  const { history } = await doctor(box, ["--browser-path", "/no/such/browser"]);
  assert.equal(history.status, "warning");
  assert.match(history.detail, /1 damaged copy: .*a\.bin/);
});
