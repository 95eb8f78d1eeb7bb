import { IS_WINDOWS } from "../policy/_base/platform.ts";

const SIGNAL_NUMBERS: Partial<Record<Deno.Signal, number>> = IS_WINDOWS
  ? { SIGINT: 2, SIGBREAK: 21 }
  : { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 };

/** Calls `stop` instead of dying, with the exit code that a shell expects for the signal. */
export function onStopSignal(stop: (exitCode: number) => void): void {
  for (const [name, number] of Object.entries(SIGNAL_NUMBERS)) {
    Deno.addSignalListener(name as Deno.Signal, () => stop(128 + number));
  }
}
