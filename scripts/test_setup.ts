// What the test tasks do before they run any test.
import { join } from "node:path";
import { PACKAGE_ROOT } from "#base/system/installation.ts";

export async function run(program: string, args: string[], quiet = false): Promise<number> {
  const output = quiet ? "null" : "inherit";
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  return (await new Deno.Command(program, { args, env, stdout: output, stderr: output }).spawn().status).code;
}

/** Does nothing except as root on Debian. */
export async function installSystemPackages(packages: string[]): Promise<void> {
  if (Deno.uid() !== 0 || !await Deno.stat("/etc/debian_version").catch(() => false)) return;
  if (await run("dpkg", ["--status", ...packages], true) === 0) return;
  await run("apt-get", ["update", "-qq"]);
  await run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages]);
}

/**
 * Bundles the program for the tests, unless another has been named. The bundle is what users run, and it starts
 * in a third of the time that the source takes.
 */
export async function prepareTestProgram(): Promise<void> {
  if (Deno.env.has("CODEXTOOLS_TEST_PROGRAM")) return;
  const folder = join(PACKAGE_ROOT, "build");
  const code = await run(Deno.execPath(), ["run", "-A", join(PACKAGE_ROOT, "scripts", "bundle.ts"), folder]);
  if (code !== 0) Deno.exit(code);
  Deno.env.set("CODEXTOOLS_TEST_PROGRAM", join(folder, "main.js"));
}
