import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { slashed } from "#base/files/location.ts";
import { BUNDLE_FLAGS } from "#base/system/bundle_flags.mjs";
import manifest from "../../package.json" with { type: "json" };

/** `deno compile` could not download the runtime that it builds on. */
export class RuntimeUnreachable extends Error {}

/** Writes what is compiled into `folder`: start.js, the staged files in one piece, and the list of them. */
export function writeNativeSources(staged: string, folder: string): void {
  const names = readdirSync(staged, { recursive: true, encoding: "utf8" }).sort()
    .filter((name) => Deno.statSync(join(staged, name)).isFile);
  let end = 0;
  const files = names.map((name) => {
    const { size, mode } = Deno.statSync(join(staged, name));
    return { name: slashed(name), offset: (end += size) - size, size, mode: (mode ?? 0) & 0o100 | 0o600 };
  });
  const packed = gzipSync(Buffer.concat(names.map((name) => Deno.readFileSync(join(staged, name)))));
  const build = `${manifest.version}-native-${
    createHash("sha256").update(packed).digest("hex").slice(0, 12)
  }`;
  Deno.writeFileSync(join(folder, "files.gz"), packed);
  Deno.writeTextFileSync(join(folder, "contents.json"), JSON.stringify({ build, files }));
  Deno.copyFileSync(join(import.meta.dirname!, "native_start.js"), join(folder, "start.js"));
}

/** Compiles the staged folder. `scratch` is an empty folder. */
export async function buildNative(staged: string, scratch: string, output: string): Promise<void> {
  writeNativeSources(staged, scratch);
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args: [
      "compile",
      "-A",
      "--no-check",
      ...BUNDLE_FLAGS,
      "--include",
      "files.gz",
      "--output",
      output,
      "start.js",
    ],
    cwd: scratch,
    env: { NO_COLOR: "1" },
  }).output();
  if (success) return;
  const report = new TextDecoder().decode(stderr);
  const error = report.slice(Math.max(0, report.search(/^error/m))).split("Stack backtrace")[0].trim();
  // Any other failure is a fault of ours, which the other form must not hide.
  if (/denort/.test(error) && /download|request|connect/i.test(error)) {
    throw new RuntimeUnreachable("deno compile cannot download its runtime, denort.");
  }
  throw new Error(`deno compile failed. ${error}`);
}
