// Runs the tests, after installing the system packages that they need where that is possible.
import { join } from "node:path";
import { PACKAGE_ROOT } from "../policy/_base/installation.ts";

const DEBIAN_PACKAGES = [
  "chromium",
  "xvfb",
  "fonts-noto-cjk",
  "fonts-dejavu-core",
  "libxtst6",
  "git",
  "procps",
  "zsh",
  "fish",
  "bubblewrap",
  "clangd",
  "gdb",
  "iproute2",
  "libreoffice-calc-nogui",
  "libreoffice-writer-nogui",
  "make",
  "nano",
  "python3",
  "python3-pytest",
  "vim-tiny",
];

async function run(program: string, args: string[], quiet = false): Promise<number> {
  const output = quiet ? "null" : "inherit";
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  return (await new Deno.Command(program, { args, env, stdout: output, stderr: output }).spawn().status).code;
}

async function installSystemPackages(): Promise<void> {
  if (Deno.uid() !== 0 || !await Deno.stat("/etc/debian_version").catch(() => false)) return;
  if (await run("dpkg", ["--status", ...DEBIAN_PACKAGES], true) === 0) return;
  await run("apt-get", ["update", "-qq"]);
  await run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...DEBIAN_PACKAGES]);
}

/** The bundle is what users run, and it starts in a third of the time that the source takes. */
async function bundleForTests(): Promise<string> {
  const folder = join(PACKAGE_ROOT, "build");
  const code = await run(Deno.execPath(), ["run", "-A", join(PACKAGE_ROOT, "scripts", "bundle.ts"), folder]);
  return code === 0 ? join(folder, "main.js") : Deno.exit(code);
}

await installSystemPackages();
Deno.env.set("CODEXTOOLS_TEST_PROGRAM", Deno.env.get("CODEXTOOLS_TEST_PROGRAM") ?? await bundleForTests());
const apart = "--ignore=tests/release,tests/clients";
const chosen = Deno.args.length > 0 ? Deno.args : [apart, "tests"];
Deno.exit(await run(Deno.execPath(), ["test", "-A", "--no-check", "--parallel", ...chosen]));
