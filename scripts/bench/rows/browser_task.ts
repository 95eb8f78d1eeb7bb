// What it costs to get from a button that does nothing, in a minified Vite and React app, to the line at fault.
import assert from "node:assert/strict";
import { join } from "node:path";
import { OFFLINE_BROWSER_FLAGS } from "../../../tests/support/machine.js";
import { buildShop, FAULT, serveShop, writeShop } from "../../../tests/tools/browser/vite_shop.js";
import { BenchClient } from "../client.ts";
import { labelOf, nodeSays, packageFolder, type Peer } from "../peers.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { costLines, costOf } from "../task_cost.ts";
import { chromium, serveWithBrowser } from "./browser.ts";

const DEVTOOLS: Peer = {
  name: "chrome-devtools-mcp",
  version: "1.13.0",
  entry: "out/Default/gen/src/bin/chrome-devtools-mcp.js",
};

/** It needs the app's server, so it cannot run without a network. Its own switches keep it from calling home. */
function startDevTools(rig: Rig): Promise<BenchClient> {
  const words = [
    nodeSays("process.execPath"),
    join(packageFolder(DEVTOOLS, rig), DEVTOOLS.entry),
    ...["--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing", "--headless", "--isolated"],
    `--executable-path=${chromium()}`,
    ...["--no-sandbox", ...OFFLINE_BROWSER_FLAGS].map((flag) => `--chrome-arg=${flag}`),
  ];
  return BenchClient.start(words, rig.folder(), { ...rig.env, CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" });
}

export async function taskButton(rig: Rig): Promise<Measurement[]> {
  const folder = rig.folder();
  writeShop(folder);
  buildShop(folder);
  const { url, stop } = await serveShop(folder, { built: true });
  await using _serving = { [Symbol.asyncDispose]: async () => void await stop() };
  const requireFault = (reply: string): void =>
    assert.ok(
      decodeURI(reply).includes(FAULT.replace("src/", "")),
      `The line is not in this reply:\n${reply}`,
    );

  await using server = await serveWithBrowser(rig);
  const ours = await costOf(server, async (call) => {
    await call("browser_session_start", { url, headless: true, fast: true });
    requireFault(await call("browser_click", { selector: "text=Pay" }));
  });

  await using peer = await startDevTools(rig);
  const theirs = await costOf(peer, async (call) => {
    await call("navigate_page", { url });
    const uid = (await call("take_snapshot")).match(/uid=(\S+) button "Pay"/)?.[1];
    await call("click", { uid });
    const listing = await call("list_console_messages", { types: ["error"] });
    requireFault(await call("get_console_message", { msgid: Number(listing.match(/msgid=(\d+)/)?.[1]) }));
  });
  const work = "From a dead button in a bundled app to the source line";
  return costLines(work, ours, { calls: 3, bytes: 3000 }, { [labelOf(DEVTOOLS)]: theirs });
}
