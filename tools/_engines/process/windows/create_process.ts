// Deno's own launcher can neither hide a console, nor put a program into a job before it runs.
import { type Handle, kernel32, lastError, wide } from "#base/system/win32.ts";
import type { Invocation } from "./invocation.ts";

export const CREATE_SUSPENDED = 4;
export const DETACHED_PROCESS = 8;
export const CREATE_BREAKAWAY_FROM_JOB = 0x100_0000;
export const CREATE_NO_WINDOW = 0x800_0000;

const CREATE_UNICODE_ENVIRONMENT = 0x400;
const EXTENDED_STARTUPINFO_PRESENT = 0x8_0000;
const STARTF_USESTDHANDLES = 0x100;
const HANDLE_FLAG_INHERIT = 1;
const ATTRIBUTE_HANDLE_LIST = 0x2_0002n;
const ATTRIBUTE_PSEUDOCONSOLE = 0x2_0016n;

const NOT_FOUND = [2, 3, 267];
const NOT_A_PROGRAM = [193, 216];
const REASONS: Record<number, string> = {
  5: "Windows denies access to it",
  225: "the antivirus program blocks it",
  740: "it needs an administrator's rights",
  1260: "a group policy blocks it",
};

/** Where a program reads and writes. */
export interface Connection {
  /** stdin, stdout and stderr, or none. */
  streams: Handle[];
  pseudoConsole?: Handle;
}

export interface Created {
  pid: number;
  process: Handle;
  thread: Handle;
}

/** Memory that Windows knows only by its address, which must not be collected during the call. */
const lent: ArrayBufferView[] = [];

function addressOf(memory: ArrayBufferView<ArrayBuffer>): bigint {
  lent.push(memory);
  return Deno.UnsafePointer.value(Deno.UnsafePointer.of(memory.buffer));
}

/** The program inherits no handle but those of `connection`. The caller closes the two that it gets. */
export function createProcess(invocation: Invocation, connection: Connection, flags: number): Created {
  const attributes = attributeList(connection);
  // A STARTUPINFOEXW. It always names streams, if only null ones, or the program would get our own.
  const startup = new DataView(new ArrayBuffer(112));
  startup.setUint32(0, startup.byteLength, true);
  startup.setUint32(60, STARTF_USESTDHANDLES, true);
  const { streams } = connection;
  streams.forEach((handle, index) => startup.setBigInt64(80 + 8 * index, handle, true));
  startup.setBigUint64(104, addressOf(attributes), true);
  const created = new BigInt64Array(3);
  try {
    const isStarted = kernel32().CreateProcessW(
      wide(invocation.file),
      wide(invocation.line),
      null,
      null,
      Number(streams.length > 0),
      flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
      wide(environmentBlock(invocation.env)),
      wide(invocation.cwd),
      startup.buffer,
      created,
    );
    if (!isStarted) throw explained(lastError("CreateProcess"));
  } finally {
    kernel32().DeleteProcThreadAttributeList(attributes);
    lent.length = 0;
  }
  return { process: created[0], thread: created[1], pid: Number(BigInt.asUintN(32, created[2])) };
}

function attributeList({ streams, pseudoConsole }: Connection): Uint8Array<ArrayBuffer> {
  const { InitializeProcThreadAttributeList, SetHandleInformation, UpdateProcThreadAttribute } = kernel32();
  const size = new BigUint64Array(1);
  InitializeProcThreadAttributeList(null, 2, 0, size);
  const list = new Uint8Array(new ArrayBuffer(Number(size[0])));
  InitializeProcThreadAttributeList(list, 2, 0, size);
  if (pseudoConsole) {
    UpdateProcThreadAttribute(list, 0, ATTRIBUTE_PSEUDOCONSOLE, pseudoConsole, 8n, null, null);
  }
  if (streams.length === 0) return list;
  // Windows refuses a list that names a handle twice.
  const handles = BigInt64Array.from(new Set(streams));
  for (const handle of handles) SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  const bytes = BigInt(handles.byteLength);
  UpdateProcThreadAttribute(list, 0, ATTRIBUTE_HANDLE_LIST, addressOf(handles), bytes, null, null);
  return list;
}

/** Windows wants the variables in the order of their names in capitals. */
function environmentBlock(env: Record<string, string>): string {
  const names = Object.keys(env).sort((a, b) => a.toUpperCase() < b.toUpperCase() ? -1 : 1);
  return names.map((name) => `${name}=${env[name]}\0`).join("");
}

function explained(error: Error & { number: number }): Error {
  if (NOT_FOUND.includes(error.number)) return new Deno.errors.NotFound();
  if (NOT_A_PROGRAM.includes(error.number)) return new Deno.errors.PermissionDenied();
  return error.number in REASONS ? new Error(REASONS[error.number]) : error;
}
