import * as z from "zod";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { counted, utf8 } from "#base/text/strings.ts";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { sleep } from "#base/async/waiting.ts";
import { playWave } from "./_lib/sound/players.ts";
import { type Tone, toneAsWave, totalMs } from "./_lib/sound/wave.ts";

export default defineTool({
  name: "sound_beep",
  level: "L4",
  description: "Play a tone, else ring the terminal's bell.",
  details:
    "`mode` is `player` (`winsound` on Windows), `terminal-bell` or `none`. With `none` the CLI exits with 1.",
  input: z.object({
    frequency: z.number().int().min(37).max(32_767).default(1200).describe("Hz"),
    duration_ms: rare(z.number().int().min(10).max(10_000).default(180)),
    repeat: z.number().int().min(1).max(20).default(1),
    interval_ms: rare(z.number().int().min(0).max(5000).default(80)),
  }),
  examples: [{ frequency: 880, repeat: 2 }],
  hints: { readOnly: true, destructive: false, openWorld: false },
  async run(tone, ctx) {
    const { player = null, failures } = await playWave(() => toneAsWave(tone), totalMs(tone), ctx);
    if (player) {
      return { played: true, mode: IS_WINDOWS ? "winsound" : "player", ...tone, player, reason: null };
    }
    const played = await ringTerminal(tone, ctx.signal);
    const reason = [...failures, ...played ? [] : ["there is no terminal to ring"]].join("; ");
    return { played, mode: played ? "terminal-bell" : "none", ...tone, player, reason };
  },
  cli: { exitCode: ({ played }) => played ? 0 : 1 },
  render({ played, player, reason, frequency, duration_ms, repeat }) {
    const times = repeat > 1 ? ` ${counted(repeat, "time")}` : "";
    if (player) return `Played ${frequency} Hz for ${duration_ms} ms${times} through ${player}.`;
    return played
      ? `Rang the terminal's bell${times} in place of the tone: ${reason}.`
      : `Nothing played: ${reason}.`;
  },
});

/** Goes to the terminal itself, since stdout may be a protocol or a pipe. False when there is none. */
async function ringTerminal(
  { repeat, duration_ms, interval_ms }: Tone,
  signal: AbortSignal,
): Promise<boolean> {
  using terminal = await Deno.open(IS_WINDOWS ? "\\\\.\\CONOUT$" : "/dev/tty", { write: true }).catch(() =>
    null
  );
  if (!terminal) return false;
  for (let turn = 0; turn < repeat; turn++) {
    if (turn > 0) await sleep(duration_ms + interval_ms, signal);
    await terminal.write(utf8("\x07"));
  }
  return true;
}
