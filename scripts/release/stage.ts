import { cpSync, existsSync } from "node:fs";
import { join, relative } from "node:path";
import { slashed } from "#base/files/location.ts";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { NPM_PLATFORM } from "#base/system/platform.ts";
import manifest from "../../package.json" with { type: "json" };
import lock from "../../package-lock.json" with { type: "json" };
import { prepare } from "./prepare.ts";

/** A system to build for, and the folder in which its npm packages are installed. */
export interface Target {
  platform: string;
  installedIn: string;
}

const THIS_SYSTEM: Target = { platform: NPM_PLATFORM, installedIn: PACKAGE_ROOT };

/** Paths below node_modules that nothing loads at run time. */
const unusedOn = (platform: string): RegExp[] => [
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
  /^(detect-libc|node-addon-api|opencollective-postinstall|robotjs\/src|bmp-js\/test)$/,
  // Of node-pty we load only the addon.
  /^node-pty\/(?!prebuilds|package\.json|LICENSE)/,
  // For other systems. On Windows the launcher makes its own terminals.
  new RegExp(`^(robotjs|node-pty)/prebuilds/(?!${platform}(/|$))`),
  ...platform.startsWith("win32") ? [/^node-pty(\/|$)/] : [],
  // We start the program in the platform's package. `sg` is a second copy of it.
  /^@ast-grep\/(cli\/(?!package\.json)|cli-[^/]+\/sg(\.exe)?$)/,
];

/** Fills an empty folder with the bundle and the packages that it loads, for one system only. */
export async function stage(folder: string, { platform, installedIn }: Target = THIS_SYSTEM): Promise<void> {
  await prepare(join(folder, "dist"));
  const installed = join(installedIn, "node_modules");
  const unused = unusedOn(platform);
  const filter = (path: string): boolean =>
    !unused.some((rule) => rule.test(slashed(relative(installed, path))));
  for (const [path, facts] of Object.entries(lock.packages)) {
    // The lock file also lists the native packages of other systems.
    if (path === "" || "dev" in facts || !existsSync(join(installedIn, path))) continue;
    cpSync(join(installedIn, path), join(folder, path), { recursive: true, filter });
  }
  const { name, version, license, type, dependencies: { deno: _, ...dependencies } } = manifest;
  const staged = JSON.stringify({ name, version, license, type, dependencies }, null, 2);
  await Deno.writeTextFile(join(folder, "package.json"), staged);
  await Deno.copyFile(join(PACKAGE_ROOT, "LICENSE"), join(folder, "LICENSE"));
}
