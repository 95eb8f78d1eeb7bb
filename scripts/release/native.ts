import { BUNDLE_FLAGS } from "#base/system/bundle_flags.mjs";

/** `deno compile` could not download the runtime that it builds on. */
export class RuntimeUnreachable extends Error {}

/** Compiles the staged folder. Addons, workers and ripgrep need real files, so the result extracts itself. */
export async function buildNative(staged: string, output: string): Promise<void> {
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args: [
      ["compile", "-A", "--no-check", ...BUNDLE_FLAGS, "--self-extracting"],
      ["--include", "dist", "--include", "LICENSE", "--output", output, "dist/main.js"],
    ].flat(),
    cwd: staged,
    env: { NO_COLOR: "1" },
  }).output();
  if (success) return;
  const report = new TextDecoder().decode(stderr);
  const error = report.slice(Math.max(0, report.search(/^error/m))).split("Stack backtrace")[0].trim();
  // Any other failure is a fault of ours, which the other form must not hide.
  if (/denort/.test(error) && /download|request|connect/i.test(error)) throw new RuntimeUnreachable(error);
  throw new Error(`deno compile failed. ${error}`);
}
