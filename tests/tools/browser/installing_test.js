import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { linuxOnly, serve } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";

/** The stand-in browsers are shell scripts, and a real Chrome in /opt would be found before them. */
const BARE_LINUX = {
  ignore: fs.existsSync("/opt/google/chrome/chrome"),
  ...linuxOnly("a system whose browsers PATH can hide"),
};

const standIn = (name) => `#!/bin/sh\necho "I am ${name}" >&2\nexit 1\n`;

/** Hides the machine's browsers, but keeps the programs that the executable needs to unpack itself. */
function withoutBrowsers(box) {
  const bin = join(box.root, "bin");
  fs.mkdirSync(bin);
  for (const folder of box.env.PATH.split(":").filter((folder) => fs.existsSync(folder))) {
    for (const name of fs.readdirSync(folder).filter((name) => !/chrom|edge/.test(name))) {
      if (!fs.lstatSync(join(bin, name), { throwIfNoEntry: false })) {
        fs.symlinkSync(join(folder, name), join(bin, name));
      }
    }
  }
  Object.assign(box.env, { PATH: bin, PLAYWRIGHT_BROWSERS_PATH: join(box.root, "browsers") });
  return bin;
}

test(
  "the error for a missing browser names a command that installs one, which then ranks after Chrome",
  async (box) => {
    const bin = withoutBrowsers(box);
    const start = async (args, flags) => (await box.mcp(flags)).error("browser_session_start", args);
    assert.match(
      await start(),
      /No Chrome, Edge or Chromium is installed\.\nRun `codextools install-browser`/,
    );
    assert.match(await start({ browser: "firefox" }), /`codextools install-browser firefox`/);
    assert.match(await start({}, ["--browser-path", "nowhere"]), /There is no browser at nowhere/);

    const executable = [new TextEncoder().encode(standIn("the download")), { os: 3, attrs: 0o100755 << 16 }];
    const archive = zipSync({ "chrome-linux64/chrome": executable, "chrome-linux-arm64/chrome": executable });
    let downloads = 0;
    box.env.PLAYWRIGHT_DOWNLOAD_HOST = serve(
      box,
      () => ++downloads <= 5 ? new Response("", { status: 404 }) : new Response(archive),
    );
    // The installer starts a process of its own, which must not trip over the project's files.
    box.write({ "deno.json": "{ broken", "package.json": "{ broken" });
    assert.match(
      (await box.cli(["install-browser", "--dry-run"])).stdout,
      /^Would download chromium from http:\/\/127/,
    );
    assert.equal(downloads, 0);
    const failed = await box.cli(["install-browser"]);
    assert.deepEqual([failed.code, downloads], [1, 5], failed.stderr);
    assert.match(failed.stderr, /chromium was not installed[^]*PLAYWRIGHT_DOWNLOAD_HOST/);
    const installed = await box.cli(["install-browser"]);
    assert.match(installed.stdout, /chromium is installed in .*browsers\/chromium-\d+/, installed.stderr);

    for (const name of ["chromium", "microsoft-edge", "google-chrome"]) {
      fs.writeFileSync(join(bin, name), standIn(name), { mode: 0o755 });
    }
    const tried = async (args) => [...(await start(args)).matchAll(/I am (.+)/g)].map((match) => match[1]);
    assert.deepEqual(await tried(), ["google-chrome", "the download", "microsoft-edge", "chromium"]);
    assert.equal((await tried({ prefer_real_chrome: false }))[0], "the download");
    assert.equal((await tried({ chrome_channel: "msedge" }))[0], "microsoft-edge");
  },
  BARE_LINUX,
);
