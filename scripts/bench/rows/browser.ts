import assert from "node:assert/strict";
import { join } from "node:path";
import { CHROMIUM, OFFLINE_BROWSER_FLAGS } from "../../../tests/support/machine.js";
import { byteLength } from "#base/text/strings.ts";
import type { BenchClient } from "../client.ts";
import { labelOf, PLAYWRIGHT, starterOf } from "../peers.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, timed } from "../sampling.ts";

const VIEWPORT = { width: 1280, height: 800 };

const ORDERS = Array.from({ length: 500 }, (_, row) => [
  `A-${1000 + row}`,
  `Customer ${row * 7}`,
  ["Paid", "Shipped", "Refunded"][row % 3],
  `${10 + row * 3}.50`,
]);

function tablePage(): string {
  const head = ["Order", "Customer", "Status", "Total", "Action"].map((name) => `<th>${name}</th>`).join("");
  const rows = ORDERS.map(([order, ...cells], row) =>
    `<tr><td><a href="/orders/${row}">${order}</a><td>${cells.join("<td>")}<td><button>Edit</button></tr>`
  );
  return `<h1>Orders</h1><table><thead><tr>${head}</thead><tbody>${rows.join("")}</table>`;
}

function formPage(round: string): string {
  const links = Array.from({ length: 10 }, (_, link) => `<a href="/${link}">Section ${link}</a>`).join(" ");
  const fields = ["Name", "Street", "City", "Phone"].map((name) => `<p><label>${name} <input></label>`);
  return `<nav>${links}</nav><h1>Address ${round}</h1>${fields.join("")}
    <p><button onclick="document.querySelector('h1').textContent = 'Saved ${round}'">Save</button>`;
}

function servePages(): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const [, page, round] = new URL(url).pathname.split("/");
    // With an icon of its own, the page asks for nothing more.
    const head = '<!doctype html><title>Shop</title><link rel="icon" href="data:,">';
    return new Response(head + (page === "table" ? tablePage() : formPage(round)), {
      headers: { "content-type": "text/html" },
    });
  });
}

export function chromium(): string {
  assert.ok(CHROMIUM, "This row needs Chromium or Chrome on PATH.");
  return CHROMIUM;
}

export function serveWithBrowser(rig: Rig): Promise<BenchClient> {
  const flags = OFFLINE_BROWSER_FLAGS.map((flag) => `--browser-arg=${flag}`);
  return rig.serve(rig.folder(), "--browser-path", chromium(), ...flags);
}

async function startOurs(rig: Rig): Promise<BenchClient> {
  const server = await serveWithBrowser(rig);
  const size = { viewport_width: VIEWPORT.width, viewport_height: VIEWPORT.height };
  await server.call("browser_session_start", { headless: true, fast: true, ...size });
  return server;
}

function startPeer(rig: Rig, ...flags: string[]): Promise<BenchClient> {
  const launchOptions = { executablePath: chromium(), args: OFFLINE_BROWSER_FLAGS };
  const browser = { browserName: "chromium", launchOptions, contextOptions: { viewport: VIEWPORT } };
  const config = join(rig.folder({ "config.json": JSON.stringify({ browser }) }), "config.json");
  const always = ["--config", config, "--headless", "--isolated", "--no-sandbox"];
  return starterOf(PLAYWRIGHT, rig)(rig.folder(), ...always, ...flags);
}

export async function browse(rig: Rig): Promise<Measurement[]> {
  await using pages = servePages();
  await using server = await startOurs(rig);
  await using peer = await startPeer(rig);
  await using hurried = await startPeer(rig, "--timeout-settle=0", "--snapshot-mode=none", "--codegen=none");
  const side = (client: BenchClient, refArgument: string) => async (round: number): Promise<number> => {
    const [ms] = await timed(async () => {
      await client.call("browser_navigate", { url: `http://127.0.0.1:${pages.addr.port}/form/${round}` });
      const snapshot = await client.call("browser_snapshot");
      const ref = snapshot.match(/button "Save" \[(?:ref=)?(\w+)\]/)?.[1];
      assert.ok(ref, `No button in this snapshot:\n${snapshot}`);
      await client.call("browser_click", { [refArgument]: ref });
    });
    assert.match(await client.call("browser_snapshot"), new RegExp(`Saved ${round}\\b`));
    return ms;
  };
  const [ours, asShipped, atItsFastest] = await interleave(rig, 15, [
    side(server, "selector"),
    side(peer, "target"),
    side(hurried, "target"),
  ]);
  const line = { work: "Unpaced navigate, snapshot and click", unit: "ms", ours } as const;
  return [
    { ...line, beside: { name: labelOf(PLAYWRIGHT), samples: asShipped }, most: 0.5 },
    {
      ...line,
      beside: { name: "the same, without its 500 ms wait and extra snapshots", samples: atItsFastest },
      most: 0.75,
    },
  ];
}

export async function snapshot(rig: Rig): Promise<Measurement[]> {
  await using pages = servePages();
  const bytesFrom = async (starting: Promise<BenchClient>): Promise<number> => {
    await using client = await starting;
    await client.call("browser_navigate", { url: `http://127.0.0.1:${pages.addr.port}/table` });
    let [whole, args]: [string, object | undefined] = ["", {}];
    while (args) {
      const reply: string = await client.call("browser_snapshot", args);
      const offset = reply.match(/Continue with browser_snapshot \D*(\d+)/)?.[1];
      whole += reply;
      args = offset ? { offset: Number(offset) } : undefined;
    }
    assert.deepEqual(ORDERS.flat().filter((cell) => !whole.includes(cell)), [], "Cells are missing.");
    for (const control of [/link "A-\d+" \[(ref=)?\w+\]/g, /button "Edit" \[(ref=)?\w+\]/g]) {
      assert.equal(whole.match(control)?.length, ORDERS.length, `Not every row has ${control}.`);
    }
    return byteLength(whole);
  };
  const ours = [await bytesFrom(startOurs(rig))];
  const beside = { name: labelOf(PLAYWRIGHT), samples: [await bytesFrom(startPeer(rig))] };
  return [{ work: "Snapshot of a 500-row table, all pages of it", unit: "bytes", ours, beside, most: 0.5 }];
}
