// Pipes to and from a program. Our end is overlapped, so that waiting on it takes no thread.
import { once } from "#base/async/once.ts";
import {
  GENERIC_READ,
  GENERIC_WRITE,
  type Handle,
  INVALID_HANDLE,
  kernel32,
  lastError,
  OPEN_EXISTING,
  wide,
} from "#base/system/win32.ts";
import { signalled } from "./signalled.ts";

const BUFFER_BYTES = 64 * 1024;
const PIPE_ACCESS = { inbound: 1, outbound: 2 };
const FILE_FLAG_OVERLAPPED = 0x4000_0000;
const FILE_FLAG_FIRST_PIPE_INSTANCE = 0x8_0000;
const PIPE_REJECT_REMOTE_CLIENTS = 8;
/** Programs ask about their pipes and set their modes, whichever way these run. */
const FILE_READ_AND_WRITE_ATTRIBUTES = 0x180;
const FILE_SHARE_READ_AND_WRITE = 3;

const TRANSFER = {
  parameters: ["isize", "isize", "buffer", "buffer", "buffer", "buffer", "u32", "buffer", "buffer"],
  result: "i32",
} as const;

/** Unlike ReadFile and WriteFile these return their status, which Deno cannot overwrite before we ask for it. */
const ntdll = once(() => Deno.dlopen("ntdll.dll", { NtReadFile: TRANSFER, NtWriteFile: TRANSFER }).symbols);

/** Memory that Windows is using, which must not be collected meanwhile. */
const lent = new Set<unknown>();

export function open(name: string, access: number, sharing: number): Handle {
  const handle = kernel32().CreateFileW(wide(name), access >>> 0, sharing, null, OPEN_EXISTING, 0, 0n);
  if (handle === INVALID_HANDLE) throw lastError("CreateFile");
  return handle;
}

export function openNullDevice(): Handle {
  return open("\\\\.\\NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ_AND_WRITE);
}

export class Pipe {
  /** The program's end. The caller closes it. */
  readonly theirs: Handle;
  readonly #ours: Handle;
  readonly #event: Handle;
  #transfer: Promise<unknown> | undefined;
  #isClosed = false;

  /** It has one instance, which is taken at once, so no other process can join by its name. */
  constructor(direction: "inbound" | "outbound") {
    const { CloseHandle, CreateEventW, CreateNamedPipeW } = kernel32();
    const name = `\\\\.\\pipe\\codextools-${crypto.randomUUID()}`;
    const mode = PIPE_ACCESS[direction] | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
    const size = BUFFER_BYTES;
    this.#ours = CreateNamedPipeW(wide(name), mode, PIPE_REJECT_REMOTE_CLIENTS, 1, size, size, 0, null);
    if (this.#ours === INVALID_HANDLE) throw lastError("CreateNamedPipe");
    try {
      const access = direction === "inbound" ? GENERIC_WRITE : GENERIC_READ;
      this.theirs = open(name, access | FILE_READ_AND_WRITE_ATTRIBUTES, 0);
    } catch (error) {
      CloseHandle(this.#ours);
      throw error;
    }
    this.#event = CreateEventW(null, 1, 0, null);
  }

  readable(): ReadableStream<Uint8Array<ArrayBuffer>> {
    const buffer = new Uint8Array(BUFFER_BYTES);
    let isCancelled = false;
    return new ReadableStream({
      type: "bytes",
      pull: async (controller) => {
        let count;
        while ((count = await this.#move("NtReadFile", buffer)) === 0);
        if (isCancelled) return;
        if (count !== undefined) return controller.enqueue(buffer.slice(0, count));
        controller.close();
        controller.byobRequest?.respond(0);
        await this.close();
      },
      cancel: () => {
        isCancelled = true;
        return this.close();
      },
    });
  }

  writable(): WritableStream<Uint8Array> {
    return new WritableStream({
      write: async (bytes) => {
        for (let at = 0; at < bytes.length;) {
          const count = await this.#move(
            "NtWriteFile",
            new Uint8Array(bytes.subarray(at, at + BUFFER_BYTES)),
          );
          if (count === undefined) throw new Deno.errors.BrokenPipe("The program no longer reads its input.");
          at += count;
        }
      },
      close: () => this.close(),
      abort: () => this.close(),
    });
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    const { CancelIoEx, CloseHandle } = kernel32();
    CancelIoEx(this.#ours, null);
    await this.#transfer;
    CloseHandle(this.#ours);
    CloseHandle(this.#event);
  }

  /** How many bytes were moved, or undefined once either end is closed. */
  async #move(
    call: "NtReadFile" | "NtWriteFile",
    bytes: Uint8Array<ArrayBuffer>,
  ): Promise<number | undefined> {
    if (this.#isClosed) return undefined;
    // An IO_STATUS_BLOCK. Going through `buffer` takes small arrays off V8's heap, where they could move.
    const outcome = new Int32Array(new ArrayBuffer(16));
    const memory = [outcome, new Uint8Array(bytes.buffer)] as const;
    const offset = new BigInt64Array(1);
    if (ntdll()[call](this.#ours, this.#event, null, null, ...memory, bytes.length, offset, null) < 0) {
      return undefined;
    }
    lent.add(memory);
    await (this.#transfer = signalled(this.#event));
    lent.delete(memory);
    const [status, , count] = outcome;
    return status < 0 ? undefined : count;
  }
}
