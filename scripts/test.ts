// Runs the tests, after installing the system packages that they need where that is possible.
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

await installSystemPackages();
const chosen = Deno.args.length > 0 ? Deno.args : ["--ignore=tests/release", "tests"];
Deno.exit(await run(Deno.execPath(), ["test", "-A", "--no-check", "--parallel", ...chosen]));
