import { ToolError } from "#base/errors.ts";
import { once } from "#base/async/once.ts";
import { GENERIC_READ, GENERIC_WRITE, type Handle, kernel32 } from "#base/system/win32.ts";
import type { TerminalSize } from "../launch.ts";
import { open } from "./pipes.ts";

const unavailable = (why: string): ToolError =>
  new ToolError("unavailable", `No terminal could be made: ${why}.`, "Start the program without tty.");

export function createPseudoConsole({ cols, rows }: TerminalSize, [input, output]: Handle[]): Handle {
  // Whoever started us may have turned Ctrl+C off, and the program would inherit that.
  kernel32().SetConsoleCtrlHandler(null, 0);
  const made = new BigInt64Array(1);
  if (kernel32().CreatePseudoConsole?.(rows << 16 | cols, input, output, 0, made) === 0) return made[0];
  throw unavailable("that needs Windows 10 of version 1809 or later");
}

/**
 * The streams to hand to a program on a pseudo console. Windows gives it that console's own if it is handed none.
 * Wine 10 does not, but has devices that stand for the console of whoever uses them.
 */
export const terminalStreams: () => Handle[] = once(() => {
  const wine_get_version = { parameters: [], result: "pointer", optional: true } as const;
  if (!Deno.dlopen("ntdll.dll", { wine_get_version }).symbols.wine_get_version) return [];
  try {
    return ["Input", "Output", "Output"].map((name) =>
      open(`\\\\?\\GLOBALROOT\\Device\\ConDrv\\${name}`, GENERIC_READ | GENERIC_WRITE, 0)
    );
  } catch {
    throw unavailable("Wine makes one only for a program that has a console itself");
  }
});
