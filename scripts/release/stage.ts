import { cpSync, existsSync } from "node:fs";
import { join, relative } from "node:path";
import process from "node:process";
import { slashed } from "../../policy/_base/location.ts";
import { PACKAGE_ROOT } from "../../policy/_base/installation.ts";
import manifest from "../../package.json" with { type: "json" };
import lock from "../../package-lock.json" with { type: "json" };
import { prepare } from "./prepare.ts";

/** Paths below node_modules that nothing loads at run time. */
const UNUSED = [
  // Each form brings the runtime in its own way.
  /^@?deno(\/|$)/,
  /\.(d\.[cm]?ts|map)$/,
  /(^|\/)(readme|changelog)[^/]*\.md$/i,
  // For browsers.
  /^tesseract\.js-core\/.*\.wasm\.js$/,
  /^tesseract\.js\/(dist|docs|examples|scripts)$/,
  /^(zlibjs|idb-keyval)$/,
  // The older engine; we use the LSTM one.
  /^tesseract\.js-core\/tesseract-core(-\w*simd)?\.(js|wasm)$/,
  // For installing and compiling.
  /^(node-addon-api|opencollective-postinstall|robotjs\/src|bmp-js\/test)$/,
  new RegExp(`^robotjs/prebuilds/(?!${process.platform}-${process.arch}(/|$))`),
];

/** Fills an empty folder with the bundle and the packages that it loads, for this system only. */
export async function stage(folder: string): Promise<void> {
  await prepare(join(folder, "dist"));
  const installed = join(PACKAGE_ROOT, "node_modules");
  const filter = (path: string): boolean =>
    !UNUSED.some((rule) => rule.test(slashed(relative(installed, path))));
  for (const [path, facts] of Object.entries(lock.packages)) {
    // The lock file also lists the native packages of other systems.
    if (path === "" || "dev" in facts || !existsSync(join(PACKAGE_ROOT, path))) continue;
    cpSync(join(PACKAGE_ROOT, path), join(folder, path), { recursive: true, filter });
  }
  const { name, version, license, type, dependencies: { deno: _, ...dependencies } } = manifest;
  const staged = JSON.stringify({ name, version, license, type, dependencies }, null, 2);
  await Deno.writeTextFile(join(folder, "package.json"), staged);
  await Deno.copyFile(join(PACKAGE_ROOT, "LICENSE"), join(folder, "LICENSE"));
}
