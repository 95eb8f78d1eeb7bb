// `lstat` for a walk of many files. On Linux it calls `statx` itself, which takes half of Deno's time, and tells
// the time of a change in nanoseconds where Deno rounds it to a second.
import { isMissing } from "#base/errors.ts";
import { libc } from "#base/system/libc.ts";
import { IS_LINUX } from "#base/system/platform.ts";
import { childPath } from "./tree.ts";

/** A time in whole seconds may stay the same through later writes for this long, as FAT counts in steps of two. */
const COARSE_STEP_MS = 2100;
/** The kernel's clock for files ticks at least 100 times a second. */
const FINE_STEP_MS = 25;

const [AT_SYMLINK_NOFOLLOW, STATX_BASIC_AND_BIRTH, STATX_BIRTH] = [0x100, 0xfff, 0x800];
const O_PATH_AND_CLOEXEC = 0o12000000;
/** Places in `struct statx`, in words of 32 bits. A time is two words of seconds and one of nanoseconds. */
const AT = { mask: 0, uid: 5, gid: 6, mode: 7, ino: 8, size: 10, born: 20, ctime: 24, mtime: 28 };
const TYPES: Record<number, Facts["type"]> = { 0o10: "file", 0o04: "directory", 0o12: "link" };

export interface Facts {
  type: "file" | "directory" | "link" | "special";
  mode: number;
  size: number;
  mtime: number;
  ctime: number;
  /** From this time on, any further change of the entry gets another `ctime`. */
  settlesAt: number;
  born: number;
  ino: number;
  uid: number | null;
  gid: number | null;
}

const encoder = new TextEncoder();
const nameBytes = new Uint8Array(4097);
const answer = new Uint8Array(256);
const words = new Uint32Array(answer.buffer);
/** Each look overwrites the one before it. */
const facts = {} as Facts;

function setName(name: string): Uint8Array<ArrayBuffer> {
  let at = 0;
  for (let unit; at < name.length && at < 4096 && (unit = name.charCodeAt(at)) < 0x80; at++) {
    nameBytes[at] = unit;
  }
  if (at < name.length) at = encoder.encodeInto(name, nameBytes.subarray(0, -1)).written;
  nameBytes[at] = 0;
  return nameBytes;
}

const numberAt = (at: number): number => words[at] + (words[at + 1] | 0) * 2 ** 32;
const timeAt = (at: number): number => numberAt(at) * 1000 + Math.floor(words[at + 2] / 1e6);

/** A folder whose entries are being looked at. The top listing's folder is "". */
export class OpenFolder implements Disposable {
  readonly #descriptor: number;
  readonly #statx = IS_LINUX ? libc().statx : null;

  constructor(private readonly path: string) {
    this.#descriptor = this.#statx ? libc().open(setName(path || "/"), O_PATH_AND_CLOEXEC) : -1;
  }

  /** The facts are valid until the next look. Undefined if there is no such entry. */
  look(name: string): Facts | "unreadable" | undefined {
    const hasFailed = this.#descriptor < 0 ||
      this.#statx!(this.#descriptor, setName(name), AT_SYMLINK_NOFOLLOW, STATX_BASIC_AND_BIRTH, answer) < 0;
    if (hasFailed) return lookWithDeno(childPath(this.path, name));
    facts.type = TYPES[words[AT.mode] >> 12 & 0o17] ?? "special";
    facts.mode = words[AT.mode] & 0o7777;
    facts.size = numberAt(AT.size);
    facts.mtime = timeAt(AT.mtime);
    facts.ctime = timeAt(AT.ctime);
    facts.settlesAt = facts.ctime + (words[AT.ctime + 2] === 0 ? COARSE_STEP_MS : FINE_STEP_MS);
    facts.born = words[AT.mask] & STATX_BIRTH ? timeAt(AT.born) : 0;
    facts.ino = words[AT.ino] + words[AT.ino + 1] * 2 ** 32;
    facts.uid = words[AT.uid];
    facts.gid = words[AT.gid];
    return facts;
  }

  [Symbol.dispose](): void {
    if (this.#descriptor >= 0) libc().close(this.#descriptor);
  }
}

function lookWithDeno(path: string): Facts | "unreadable" | undefined {
  try {
    const { isFile, isDirectory, isSymlink, mode, size, mtime, ctime, birthtime, ino, uid, gid } = Deno
      .lstatSync(path);
    const changed = (ctime ?? mtime)?.getTime() ?? 0;
    return {
      type: isFile ? "file" : isDirectory ? "directory" : isSymlink ? "link" : "special",
      mode: (mode ?? 0o666) & 0o7777,
      size,
      mtime: mtime?.getTime() ?? 0,
      ctime: changed,
      settlesAt: changed + COARSE_STEP_MS,
      born: birthtime?.getTime() ?? 0,
      ino: ino ?? 0,
      uid,
      gid,
    };
  } catch (error) {
    // A name that is not UTF-8 is listed with U+FFFD in it, and is not found by that name.
    return isMissing(error) && !path.includes("\ufffd") ? undefined : "unreadable";
  }
}
