// A Vite and React app with a dead button, a slow one and a style that loses. The benchmark uses it too.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { installedPackages } from "../../support/packages.js";

const FILES = {
  "package.json": '{ "type": "module" }',
  "index.html": `<!doctype html><title>Shop</title><link rel="icon" href="data:,">
<div id="root"></div><script type="module" src="/src/main.tsx"></script>`,
  "src/main.tsx": `import { useState } from "react";
import { createRoot } from "react-dom/client";
import { rankProducts, totalOf } from "./购物车.ts";
import "./shop.css";

function Checkout() {
  const [status, setStatus] = useState("Open");
  function pay() {
    setStatus(\`Paid \${totalOf([{ name: "Tea" }])}\`);
  }
  return (
    <main>
      <h1>Checkout</h1>
      <p>{status}</p>
      <button className="pay" onClick={pay}>Pay</button>
      <button onClick={() => setStatus(\`Ranked \${rankProducts()}\`)}>Sort</button>
      <ul>{["Tea", "Rice"].map((name) => <li>{name}</li>)}</ul>
    </main>
  );
}

createRoot(document.getElementById("root")!).render(<Checkout />);
`,
  "src/购物车.ts": `// The types take up lines that the compiled code does not have.
interface Item {
  name: string;
  price?: { cents: number };
}

export function totalOf(items: Item[]): number {
  console.warn("Adding up", items.length);
  let total = 0;
  for (const item of items) {
    total += item.price!.cents;
  }
  return total;
}

export function rankProducts(): number {
  let rounds = 0;
  for (const start = performance.now(); performance.now() - start < 300;) rounds++;
  return rounds;
}
`,
  "src/shop.css": `main button {
  color: gray;
}

.pay {
  color: green;
}
`,
};

/** Where the Pay button's handler throws. */
export const FAULT = "src/购物车.ts:11";

export function writeShop(folder) {
  writeApp(folder, FILES, ["vite@8.4.6", "react@19.3.1", "react-dom@19.3.1"]);
}

/** Writes an app into an empty folder. Its node_modules is its own, as Vite keeps a cache there. */
export function writeApp(folder, files, packages) {
  const installed = join(installedPackages(...packages), "node_modules");
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  }
  for (const name of packages.map((each) => each.replace(/@[\d.]+$/, ""))) {
    const link = join(folder, "node_modules", name);
    fs.mkdirSync(dirname(link), { recursive: true });
    fs.symlinkSync(join(installed, name), link, "junction");
  }
}

function nodeRunning(code) {
  return ["--input-type=module", "--eval", `import * as vite from "vite"; ${code}`];
}

/** Makes the minified build, with linked source maps. */
export function buildShop(folder) {
  const code = 'await vite.build({ logLevel: "error", build: { sourcemap: true } })';
  execFileSync("node", nodeRunning(code), { cwd: folder });
}

/** Starts Vite's dev server or, with `built`, its server for the build, on a free port. */
export async function serveShop(folder, { built = false } = {}) {
  const where = '{ host: "127.0.0.1", port: 0 }';
  const start = built
    ? `await vite.preview({ logLevel: "silent", preview: ${where} })`
    : `await (await vite.createServer({ logLevel: "silent", server: ${where} })).listen()`;
  const code = `console.log((${start}).resolvedUrls.local[0])`;
  const child = spawn("node", nodeRunning(code), { cwd: folder, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const [url] = await Promise.race([
    once(child.stdout, "data"),
    exited.then(() => Promise.reject(new Error("Vite did not start."))),
  ]);
  return { url: String(url).trim(), stop: () => (child.kill(), exited) };
}
