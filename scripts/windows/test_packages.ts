// The lab has no network. A test that needs npm packages leaves a note (see tests/support/packages.js) and fails.
// They are then installed from outside, for this run and all later ones.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { installLocked } from "../../tests/support/packages.js";
import { giveToUser, LAB, onThisMachine, runInWine } from "./lab.ts";

export const TEST_PACKAGES = "C:\\test-packages";
const NOTE = ".wanted";

/** Returns whether any were asked for. No test may run meanwhile. */
export async function installWantedPackages(): Promise<boolean> {
  const cache = onThisMachine(TEST_PACKAGES);
  Deno.mkdirSync(cache, { recursive: true });
  const notes = readdirSync(cache).filter((name) => name.endsWith(NOTE));
  for (const note of notes) {
    const name = note.slice(0, -NOTE.length);
    const lock = Deno.readTextFileSync(join(cache, note));
    console.log(
      `Installing ${Object.keys(JSON.parse(lock).packages[""].dependencies).join(" and ")} in the lab.`,
    );
    Deno.mkdirSync(join(cache, name), { recursive: true });
    installLocked(join(cache, name), lock, "--os=win32", "--cpu=x64", "--no-bin-links");
    await giveToUser(join(cache, name));
    // Only npm for Windows writes the batch files in node_modules/.bin.
    await runInWine(["cmd", "/c", "npm rebuild --ignore-scripts --offline"], {
      cwd: `${TEST_PACKAGES}\\${name}`,
      log: join(LAB, "rebuild.log"),
      timeoutSeconds: 300,
    });
    rmSync(join(cache, note));
  }
  await giveToUser(cache);
  return notes.length > 0;
}
