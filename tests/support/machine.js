import { spawn } from "node:child_process";
import fs from "node:fs";
import { delimiter, join } from "node:path";

export const IS_WINDOWS = Deno.build.os === "windows";
export const UNDER_WINE = Deno.env.has("CODEXTOOLS_TEST_WINE");

/** The first of these programs on PATH. */
export function findProgram(...names) {
  const folders = Deno.env.get("PATH").split(delimiter);
  const ending = IS_WINDOWS ? ".exe" : "";
  return names.flatMap((name) => folders.map((folder) => join(folder, name + ending))).find((path) =>
    fs.existsSync(path)
  );
}

export const CHROMIUM = findProgram("chromium", "google-chrome", "chromium-browser");
export const XVFB = findProgram("Xvfb");

/** Keeps a test's browser away from every host but loopback. */
export const OFFLINE_BROWSER_FLAGS = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

/** The settings under which the product launches that browser. */
export const BROWSER_SETTINGS = { browser_path: CHROMIUM, browser_arg: OFFLINE_BROWSER_FLAGS };

const reported = new Set();

/** Test options that skip the test when a program is missing, as in `needs({ Xvfb: XVFB })`. In CI on Linux that fails. */
export function needs(programs) {
  const missing = Object.keys(programs).filter((name) => !programs[name]).join(" and ");
  if (!missing) return {};
  if (Deno.env.get("CI") === "true" && Deno.build.os === "linux") {
    throw new Error(`CI must run every test, but ${missing} is not installed.`);
  }
  if (!reported.has(missing)) {
    console.warn(`Skipping the tests that need ${missing}, which is not installed.`);
  }
  reported.add(missing);
  return { ignore: true };
}

/** Starts an X display for the sandbox's programs, and returns its name. It ends with the test. */
export async function startDisplay(box, size = "1280x800") {
  const flags = ["-displayfd", "1", "-screen", "0", `${size}x24`, "-nolisten", "tcp", "-noreset"];
  const server = spawn(XVFB, flags, { stdio: ["ignore", "pipe", "ignore"] });
  const exited = new Promise((resolve) => server.on("exit", resolve));
  box.defer(() => (server.kill(), exited));
  const number = await new Promise((resolve, reject) => {
    server.stdout.once("data", resolve);
    exited.then(() => reject(new Error("Xvfb did not start.")));
  });
  return box.env.DISPLAY = `:${String(number).trim()}`;
}

/** Serves `handler` on a free loopback port until the test ends, and returns its origin. */
export function serve(box, handler) {
  const stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, handler);
  box.defer(() => stop.abort());
  return `http://127.0.0.1:${server.addr.port}`;
}

/** Test options that skip the test on Windows. `reason` says what it needs there, such as "POSIX modes". */
export function posixOnly(reason) {
  if (!IS_WINDOWS) return {};
  console.warn(`Skipping a test that needs ${reason}.`);
  return { ignore: true };
}

/** As `posixOnly`, for a test that macOS cannot run either. */
export function linuxOnly(reason) {
  if (Deno.build.os === "linux") return {};
  console.warn(`Skipping a test that needs ${reason}.`);
  return { ignore: true };
}

/** Test options that skip the test under Wine. `fault` says what Wine gets wrong or lacks. */
export function notUnderWine(fault) {
  if (!UNDER_WINE) return {};
  console.warn(`Skipping a test, as Wine ${fault}.`);
  return { ignore: true };
}

/** Wine reports success for a symbolic link, and makes none. A test that has other points leaves its link out. */
export const HAS_LINKS = !UNDER_WINE;

/** Test options for a test about symbolic links. */
export const needsLinks = () => notUnderWine("cannot make symbolic links");

export const needsGit = () => needs({ git: findProgram("git") });
