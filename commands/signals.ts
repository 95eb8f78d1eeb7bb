import { IS_WINDOWS } from "#base/system/platform.ts";
import { stopWaitingForReaders } from "./cli/output.ts";

const SIGNAL_NUMBERS: Partial<Record<Deno.Signal, number>> = IS_WINDOWS
  ? { SIGINT: 2, SIGBREAK: 21 }
  : { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 };

/** Calls `stop` instead of dying, with the exit code that a shell expects for the signal. */
export function onStopSignal(stop: (exitCode: number) => void): void {
  for (const [name, number] of Object.entries(SIGNAL_NUMBERS)) {
    Deno.addSignalListener(name as Deno.Signal, () => {
      stopWaitingForReaders();
      stop(128 + number);
    });
  }
}

/** A server holds other callers' work, so an error that no call caught is logged and does not end it. */
export function surviveStrayErrors(): void {
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    console.error(event.reason);
  });
  addEventListener("error", (event) => {
    event.preventDefault();
    console.error(event.error);
  });
}
