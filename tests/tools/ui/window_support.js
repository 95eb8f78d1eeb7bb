// Lets a test look into the product's own windows, while the keys and clicks still come through X.
import fs from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { BROWSER_SETTINGS, CHROMIUM, findProgram, needs, startDisplay, XVFB } from "../../support/machine.js";
import { eventually } from "../../support/sandbox.js";

const XDOTOOL = findProgram("xdotool");

export const NEEDS_DESKTOP = needs({ Chromium: CHROMIUM, Xvfb: XVFB, xdotool: XDOTOOL });

/** Starts a display whose browser also listens on a loopback port, which the product itself never opens. */
export async function startInspectedDesktop(box, size) {
  await startDisplay(box, size);
  const browser_path = join(box.root, "browser");
  fs.writeFileSync(browser_path, `#!/bin/sh\nexec ${CHROMIUM} "$@" --remote-debugging-port=0\n`, {
    mode: 0o755,
  });
  box.configure({ ...BROWSER_SETTINGS, browser_path });
  const port = () =>
    fs.readdirSync(box.env.TMPDIR).map((name) => join(box.env.TMPDIR, name, "DevToolsActivePort"))
      .filter((file) => fs.existsSync(file)).map((file) => parseInt(fs.readFileSync(file, "utf8")))[0];
  return {
    /** Runs xdotool, which sends real keys and clicks. */
    xdotool: (...words) => box.cli(words.map(String), { program: [XDOTOOL] }),
    /** The open window as a Playwright page, once it takes clicks. */
    async window() {
      const browser = await chromium.connectOverCDP(`http://127.0.0.1:${await eventually(port, "a window")}`);
      box.defer(() => browser.close());
      const page = await eventually(() => browser.contexts()[0].pages()[0], "its page");
      page.setDefaultTimeout(60_000);
      await page.locator("body:not([inert]) .hint").waitFor();
      return page;
    },
  };
}
