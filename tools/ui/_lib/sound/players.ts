import type { ToolError } from "#base/errors.ts";
import { IS_MACOS, IS_WINDOWS } from "#base/system/platform.ts";
import { type Environment, temporaryFolder } from "#base/files/places.ts";
import { findProgram, runProgram } from "../../../_engines/process/mod.ts";
import type { Context } from "../../../tool.ts";

/** How long past the sound's own length a player may take before it counts as stuck. */
const SLACK_MS = 10_000;

export interface SoundPlayer {
  name: string;
  path: string;
}

/** Best first. ffplay is left out, as it exits with 0 even when it could open no sound device. */
export const PLAYER_NAMES: string[] = IS_WINDOWS
  ? ["powershell"]
  : IS_MACOS
  ? ["afplay"]
  : ["paplay", "pw-play", "aplay", "play"];

/** The installed players, in the order in which `sound_beep` tries them. */
export function findSoundPlayers(env: Environment): SoundPlayer[] {
  return PLAYER_NAMES.flatMap((name) => {
    const path = findProgram(name, env);
    return path ? [{ name, path }] : [];
  });
}

/** Plays a WAV file's bytes through the first player that succeeds. `failures` says why the others did not. */
export async function playWave(
  wave: () => Uint8Array,
  lengthMs: number,
  ctx: Context,
): Promise<{ player?: string; failures: string[] }> {
  const players = findSoundPlayers(ctx.env);
  if (players.length === 0) {
    return { failures: [`no sound player is installed (${PLAYER_NAMES.join(", ")})`] };
  }
  const file = await Deno.makeTempFile({
    dir: temporaryFolder(ctx.env),
    prefix: "codextools-",
    suffix: ".wav",
  });
  try {
    await Deno.writeFile(file, wave());
    const failures: string[] = [];
    for (const { name, path } of players) {
      const failure = await play(path, file, lengthMs, ctx).catch((error: ToolError) =>
        error.code === "timeout" ? "did not finish" : `did not start (${error.message})`
      );
      ctx.signal.throwIfAborted();
      if (!failure) return { player: name, failures };
      failures.push(`${name} ${failure}`);
    }
    return { failures };
  } finally {
    await Deno.remove(file);
  }
}

/** Returns what went wrong, if anything. */
async function play(
  program: string,
  file: string,
  lengthMs: number,
  ctx: Context,
): Promise<string | undefined> {
  // The path travels in a variable, where PowerShell cannot take any of it for code.
  const script =
    "$ErrorActionPreference = 'Stop'; (New-Object Media.SoundPlayer $env:CODEXTOOLS_WAVE).PlaySync()";
  const args = IS_WINDOWS ? ["-NoProfile", "-NonInteractive", "-Command", script] : [file];
  const { code } = await runProgram(
    { command: [program, ...args], env: { ...ctx.env, CODEXTOOLS_WAVE: file } },
    { timeoutMs: lengthMs + SLACK_MS, signal: ctx.signal },
  );
  return code === 0 ? undefined : `exited with ${code}`;
}
