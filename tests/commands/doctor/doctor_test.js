import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { BROWSER_SETTINGS, CHROMIUM, needs, startDisplay, XVFB } from "../../support/machine.js";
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
  const { ok, ...checks } = await doctor(box, ["--deny", "*"], { PATH: `${box.home}:${box.env.PATH}` });
  assert.ok(ok);
  assert.deepEqual(Object.values(checks).filter(({ status }) => status !== "ok"), []);
  assert.equal(checks.workspace.detail, box.dir);
  assert.match(checks.browser.detail, /\(.*Chrom.* \d+\./);
  assert.ok(checks.display.detail.endsWith(display));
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
  assert.deepEqual(fs.readdirSync(box.dir), []);
}, { ignore: Deno.build.os !== "linux" });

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
});
