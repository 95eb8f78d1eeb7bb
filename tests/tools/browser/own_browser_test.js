import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CHROMIUM, OFFLINE_BROWSER_FLAGS, startDisplay } from "../../support/machine.js";
import { eventually, isAlive, ROOT, test } from "../../support/sandbox.js";
import { connect, NEEDS_DISPLAY, site } from "./support.js";

/** Plays the person at the test's own display. The browser dims its white page while it asks. */
function person(box) {
  const run = (code) =>
    promisify(execFile)("node", [
      "--eval",
      `const robot = require("robotjs");
      // Left to itself robotjs prefers display :0, which may be another test's or a real desktop.
      robot.setXDisplayName(process.env.DISPLAY);
      const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
      const until = async (isWhite) => {
        while ((robot.getPixelColor(100, 700) === "ffffff") !== isWhite) await pause(100);
      };
      (async () => { ${code} })()`,
    ], { cwd: ROOT, env: box.env, timeout: 60_000 });
  return {
    seesPage: () => run("robot.moveMouse(500, 200); await until(true)"),
    // A dialog ignores keys that come at once.
    answers: (...keys) =>
      run(
        `await until(false); await pause(2000); for (const key of ${JSON.stringify(keys)}) robot.keyTap(key)`,
      ),
  };
}

test("a browser in which remote debugging was switched on is found by its profile", async (box) => {
  await startDisplay(box);
  const origin = site(box, { "/": "<title>Mine</title>" });
  const profile = join(box.home, ".config", "chromium");
  const portFile = join(profile, "DevToolsActivePort");
  const mcp = await connect(box);
  const fails = (name = "chromium") => mcp.error("browser_session_attach", { profile: name });

  assert.match(await fails(), /no browser profile at .*\nName one of chrome, /);
  fs.mkdirSync(profile, { recursive: true });
  assert.match(await fails(profile), /Remote debugging is off[^]*chrome:\/\/inspect\/#remote-debugging/);

  // The browser listens on the port that it last published, so this keeps it off 9222.
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  listener.close();
  fs.writeFileSync(portFile, `${port}\r\n/devtools/browser/stale\r\n`);
  assert.match(await fails(), /The browser is closed, or remote debugging is off/);

  const switchedOn = { devtools: { remote_debugging: { "user-enabled": true } } };
  fs.writeFileSync(join(profile, "Local State"), JSON.stringify(switchedOn));
  const flags = ["--no-sandbox", `--user-data-dir=${profile}`, ...OFFLINE_BROWSER_FLAGS, origin];
  const child = spawn(CHROMIUM, flags, { env: box.env, stdio: "ignore", detached: true });
  const exited = new Promise((resolve) => child.on("exit", resolve));
  box.defer(() => (isAlive(child.pid) && Deno.kill(-child.pid, "SIGKILL"), exited));
  await eventually(() => /browser\/(?!stale)./.test(fs.readFileSync(portFile, "utf8")), "the address");
  const user = person(box);
  await user.seesPage();

  const [refused] = await Promise.all([fails(), user.answers("escape")]);
  assert.match(refused, /was not allowed\. Try again once they are ready to press Allow/);
  await user.seesPage();
  const [attached] = await Promise.all([
    mcp.text("browser_session_attach", { profile: "chromium", fast: true }),
    user.answers("tab", "space"),
  ]);
  assert.match(attached, RegExp(`attached to ws://127.0.0.1:${port}/\\S+\\): "Mine"`));

  const size = () => mcp.text("browser_eval", { expression: "[screen.width, devicePixelRatio]" });
  await mcp.text("browser_emulate", { device: "Pixel 7" });
  assert.equal(await size(), "[412,2.625]");
  await mcp.text("browser_emulate", { device: "none" });
  assert.equal(await size(), "[1280,1]");
  assert.match(await mcp.text("browser_profile", { action: "reload" }), /Slowest of 1 request/);
  assert.match(await mcp.text("browser_session_stop"), /The browser stays open/);
}, NEEDS_DISPLAY);
