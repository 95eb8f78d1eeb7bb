import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import {
  BROWSER_SETTINGS,
  CHROMIUM,
  needs,
  OFFLINE_BROWSER_FLAGS,
  serve,
  XVFB,
} from "../../support/machine.js";
import { eventually, isAlive } from "../../support/sandbox.js";

export const NEEDS_BROWSER = needs({ Chromium: CHROMIUM });
export const NEEDS_DISPLAY = needs({ Chromium: CHROMIUM, Xvfb: XVFB });
export const FAST = { headless: true, fast: true };

export function html(body, init = {}) {
  const headers = { "content-type": "text/html; charset=utf-8", ...init.headers };
  return new Response(`<!doctype html>${body}`, { ...init, headers });
}

/** Serves pages by path. A page is HTML, or a function of the request and its URL. More may be added later. */
export function site(box, pages) {
  return serve(box, async (request) => {
    const url = new URL(request.url);
    const page = pages[url.pathname];
    const reply = typeof page === "function" ? await page(request, url) : page;
    return typeof reply === "string" ? html(reply) : reply ?? html("Not found", { status: 404 });
  });
}

export function connect(box, flags = [], { settings, ...options } = {}) {
  box.configure({ ...BROWSER_SETTINGS, ...settings });
  return box.mcp(["--tools", "browser", ...flags], options);
}

/** A server with one headless, unpaced session. `show(body)` loads a new page into it. */
export async function browse(box, pages = {}, flags = []) {
  const origin = site(box, pages);
  const mcp = await connect(box, flags);
  await mcp.text("browser_session_start", FAST);
  let shown = 0;
  const show = (body) => {
    pages[`/${++shown}`] = body;
    return mcp.text("browser_navigate", { url: `${origin}/${shown}` });
  };
  return { mcp, origin, show, evaluate: (expression) => mcp.text("browser_eval", { expression }) };
}

/** Expects a call to run into its timeout for this cause. A busy machine may need longer to see the cause. */
export async function timesOut(mcp, tool, args, cause) {
  for (let timeout_ms = 500;; timeout_ms *= 3) {
    const reply = await mcp.error(tool, { ...args, timeout_ms });
    if (cause.test(reply) || timeout_ms > 20_000) return assert.match(reply, cause);
  }
}

/** The ref that follows this text in an outline. */
export function refOf(outline, text) {
  return outline.slice(outline.indexOf(`${text} [`) + text.length).match(/^ \[(\w+)\]/)[1];
}

/** The processes of the browsers that this sandbox's programs launched. Their profiles are in its temp folder. */
export function browserProcesses(box) {
  const listing = new Deno.Command("/bin/ps", { args: ["-axww", "-o", "pid=,args="] }).outputSync().stdout;
  return new TextDecoder().decode(listing).split("\n")
    .filter((line) => line.includes(`--user-data-dir=${box.env.TMPDIR}`))
    .map((line) => ({ pid: parseInt(line), type: line.match(/--type=(\S+)/)?.[1] ?? "browser" }))
    .filter(({ pid }) => isAlive(pid));
}

export async function assertNoBrowserLeft(box) {
  await eventually(() => browserProcesses(box).length === 0, "the browser to end");
  const profiles = () => fs.readdirSync(box.env.TMPDIR).filter((name) => name.startsWith("playwright"));
  await eventually(() => profiles().length === 0, "the profile to be removed");
}

/** Starts a Chromium as a user would, with a debugging port of its own choosing and a tab for each URL. */
export async function usersBrowser(box, urls) {
  const profile = join(box.root, "profile");
  const flags = [
    "--no-sandbox",
    "--remote-debugging-port=0",
    `--user-data-dir=${profile}`,
    ...OFFLINE_BROWSER_FLAGS,
  ];
  const child = spawn(CHROMIUM, [...flags, ...box.env.DISPLAY ? [] : ["--headless"], urls[0]], {
    env: box.env,
    stdio: "ignore",
    detached: true,
  });
  const exited = new Promise((resolve) => child.on("exit", resolve));
  box.defer(() => (isAlive(child.pid) && Deno.kill(-child.pid, "SIGKILL"), exited));
  const portFile = join(profile, "DevToolsActivePort");
  const port = await eventually(() => fs.existsSync(portFile) && parseInt(fs.readFileSync(portFile, "utf8")));
  const cdp_url = `http://127.0.0.1:${port}`;
  const tabs = async () =>
    (await (await fetch(`${cdp_url}/json/list`)).json()).filter(({ type }) => type === "page");
  for (const url of urls.slice(1)) {
    await (await fetch(`${cdp_url}/json/new?${url}`, { method: "PUT" })).text();
  }
  await eventually(async () =>
    (await tabs()).filter(({ title }) => title && !/^127|^about/.test(title)).length === urls.length
  );
  return { cdp_url, tabs, pid: child.pid };
}
