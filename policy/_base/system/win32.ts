// The calls of Windows that Deno has no counterpart for. Their names and numbers are Microsoft's.
// Structures are laid out for 64 bits, as Deno exists for no other Windows.
import { once } from "../async/once.ts";

export type Handle = bigint;

export const INVALID_HANDLE: Handle = -1n;
export const GENERIC_READ = 0x8000_0000;
export const GENERIC_WRITE = 0x4000_0000;
export const OPEN_EXISTING = 3;

const HANDLE = "isize";

const KERNEL32 = {
  AssignProcessToJobObject: { parameters: [HANDLE, HANDLE], result: "i32" },
  CancelIoEx: { parameters: [HANDLE, "buffer"], result: "i32" },
  CloseHandle: { parameters: [HANDLE], result: "i32" },
  ClosePseudoConsole: { parameters: [HANDLE], result: "void", optional: true, nonblocking: true },
  CreateEventW: { parameters: ["buffer", "i32", "i32", "buffer"], result: HANDLE },
  CreateFileW: { parameters: ["buffer", "u32", "u32", "buffer", "u32", "u32", HANDLE], result: HANDLE },
  CreateJobObjectW: { parameters: ["buffer", "buffer"], result: HANDLE },
  CreateNamedPipeW: {
    parameters: ["buffer", "u32", "u32", "u32", "u32", "u32", "u32", "buffer"],
    result: HANDLE,
  },
  CreateProcessW: {
    parameters: [
      "buffer",
      "buffer",
      "buffer",
      "buffer",
      "i32",
      "u32",
      "buffer",
      "buffer",
      "buffer",
      "buffer",
    ],
    result: "i32",
  },
  CreatePseudoConsole: {
    parameters: ["u32", HANDLE, HANDLE, "u32", "buffer"],
    result: "i32",
    optional: true,
  },
  DeleteProcThreadAttributeList: { parameters: ["buffer"], result: "void" },
  GetDriveTypeW: { parameters: ["buffer"], result: "u32" },
  GetExitCodeProcess: { parameters: [HANDLE, "buffer"], result: "i32" },
  GetFileAttributesW: { parameters: ["buffer"], result: "i32" },
  GetLastError: { parameters: [], result: "u32" },
  GetOEMCP: { parameters: [], result: "u32" },
  InitializeProcThreadAttributeList: { parameters: ["buffer", "u32", "u32", "buffer"], result: "i32" },
  OpenProcess: { parameters: ["u32", "i32", "u32"], result: HANDLE },
  QueryFullProcessImageNameW: { parameters: [HANDLE, "u32", "buffer", "buffer"], result: "i32" },
  QueryInformationJobObject: { parameters: [HANDLE, "u32", "buffer", "u32", "buffer"], result: "i32" },
  RegisterWaitForSingleObject: {
    parameters: ["buffer", HANDLE, "function", "usize", "u32", "u32"],
    result: "i32",
  },
  ResumeThread: { parameters: [HANDLE], result: "i32" },
  SetConsoleCtrlHandler: { parameters: ["function", "i32"], result: "i32" },
  SetFileAttributesW: { parameters: ["buffer", "u32"], result: "i32" },
  SetHandleInformation: { parameters: [HANDLE, "u32", "u32"], result: "i32" },
  SetInformationJobObject: { parameters: [HANDLE, "u32", "buffer", "u32"], result: "i32" },
  TerminateJobObject: { parameters: [HANDLE, "u32"], result: "i32" },
  TerminateProcess: { parameters: [HANDLE, "u32"], result: "i32" },
  UnregisterWait: { parameters: [HANDLE], result: "i32" },
  UpdateProcThreadAttribute: {
    parameters: ["buffer", "u32", "usize", "isize", "usize", "buffer", "buffer"],
    result: "i32",
  },
  WaitForSingleObject: { parameters: [HANDLE, "u32"], result: "u32" },
} as const;

export const kernel32: () => Deno.DynamicLibrary<typeof KERNEL32>["symbols"] = once(() => {
  const { symbols } = Deno.dlopen("kernel32.dll", KERNEL32);
  // Whatever Deno prepares at a function's first call must not come between a failure and its reason.
  symbols.GetLastError();
  return symbols;
});

/** Text as Windows takes it: UTF-16 with a NUL at the end. */
export function wide(text: string): Uint16Array<ArrayBuffer> {
  const units = new Uint16Array(text.length + 1);
  for (let at = 0; at < text.length; at++) units[at] = text.charCodeAt(at);
  return units;
}

/** The reason for the call that has just failed. */
export function lastError(call: string): Error & { number: number } {
  const number = kernel32().GetLastError();
  return Object.assign(new Error(`${call} failed (os error ${number})`), { number });
}
