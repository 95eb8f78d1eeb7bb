import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { kept } from "./kept.ts";
import type { Rig } from "./rig.ts";

export const RELEASE = { name: "release 1.0.0", commit: "a488b00" };

/** The words that start the release, built from this repository's history in the same form as the program. */
export function releasedProgram({ program, cache }: Rig): string[] {
  const isBundle = program.length > 1;
  const script = isBundle ? "bundle.ts" : "compile.ts";
  const folder = kept(cache, `${RELEASE.commit}-${isBundle ? "bundle" : "executable"}`, (cwd) => {
    const archive = join(cwd, "source.tar");
    execFileSync("git", ["archive", "--output", archive, RELEASE.commit], { cwd: PACKAGE_ROOT });
    execFileSync("tar", ["-xf", archive], { cwd });
    execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"], {
      cwd,
    });
    execFileSync(Deno.execPath(), ["run", "-A", join("scripts", script)], { cwd });
  });
  return [...program.slice(0, -1), join(folder, "dist", isBundle ? "main.js" : "codextools")];
}
