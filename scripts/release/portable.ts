import { readdirSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { BUNDLE_FLAGS } from "#base/system/bundle_flags.mjs";
import { slashed } from "#base/files/location.ts";
import { installWindowsPackages, WINDOWS_DENO } from "../windows/packages.ts";
import { stage } from "./stage.ts";

/**
 * The file is plain ASCII and learns its own folder from cmd.exe, so any folder works under any code page.
 * It asks in a subroutine, because `%~dp0` is wrong at the top of a file that was called in quotes through PATH.
 */
const LAUNCHER = `@echo off
setlocal DisableDelayedExpansion
call :find_folder
set DENO_NO_UPDATE_CHECK=1
"%codextools_files%deno.exe" run -A ${BUNDLE_FLAGS.join(" ")} "%codextools_files%dist\\main.js" %*
exit /b %errorlevel%
:find_folder
set "codextools_files=%~dp0"
exit /b
`.replaceAll("\n", "\r\n");

/** Writes a zip of one folder that holds the program, Deno for Windows and codextools.cmd. Returns that launcher. */
export async function buildPortable(scratch: string, output: string): Promise<string> {
  installWindowsPackages(scratch, "shipped");
  const staged = join(scratch, "codextools");
  await stage(staged, { platform: "win32-x64", installedIn: scratch });
  await Deno.copyFile(join(scratch, WINDOWS_DENO), join(staged, "deno.exe"));
  await Deno.writeTextFile(join(staged, "codextools.cmd"), LAUNCHER);
  const files = (readdirSync(staged, { recursive: true }) as string[]).sort()
    .filter((name) => Deno.statSync(join(staged, name)).isFile)
    .map((name) => [`codextools/${slashed(name)}`, Deno.readFileSync(join(staged, name))]);
  await Deno.writeFile(output, zipSync(Object.fromEntries(files)));
  return join(staged, "codextools.cmd");
}
