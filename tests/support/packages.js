// Third-party npm packages for tests. Each set has a lock file in locks/, so that every machine gets the same files.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { IS_WINDOWS, UNDER_WINE } from "./machine.js";

const CACHE = Deno.env.get("CODEXTOOLS_TEST_PACKAGES") ??
  join(tmpdir(), `codextools-test-packages-${Deno.uid()}`);

const digest = (text) => createHash("sha256").update(text).digest("hex").slice(0, 12);

/** The lock file of a set of packages, each given as `name@version`, in any order. */
export function lockFileOf(packages) {
  const sorted = packages.toSorted();
  const name = sorted[0].replace(/^@/, "").replace(/[^\w.]+/g, "-");
  const rest = sorted.length > 1 ? `+${digest(sorted.join(" ")).slice(0, 6)}` : "";
  return join(import.meta.dirname, "locks", `${name}${rest}.lock`);
}

/** Runs npm on the project in `folder`. No package's scripts run. */
export function npmIn(folder, ...words) {
  const quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"];
  // On Windows, npm is a batch file.
  execFileSync("npm", [...words, ...quietly, "--prefix", "."], { cwd: folder, shell: IS_WINDOWS });
}

/** Installs what the text of a lock file names into an empty folder. */
export function installLocked(folder, lock, ...flags) {
  fs.writeFileSync(join(folder, "package-lock.json"), lock);
  fs.writeFileSync(join(folder, "package.json"), JSON.stringify(JSON.parse(lock).packages[""]));
  npmIn(folder, "ci", ...flags);
}

/**
 * A folder whose node_modules holds these npm packages, each given as `name@version`. It is installed once
 * and shared between tests and runs, so copy what a test is going to change.
 */
export function installedPackages(...packages) {
  if (!fs.existsSync(lockFileOf(packages))) {
    const command = `node_modules/.bin/deno run -A scripts/lock_test_packages.ts ${packages.join(" ")}`;
    throw new Error(`These packages have no lock file. Run this, and commit what it writes: ${command}`);
  }
  const lock = fs.readFileSync(lockFileOf(packages), "utf8");
  const folder = join(CACHE, digest(lock));
  if (fs.existsSync(folder)) return folder;
  fs.mkdirSync(CACHE, { recursive: true });
  if (UNDER_WINE) {
    fs.writeFileSync(`${folder}.wanted`, lock);
    throw new Error(`The lab lacks ${packages}. Its runner installs them, and runs this file again.`);
  }
  const fresh = fs.mkdtempSync(`${folder}-`);
  installLocked(fresh, lock);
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
