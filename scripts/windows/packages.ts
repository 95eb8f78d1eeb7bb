import { execSync } from "node:child_process";
import { join } from "node:path";
import { PACKAGE_ROOT } from "#base/system/installation.ts";

/** Deno's program among the packages for Windows. */
export const WINDOWS_DENO = "node_modules/@deno/win32-x64/deno.exe";

/** Installs the locked npm packages into `folder` as Windows on x64 would get them, on any system. */
export function installWindowsPackages(folder: string, which: "all" | "shipped"): void {
  for (const name of ["package.json", "package-lock.json", ".npmrc"]) {
    Deno.copyFileSync(join(PACKAGE_ROOT, name), join(folder, name));
  }
  const development = which === "all" ? "--include=dev" : "--omit=dev";
  // Through a shell, because npm is a batch file on Windows.
  execSync(`npm ci --os=win32 --cpu=x64 ${development} --ignore-scripts --loglevel=error --prefix .`, {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit"],
  });
}
