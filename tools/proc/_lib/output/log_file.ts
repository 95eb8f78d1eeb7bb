// The files that hold whole logs.
import { join } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { utf8 } from "#base/text/strings.ts";
import { makePrivateFolder } from "#base/files/private_folder.ts";
import { everyState } from "./plain_text.ts";

export const LOG_FILE_BYTES = 256 * 1024 * 1024;
const KEPT = { days: 7, files: 1000, bytes: 1024 * 1024 * 1024 };
const DAY_MS = 24 * 60 * 60 * 1000;
/** Not `.log`, which a deny rule may well name. */
const LOG_NAME = /^[\da-f]{8}\.txt$/;

/** A new log file. Making or writing one throws if the disk refuses. */
export class LogFile {
  readonly path: string;
  readonly #file: Deno.FsFile;

  constructor(folder: string) {
    makePrivateFolder(folder);
    prune(folder);
    this.path = join(folder, `${crypto.randomUUID().slice(0, 8)}.txt`);
    this.#file = Deno.openSync(this.path, { write: true, createNew: true, mode: 0o600 });
  }

  /** A NUL would make the file binary to the file tools. */
  write(text: string): void {
    let bytes = utf8(everyState(text).replaceAll("\0", "␀"));
    while (bytes.length > 0) bytes = bytes.subarray(this.#file.writeSync(bytes));
  }

  close(): void {
    // Unlike `close`, this may be called twice.
    this.#file[Symbol.dispose]();
  }

  discard(): void {
    this.close();
    remove(this.path);
  }
}

/** Removes the oldest logs, so that the rest and a new one stay within the limits. */
function prune(folder: string): void {
  const logs = [...Deno.readDirSync(folder)].flatMap(({ name }) => {
    const info = LOG_NAME.test(name) && lstat(join(folder, name));
    return info ? [{ name, size: info.size, writtenAt: info.mtime?.getTime() ?? 0 }] : [];
  }).sort((a, b) => b.writtenAt - a.writtenAt);
  let bytes = LOG_FILE_BYTES;
  for (const [index, { name, size, writtenAt }] of logs.entries()) {
    bytes += size;
    const isOld = Date.now() - writtenAt > KEPT.days * DAY_MS;
    if (isOld || index + 1 >= KEPT.files || bytes > KEPT.bytes) remove(join(folder, name));
  }
}

function remove(path: string): void {
  try {
    Deno.removeSync(path);
  } catch {
    // Another server was quicker.
  }
}
