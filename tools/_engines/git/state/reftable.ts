// Reads refs that are kept in tables: https://git-scm.com/docs/reftable
import { inflateSync } from "node:zlib";
import { type GitFolder, textIn } from "./git_folder.ts";
import type { Refs, StashEntry } from "./refs.ts";

const [REF_BLOCK, LOG_BLOCK] = [0x72, 0x67];
const BLOCK_HEADER_BYTES = 4;
/** A footer repeats the file's header, and adds five positions and a checksum. */
const FOOTER_EXTRA_BYTES = 44;
const DELETION = 0;

class Reader {
  constructor(readonly bytes: Uint8Array, public at = 0) {}

  take(length: number): Uint8Array {
    return this.bytes.subarray(this.at, this.at += length);
  }

  number(length: number): number {
    return this.take(length).reduce((sum, byte) => sum * 256 + byte, 0);
  }

  varint(): number {
    let value = this.bytes[this.at] & 0x7f;
    while (this.bytes[this.at++] & 0x80) value = (value + 1) * 0x80 + (this.bytes[this.at] & 0x7f);
    return value;
  }

  text(): string {
    return new TextDecoder().decode(this.take(this.varint()));
  }

  /** Yields each record's key and type, and the caller reads its value. A table of offsets ends the block. */
  *records(blockEnd: number): Generator<[key: Uint8Array, type: number]> {
    const end = blockEnd - 2 - 3 * new Reader(this.bytes, blockEnd - 2).number(2);
    for (let key = new Uint8Array(); this.at < end;) {
      const [shared, lengthAndType] = [this.varint(), this.varint()];
      key = Uint8Array.of(...key.subarray(0, shared), ...this.take(lengthAndType >> 3));
      yield [key, lengthAndType & 7];
    }
  }
}

/** All refs, and the log of the one that is named. A later table overrides an earlier one. */
export async function readReftables(folder: GitFolder, logged: string): Promise<Refs> {
  const values = new Map<string, string>();
  const log = new Map<string, StashEntry>();
  for (const name of (await textIn(folder, "reftable/tables.list")).split("\n").filter(Boolean)) {
    const bytes = await folder.read(`reftable/${name}`);
    if (!bytes) throw new Error(`The table ${name} of git's refs is missing.`);
    readTable(bytes, values, log, logged);
  }
  // Keys sort from the newest to the oldest.
  return { values, stash: [...log.keys()].sort().reverse().map((key) => log.get(key)!) };
}

function readTable(
  bytes: Uint8Array,
  values: Refs["values"],
  log: Map<string, StashEntry>,
  logged: string,
): void {
  const headerBytes = bytes[4] === 1 ? 24 : 28;
  const idBytes = headerBytes === 28 && String.fromCharCode(...bytes.subarray(24, 28)) === "s256" ? 32 : 20;
  const footer = bytes.length - headerBytes - FOOTER_EXTRA_BYTES;
  const decode = (key: Uint8Array): string => new TextDecoder().decode(key);
  for (let at = headerBytes; at < footer;) {
    // The first block's length counts the file's header.
    const start = at === headerBytes ? 0 : at;
    const reader = new Reader(bytes, at + 1);
    const [kind, length] = [bytes[at], reader.number(3)];
    if (kind === LOG_BLOCK) {
      const { buffer, engine } = inflateSync(bytes.subarray(reader.at, footer), {
        info: true,
      }) as unknown as {
        buffer: Uint8Array;
        engine: { bytesWritten: number };
      };
      const block = new Reader(buffer);
      for (const [key, type] of block.records(buffer.length)) {
        const entry = type === DELETION ? undefined : logEntry(block, idBytes);
        if (decode(key.subarray(0, -9)) !== logged) continue;
        if (entry && /[^0]/.test(entry.id)) log.set(key.toHex(), entry);
        else log.delete(key.toHex());
      }
      at += BLOCK_HEADER_BYTES + engine.bytesWritten;
    } else {
      for (const [key, type] of kind === REF_BLOCK ? reader.records(start + length) : []) {
        reader.varint();
        if (type === DELETION) values.delete(decode(key));
        else if (type === 3) values.set(decode(key), `ref: ${reader.text()}`);
        // Type 2 adds the id of what a tag points at.
        else values.set(decode(key), reader.take(idBytes * type).subarray(0, idBytes).toHex());
      }
      at = Math.max(at + 1, start + length);
    }
    while (at < footer && bytes[at] === 0) at++;
  }
}

function logEntry(block: Reader, idBytes: number): StashEntry {
  const id = block.take(2 * idBytes).subarray(idBytes).toHex();
  const [_name, _email, time, _zone] = [block.text(), block.text(), block.varint(), block.take(2)];
  return { id, time, message: block.text().trimEnd() };
}
