import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { IS_WINDOWS, UNDER_WINE } from "./machine.js";

const CACHE = Deno.env.get("CODEXTOOLS_TEST_PACKAGES") ??
  join(tmpdir(), `codextools-test-packages-${Deno.uid()}`);

/**
 * A folder whose node_modules holds these npm packages, each given as `name@version`. It is installed once
 * and shared between tests and runs, so copy what a test is going to change.
 */
export function installedPackages(...packages) {
  const folder = join(CACHE, createHash("sha256").update(packages.join(" ")).digest("hex").slice(0, 12));
  if (fs.existsSync(folder)) return folder;
  fs.mkdirSync(CACHE, { recursive: true });
  if (UNDER_WINE) {
    fs.writeFileSync(`${folder}.wanted`, packages.join(" "));
    throw new Error(`The lab lacks ${packages}. Its runner installs them, and runs this file again.`);
  }
  const fresh = fs.mkdtempSync(`${folder}-`);
  const quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"];
  execFileSync("npm", ["install", ...quietly, "--prefix", fresh, ...packages], {
    cwd: fresh,
    // On Windows, npm is a batch file.
    shell: IS_WINDOWS,
  });
  fs.chmodSync(fresh, 0o755);
  try {
    fs.renameSync(fresh, folder);
  } catch (error) {
    // Another test may have been quicker.
    if (!fs.existsSync(folder)) throw error;
    fs.rmSync(fresh, { recursive: true });
  }
  return folder;
}
