// The checks of the parts that codextools ships, and of what it needs from the machine.
import { spellAdvice } from "#base/advice.ts";
import { join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { PathPolicy } from "../../policy/paths.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { findChromium, missingBrowser } from "../../tools/_engines/chromium/mod.ts";
import { installedServers } from "../../tools/_engines/lsp/mod.ts";
import { LANGUAGES, OCR_ENGINE, probeOcr } from "../../tools/_engines/ocr/mod.ts";
import { describeSandbox, runProgram } from "../../tools/_engines/process/mod.ts";
import { checkAstGrep } from "../../tools/_engines/syntax/mod.ts";
import { probeDesktop } from "../../tools/computer/_lib/support.ts";
import { missingFontWarning } from "../../tools/_engines/canvas/mod.ts";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { whyNoDisplay } from "#base/system/display.ts";
import { findSoundPlayers, PLAYER_NAMES } from "../../tools/ui/_lib/sound/players.ts";
import { callTool } from "../pipeline/call.ts";
import { type Check, ok, warning } from "./finding.ts";

const PATIENCE_MS = 20_000;

/** A real search of a file of our own, which the user's limits must not get in the way of. */
export const search: Check = async (scope) => {
  const settings = { ...scope.settings, deny: [], toolLists: [], format: "text" as const };
  const { failed, text } = await callTool(
    "fs_search_text",
    { query: "MIT License", path: join(PACKAGE_ROOT, "LICENSE") },
    { ...scope, settings, paths: new PathPolicy(settings, PACKAGE_ROOT) },
    { signal: AbortSignal.timeout(PATIENCE_MS), progress() {}, colour: false },
  );
  if (failed) throw new ToolError("unavailable", text);
  return ok("The bundled ripgrep runs.");
};

export const syntax: Check = async () => {
  await checkAstGrep(AbortSignal.timeout(PATIENCE_MS));
  return ok("The bundled ast-grep runs.");
};

export const sandbox: Check = async (scope) => {
  const { text, isMissing } = await describeSandbox(scope);
  return isMissing
    ? warning(text, 'Set up a sandbox, or set "sandbox" to "off" to do without one.')
    : ok(text);
};

/** Nobody needs a server for every language, so a missing one is no warning. */
export const languages: Check = (scope) => {
  const lines = installedServers(scope).map(({ language, program, advice }) =>
    `${language}: ${program ?? `no server. ${advice}`}`
  );
  return ok(lines.join("\n"));
};

export const pictures: Check = async () =>
  await missingFontWarning(["中"])
    ? warning("No font has Chinese characters, so they are drawn as boxes.", "Install Noto Sans CJK.")
    : ok("Drawing works, Chinese included.");

export const ocr: Check = () => {
  const error = probeOcr();
  if (error) throw error;
  return ok(`${OCR_ENGINE} and its data are in place: ${LANGUAGES.join(", ")}`);
};

export const browser: Check = async (scope) => {
  const path = await findChromium(scope);
  if (!path) {
    const { message, next } = missingBrowser(scope);
    return warning(message, spellAdvice(next, "cli"));
  }
  // On Windows, --version opens a window.
  if (IS_WINDOWS) return ok(path);
  try {
    const { code, stdout, stderr } = await runProgram({ command: [path, "--version"] }, {
      timeoutMs: PATIENCE_MS,
    });
    const said = (code === 0 ? stdout : stderr).trim().split("\n").at(-1);
    if (code === 0) return ok(`${path} (${said})`);
    throw new Error(said || "it gave no version");
  } catch (error) {
    const cure = 'Repair it, or run "codextools install-browser", or name another with --browser-path.';
    return warning(`${path} does not start: ${(error as Error).message}`, cure);
  }
};

export const display: Check = ({ env }) => {
  const why = whyNoDisplay(env);
  if (!why) {
    const variable = ["WAYLAND_DISPLAY", "DISPLAY"].find((name) => env[name]);
    return ok(variable ? `${variable} is ${env[variable]}` : "The system's own");
  }
  return warning(
    `No window can open: ${why}. Browsers run headless, and questions go to the client or the terminal.`,
    "For windows, start codextools in a desktop session, or under xvfb-run.",
  );
};

export const desktop: Check = async ({ env }) => {
  const { available, detail, next } = await probeDesktop(env);
  return available ? ok(detail) : warning(detail, next);
};

export const sound: Check = ({ env }) => {
  const [player] = findSoundPlayers(env);
  return player
    ? ok(`${player.path}; "codextools sound-beep" tries it`)
    : warning("No sound player is installed.", `Install one of these: ${PLAYER_NAMES.join(", ")}.`);
};
