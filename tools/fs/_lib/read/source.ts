/** Bytes that can be read at any offset. */
export interface ByteSource {
  size: number;
  /** Names this very content, for remembering where its lines are. Absent if it is not worth remembering. */
  identity?: string;
  /** All of it, if it is in memory. */
  whole?: Uint8Array;
  /** Fills the buffer as far as the content goes, and returns the length. */
  readAt(buffer: Uint8Array, offset: number): number;
  /** Up to `size` bytes from the offset. */
  slice(offset: number, size: number): Uint8Array;
  [Symbol.dispose](): void;
}

const READ_WHOLE_BYTES = 256 * 1024;

export function memorySource(bytes: Uint8Array): ByteSource {
  const slice = (offset: number, size: number): Uint8Array => bytes.subarray(offset, offset + size);
  return {
    size: bytes.length,
    whole: bytes,
    readAt(buffer, offset) {
      const part = slice(offset, buffer.length);
      buffer.set(part);
      return part.length;
    },
    slice,
    [Symbol.dispose]() {},
  };
}

/** A regular file as it is now. What is appended later is not seen, so a growing log gives a consistent reply. */
export function fileSource(path: string, { size, dev, ino, mtime, ctime }: Deno.FileInfo): ByteSource {
  // This also serves the files of /proc, which claim to be empty.
  if (size <= READ_WHOLE_BYTES) return memorySource(Deno.readFileSync(path));
  const file = Deno.openSync(path);
  const readAt = (buffer: Uint8Array, offset: number): number => {
    const wanted = buffer.subarray(0, Math.max(0, size - offset));
    file.seekSync(offset, Deno.SeekMode.Start);
    let filled = 0;
    for (let length; filled < wanted.length && (length = file.readSync(wanted.subarray(filled)));) {
      filled += length;
    }
    return filled;
  };
  return {
    size,
    identity: [path, dev, ino, size, mtime?.getTime(), ctime?.getTime()].join(),
    readAt,
    slice(offset, length) {
      const buffer = new Uint8Array(length);
      return buffer.subarray(0, readAt(buffer, offset));
    },
    [Symbol.dispose]: () => file.close(),
  };
}
