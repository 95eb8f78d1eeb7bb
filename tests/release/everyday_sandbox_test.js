// Everyday work must not need `unconfined`. Nobody is there to ask, so any step that did would fail.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { BROWSER_SETTINGS, CHROMIUM, needs, OFFLINE_BROWSER_FLAGS } from "../support/machine.js";
import { installedPackages } from "../support/packages.js";
import { test } from "../support/sandbox.js";
import { assertOutcomes, NEEDS_SANDBOX, write } from "../tools/proc/attempts.js";
import { freePort, repository } from "../tools/proc/programs.js";

const reason = "test";

/** A server in a project under the home folder, as a user has it, and a way to run commands that must pass. */
async function inProject(box, files) {
  fs.rmdirSync(box.dir);
  fs.mkdirSync(box.dir = join(box.home, "project"));
  delete box.env.XDG_CACHE_HOME;
  const git = repository(box, files);
  const mcp = await box.mcp();
  await assertOutcomes(mcp, { [write("../new.txt")]: "EROFS" });
  const run = async (...commands) => {
    const batch = { commands: commands.map((command) => ({ command, timeout_sec: 240 })), reason };
    const text = await mcp.text("proc_run_batch", batch, { timeout: 300_000 });
    assert.match(text, /, 0 failed\./);
    return text;
  };
  return { mcp, git, run };
}

const LIBRARY = {
  "package.json": JSON.stringify({ name: "app", version: "1.0.0" }),
  "library/package.json": JSON.stringify({ name: "library", version: "1.0.0" }),
  "library/index.js": "module.exports = 42;",
};
const PACK = "npm pack ./library --no-update-notifier";

test("npm install, a virtualenv, a build and a commit work in the default sandbox", async (box) => {
  const { git, run } = await inProject(box, {
    ...LIBRARY,
    ".gitignore": "node_modules\nvenv\n",
    "Makefile": "hello: hello.c\n\tcc -o hello hello.c\n",
    "hello.c": "int main(void) { return 0; }\n",
    "wheel/tiny.py": "ANSWER = 43\n",
    "wheel/tiny-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n",
    "wheel/tiny-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "wheel/tiny-1.dist-info/RECORD": "",
  });
  const installed = await run(
    PACK,
    "npm install --offline --no-audit --no-update-notifier ./library-1.0.0.tgz",
    ["node", "-p", 'require("library")'],
    "python3 -m venv venv",
    "python3 -m zipfile -c tiny-1-py3-none-any.whl wheel/tiny.py wheel/tiny-1.dist-info",
    "venv/bin/pip install --no-index --disable-pip-version-check tiny-1-py3-none-any.whl",
    ["venv/bin/python", "-c", "import tiny; print(tiny.ANSWER)"],
  );
  assert.match(installed, /^42$[^]*^43$/m);
  assert.ok(fs.existsSync(join(box.home, ".npm/_cacache")));
  await run("make", "./hello", "git add -A", "git commit -qm built");
  assert.equal(git("log", "-1", "--format=%s"), "built\n");
}, NEEDS_SANDBOX);

test("pnpm keeps to the store that it used outside the sandbox", async (box) => {
  box.env.PATH = `${join(installedPackages("pnpm@10.18.0"), "node_modules/.bin")}:${box.env.PATH}`;
  const { run } = await inProject(box, {
    ...LIBRARY,
    "web/package.json": "{}",
    "../.npmrc": "update-notifier=false",
  });
  await run(PACK);
  const add = ["--dir", "web", "add", "--offline", box.path("library-1.0.0.tgz")];
  assert.equal((await box.cli(add, { program: ["pnpm"] })).code, 0);
  await run("pnpm --dir web remove library", ["pnpm", ...add]);
  assert.ok(!box.exists(".pnpm-store") && box.exists("web/node_modules/library/index.js"));
}, NEEDS_SANDBOX);

test(
  "a dev server in the default sandbox is reached by our browser, and by one that a command starts",
  async (box) => {
    box.configure(BROWSER_SETTINGS);
    const { mcp, run } = await inProject(box, { "index.html": "<title>Shop</title><h1>Open today</h1>" });
    const port = freePort();
    const command = `python3 -m http.server --bind 127.0.0.1 ${port}`;
    assert.match(await mcp.text("proc_start", { command, reason, wait_for_port: port }), /the port is open/);
    const url = `http://127.0.0.1:${port}/`;
    assert.match(await mcp.text("browser_session_start", { url, headless: true }), /Shop/);
    const flags = [...OFFLINE_BROWSER_FLAGS, ...Deno.uid() === 0 ? ["--no-sandbox"] : []];
    const profile = `--user-data-dir=${join(box.env.TMPDIR, "profile")}`;
    assert.match(await run([CHROMIUM, "--headless", ...flags, profile, "--dump-dom", url]), /Open today/);
  },
  { ...NEEDS_SANDBOX, ...needs({ chromium: CHROMIUM }) },
);
