// The calls of the C library, on Linux and macOS, that Deno has no counterpart for or makes too slow.
import { once } from "../async/once.ts";
import { utf8 } from "../text/strings.ts";
import { IS_MACOS } from "./platform.ts";

const SIGNATURES = {
  access: { parameters: ["buffer", "i32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  ioctl: { parameters: ["i32", "usize"], result: "i32" },
  open: { parameters: ["buffer", "i32"], result: "i32" },
  pipe: { parameters: ["buffer"], result: "i32" },
  tcgetattr: { parameters: ["i32", "buffer"], result: "i32" },
  write: { parameters: ["i32", "buffer", "usize"], result: "isize" },
  // Only Linux has it.
  statx: { parameters: ["i32", "buffer", "i32", "u32", "buffer"], result: "i32", optional: true },
} as const;

export const libc: () => Deno.DynamicLibrary<typeof SIGNATURES>["symbols"] = once(() =>
  Deno.dlopen(IS_MACOS ? "libSystem.B.dylib" : "libc.so.6", SIGNATURES).symbols
);

export function cString(text: string): Uint8Array<ArrayBuffer> {
  return utf8(`${text}\0`) as Uint8Array<ArrayBuffer>;
}
