// The Wine lab: a Debian 13 folder with Wine, and a drive C: that holds this checkout with Windows's packages.
import { cpSync, existsSync, rmSync } from "node:fs";
import { join, win32 } from "node:path";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { homeFolder } from "#base/files/places.ts";
import { prepare } from "../release/prepare.ts";
import { installWindowsPackages, WINDOWS_DENO } from "./packages.ts";

const env = Deno.env.toObject();

export const LAB: string = env.CODEXTOOLS_WINE_LAB ??
  join(env.XDG_CACHE_HOME ?? join(homeFolder(env), ".cache"), "codextools-wine");

const ROOT = join(LAB, "root");
/** The user that make_root.sh adds. */
const USER_ID = "1500";

const WINE = "/usr/lib/wine/wine64";

export const CHECKOUT = "C:\\codextools";
export const DENO: string = win32.join(CHECKOUT, WINDOWS_DENO);

/** Where a path on the lab's drive C: is on this machine. */
export function onThisMachine(path: string): string {
  return join(ROOT, "lab/prefix/drive_c", ...path.split("\\").slice(1));
}

export interface WineRun {
  /** A folder on drive C:. */
  cwd?: string;
  env?: Record<string, string>;
  /** Takes both stdout and stderr. It is a file, because Node for Windows cannot write to a Linux pipe. */
  log: string;
  timeoutSeconds: number;
}

/** The exit code of `timeout` for a command that it had to end. */
export const TIMED_OUT = 124;

/**
 * Runs a Windows program as an ordinary user, with no network but loopback, under code page 936. Each run has
 * its own processes, Wine's server among them, and all of them end with it.
 */
export function runInWine(command: string[], options: WineRun): Promise<number> {
  return runInLab([WINE, ...command], options);
}

async function runInLab(command: string[], options: WineRun): Promise<number> {
  const variables = {
    HOME: "/lab",
    USER: "tester",
    PATH: "/usr/bin",
    LANG: env.CODEXTOOLS_WINE_LANG ?? "zh_CN.UTF-8",
    WINEPREFIX: "/lab/prefix",
    WINEDEBUG: "-all",
    // Wine would otherwise offer to download its .NET and its browser.
    WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
    WINEPATH: "C:\\node",
    DENO_NO_UPDATE_CHECK: "1",
    NO_COLOR: "1",
    ...options.env,
  };
  const words = [
    ["timeout", "--foreground", String(options.timeoutSeconds)],
    ["bwrap", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session"],
    ["--bind", ROOT, "/", "--dev", "/dev", "--proc", "/proc", "--perms", "1777", "--tmpfs", "/tmp"],
    ["--chdir", options.cwd ? onThisMachine(options.cwd).slice(ROOT.length) : "/lab", "--clearenv"],
    Object.entries(variables).flatMap((variable) => ["--setenv", ...variable]),
    ["setpriv", "--reuid", USER_ID, "--regid", USER_ID, "--clear-groups", ...command],
  ].flat();
  const args = ["-c", 'exec "$@" >"$0" 2>&1', options.log, ...words];
  return (await new Deno.Command("sh", { args, stdin: "null" }).spawn().status).code;
}

/** Runs a program of this machine in the checkout, and returns what it printed. */
export async function run(
  program: string,
  args: string[],
  variables: Record<string, string> = {},
): Promise<string> {
  const { success, stdout } = await new Deno.Command(program, {
    args,
    cwd: PACKAGE_ROOT,
    env: variables,
    stderr: "inherit",
  }).output();
  if (!success) throw new Error(`${program} failed.`);
  return new TextDecoder().decode(stdout);
}

export async function giveToUser(folder: string): Promise<void> {
  await run("chown", ["--recursive", "--no-dereference", `${USER_ID}:${USER_ID}`, folder]);
}

/** Runs `build` unless it was last completed for the same `input`. */
async function step(name: string, input: string, build: () => unknown): Promise<void> {
  const mark = join(LAB, `${name}.done`);
  if (existsSync(mark) && Deno.readTextFileSync(mark) === input) return;
  console.log(`Setting up the lab's ${name} in ${LAB}.`);
  rmSync(mark, { force: true });
  await build();
  Deno.writeTextFileSync(mark, input);
}

async function makeRoot(): Promise<void> {
  for (const name of ["root", "drive.done", "node.done", "packages.done"]) {
    rmSync(join(LAB, name), { recursive: true, force: true });
  }
  await run(join(import.meta.dirname!, "make_root.sh"), [ROOT]);
}

async function makeDrive(): Promise<void> {
  await giveToUser(join(ROOT, "lab"));
  const log = join(LAB, "wineboot.log");
  // Wine's server writes the registry as it leaves, so the run waits for that.
  const boot = ["sh", "-c", `${WINE} wineboot --init && /usr/lib/wine/wineserver --wait`];
  if (await runInLab(boot, { log, timeoutSeconds: 600 }) !== 0) throw new Error(`Wine failed; see ${log}.`);
  for (const family of ["liberation", "wqy"]) {
    const fonts = join(ROOT, "usr/share/fonts/truetype", family);
    cpSync(fonts, onThisMachine("C:\\windows\\Fonts"), { recursive: true });
  }
  Deno.mkdirSync(onThisMachine(CHECKOUT), { recursive: true });
}

async function installNode(): Promise<void> {
  const place = ["--prefix", onThisMachine("C:\\node"), "--platform", "win-64"];
  const args = ["create", "--quiet", "--yes", ...place, "--channel", "conda-forge", "nodejs=22"];
  await run("micromamba", args, { CONDA_OVERRIDE_WIN: "10" });
}

async function copyCheckout(): Promise<void> {
  const copy = onThisMachine(CHECKOUT);
  for (const { name } of Deno.readDirSync(copy)) {
    if (name !== "node_modules") rmSync(join(copy, name), { recursive: true });
  }
  const files = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter((file) => file && existsSync(join(PACKAGE_ROOT, file)))) {
    cpSync(join(PACKAGE_ROOT, file), join(copy, file));
  }
  await prepare(join(copy, "dist"));
}

/** Builds what the lab lacks, and puts the checkout and its bundle there as they are now. */
export async function refreshLab(): Promise<void> {
  if (Deno.uid() !== 0 || !existsSync("/etc/debian_version")) {
    throw new Error("The Wine lab needs root on Debian. On Windows itself, run npm test.");
  }
  Deno.mkdirSync(LAB, { recursive: true });
  await step("system", "1", makeRoot);
  await step("drive", "1", makeDrive);
  await step("node", "22", installNode).catch((error) => {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    console.log("Node for Windows needs micromamba, so the tests that use Node are skipped.");
  });
  const lock = Deno.readTextFileSync(join(PACKAGE_ROOT, "package-lock.json"));
  await step("packages", lock, () => installWindowsPackages(onThisMachine(CHECKOUT), "all"));
  await copyCheckout();
  await giveToUser(join(ROOT, "lab"));
}
