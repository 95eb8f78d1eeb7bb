// Which paths git tracks, read from its index: https://git-scm.com/docs/index-format
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { gitFoldersOf, textOrNothing } from "./repository.ts";

const MAX_INDEX_BYTES = 256 * 1024 * 1024;
const HEADER_BYTES = 12;
/** An entry starts with the file's times, mode and size, which its hash and two bytes of flags follow. */
const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;

/** The files that one repository tracks, and the folders that hold them. */
export class TrackedPaths {
  #paths = new Set<string>();
  /** Tells the index that was read from a later one. */
  #stamp = "";
  #isChecked = false;

  constructor(private readonly dotGit: string) {}

  /** Makes the next question look whether the index has changed. */
  expire(): void {
    this.#isChecked = false;
  }

  /** The path is relative to the repository's top, with slashes. */
  has(path: string): boolean {
    if (!this.#isChecked) this.#refresh();
    return this.#paths.has(Buffer.from(path).toString("latin1"));
  }

  #refresh(): void {
    this.#isChecked = true;
    const { gitFolder: own, commonFolder: common } = gitFoldersOf(this.dotGit);
    try {
      const { ino, size, mtime } = Deno.statSync(join(own, "index"));
      const stamp = `${ino} ${size} ${mtime?.getTime()}`;
      if (stamp === this.#stamp) return;
      [this.#stamp, this.#paths] = [stamp, new Set()];
      const hashBytes = /objectformat\s*=\s*sha256/i.test(textOrNothing(join(common, "config"))) ? 32 : 20;
      for (const { name } of Deno.readDirSync(own)) {
        // With core.splitIndex, most entries are in a second file.
        if (!/^(index|sharedindex\.\w+)$/.test(name)) continue;
        for (const path of pathsIn(join(own, name), hashBytes)) this.#add(path);
      }
    } catch {
      // Without a readable index, the ignore rules alone decide.
    }
  }

  #add(path: string): void {
    for (
      let at = path;
      at !== "" && !this.#paths.has(at);
      at = at.slice(0, Math.max(0, at.lastIndexOf("/")))
    ) {
      this.#paths.add(at);
    }
  }
}

/** Each character of a path stands for one byte, as version 4 shares bytes between neighbouring paths. */
function* pathsIn(file: string, hashBytes: number): Generator<string> {
  const info = lstat(file);
  if (!info?.isFile || info.size > MAX_INDEX_BYTES) return;
  const bytes = Deno.readFileSync(file);
  const index = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const text = index.toString("latin1");
  if (!text.startsWith("DIRC")) return;
  const sharesBytes = index.readUInt32BE(4) === 4;
  let path = "";
  for (let start = HEADER_BYTES, left = index.readUInt32BE(8); left > 0; left--) {
    let at = start + STAT_BYTES + hashBytes;
    at += index.readUInt16BE(at) & HAS_MORE_FLAGS ? 4 : 2;
    let dropped = path.length;
    if (sharesBytes) {
      dropped = index[at] & 0x7f;
      while (index[at++] & 0x80) dropped = (dropped + 1) * 0x80 + (index[at] & 0x7f);
    }
    const end = text.indexOf("\0", at);
    if (end < 0) return;
    path = path.slice(0, path.length - dropped) + text.slice(at, end);
    yield path;
    // The earlier versions pad each entry with NULs to a multiple of eight bytes.
    start = sharesBytes ? end + 1 : start + ((end - start + 8) & ~7);
  }
}
