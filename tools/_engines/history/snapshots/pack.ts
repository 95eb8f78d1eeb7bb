// The contents of a project's snapshots. `NAME.pack` is a row of zstd frames. `index` is a log of lines that
// starts with "pack NAME". Both only grow, and frames are flushed before their lines are written, so a kill or a
// power cut leaves at worst bytes that no line refers to. Reading takes no lock; writing needs the store's.
import { join } from "node:path";
import { zstdDecompressSync } from "node:zlib";
import { Pacer } from "#base/async/waiting.ts";
import { isMissing, ToolError } from "#base/errors.ts";
import { lstat, namesIn, readJson, removeIfThere } from "#base/files/entries.ts";
import { overwriteText, replaceText, writeFully } from "#base/files/flush.ts";
import { utf8 } from "#base/text/strings.ts";
import { hashBytes } from "../../transaction/internals.ts";
import { frameOf, joinBytes } from "./frames.ts";

const BYTES_PER_WRITE = 1024 * 1024;
const SEAL_LENGTH = 100;
const PRIVATE_FILE = { create: true, append: true, mode: 0o600 };

export class DamagedSnapshot extends ToolError {
  constructor(what: string) {
    super("failed", `The stored copy of ${what} is damaged or gone.`, "Nothing was changed.");
  }
}

/** Some bytes of a file, or fewer if it is shorter or gone. */
function bytesAt(path: string, offset: number, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  let filled = 0;
  try {
    using file = Deno.openSync(path);
    file.seekSync(offset, Deno.SeekMode.Start);
    for (let count; filled < size && (count = file.readSync(bytes.subarray(filled)));) filled += count;
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  return bytes.subarray(0, filled);
}

function append(path: string, pieces: Uint8Array[], flush: boolean): void {
  using file = Deno.openSync(path, PRIVATE_FILE);
  writeFully(file, joinBytes(pieces));
  if (flush) file.syncDataSync();
}

/** Contents by their hash, each stored once. */
export class Pack {
  /** The hash of the newest snapshot, from which the next one learns what it need not read again. */
  latest: string | undefined;
  pruned = { time: 0, size: 0 };
  size = 0;
  #name = "";
  #frames = new Map<string, [offset: number, size: number]>();
  #indexed = 0;
  #isWriting = false;
  #unwrittenLines: string[] = [];
  #unwrittenFrames: Uint8Array[] = [];
  #writtenSize = 0;
  #flushedSize = 0;
  readonly #indexFile: string;
  /** Holds the pack's size and time as we last left it. If they differ, something else has written to it. */
  readonly #sealFile: string;

  constructor(private readonly folder: string) {
    this.#indexFile = join(folder, "index");
    this.#sealFile = join(folder, "seal");
  }

  get #packFile(): string {
    return join(this.folder, `${this.#name}.pack`);
  }

  async startWriting(): Promise<void> {
    const indexSize = this.#catchUp();
    if (!this.#name) return await this.#startAnew(new Set());
    this.#isWriting = true;
    // A kill or a power cut can leave the last line cut short.
    if (this.#indexed < indexSize) Deno.truncateSync(this.#indexFile, this.#indexed);
    if (readJson(this.#sealFile) !== this.#seal()) await this.verify();
  }

  /** What was not flushed is forgotten. */
  stopWriting(): void {
    if (this.#unwrittenLines.length > 0) this.#name = "";
    [this.#isWriting, this.#unwrittenLines, this.#unwrittenFrames] = [false, [], []];
  }

  has(hash: string): boolean {
    if (!this.#frames.has(hash) && !this.#isWriting) this.#catchUp();
    return this.#frames.has(hash);
  }

  /** The compressed size, or 0 for what is not stored. */
  sizeOf(hash: string): number {
    return this.#frames.get(hash)?.[1] ?? 0;
  }

  /** Stores the bytes unless they are there, and returns their hash. */
  add(bytes: Uint8Array): string {
    const hash = hashBytes(bytes);
    if (!this.#frames.has(hash)) this.addFrame(hash, frameOf(bytes));
    return hash;
  }

  addFrame(hash: string, frame: Uint8Array): void {
    if (this.#frames.has(hash)) return;
    this.#unwrittenFrames.push(frame);
    this.#frames.set(hash, [this.size, frame.length]);
    this.#unwrittenLines.push(`${hash} ${this.size} ${frame.length}`);
    this.size += frame.length;
    if (this.size - this.#writtenSize > BYTES_PER_WRITE) this.#writeFrames(false);
  }

  /** The bytes, checked against their hash. Undefined if they are damaged or gone. */
  read(hash: string): Uint8Array | undefined {
    let bytes = this.#intact(hash);
    if (!bytes && !this.#isWriting) {
      this.#catchUp();
      bytes = this.#intact(hash);
    }
    // This makes the next writer check every frame, so that no later snapshot relies on a damaged one.
    if (!bytes && this.#frames.has(hash)) removeIfThere(this.#sealFile);
    return bytes;
  }

  /** As `read`. `what` names the bytes in the error. */
  require(hash: string, what: string): Uint8Array {
    const bytes = this.read(hash);
    if (!bytes) throw new DamagedSnapshot(what);
    return bytes;
  }

  /** Forgets each frame that is damaged, so that the next snapshot stores its file again. Returns their number. */
  async verify(): Promise<number> {
    const pacer = new Pacer();
    let damaged = 0;
    for (const hash of [...this.#frames.keys()]) {
      if (pacer.isOver) await pacer.pass();
      if (this.#intact(hash)) continue;
      this.#log(`damaged ${hash}`);
      damaged++;
    }
    this.flush();
    this.#writeSeal();
    return damaged;
  }

  setLatest(hash: string): void {
    if (hash !== this.latest) this.#log(`latest ${hash}`);
  }

  notePruned(): void {
    this.#log(`pruned ${Date.now()} ${this.size}`);
    this.flush();
  }

  /** Drops all other contents. That means copying these, so a little waste may be left as it is. */
  async keepOnly(hashes: Set<string>, mayLeaveWaste: boolean): Promise<void> {
    // This comes first, so that a copy that fails for lack of space is not tried again at every call.
    this.notePruned();
    const needed = hashes.values().reduce((sum, hash) => sum + this.sizeOf(hash), 0);
    if (needed < this.size * (mayLeaveWaste ? 0.9 : 1)) await this.#startAnew(hashes);
  }

  /** Waits until all that was added is on the disk. */
  flush(): void {
    if (this.#unwrittenLines.length === 0) return;
    const hasGrown = this.size > this.#flushedSize;
    if (hasGrown) this.#writeFrames(true);
    const lines = utf8(`${this.#unwrittenLines.join("\n")}\n`);
    append(this.#indexFile, [lines], true);
    this.#indexed += lines.length;
    [this.#unwrittenLines, this.#flushedSize] = [[], this.size];
    if (hasGrown) this.#writeSeal();
  }

  #writeFrames(flush: boolean): void {
    try {
      append(this.#packFile, this.#unwrittenFrames, flush);
    } catch (error) {
      // What did fit would keep a full disk full. Nothing that was added since the last flush is valid now.
      Deno.truncateSync(this.#packFile, this.#flushedSize);
      [this.#name, this.#unwrittenLines, this.#unwrittenFrames] = ["", [], []];
      this.#catchUp();
      throw error;
    }
    [this.#unwrittenFrames, this.#writtenSize] = [[], this.size];
  }

  #seal(): string {
    const info = lstat(this.#packFile);
    return `${this.#name} ${info?.size} ${info?.mtime?.getTime()}`;
  }

  #writeSeal(): void {
    overwriteText(this.#sealFile, JSON.stringify(this.#seal()).padEnd(SEAL_LENGTH));
  }

  #log(line: string): void {
    this.#learn(line);
    this.#unwrittenLines.push(line);
  }

  /** Reads what other processes have added to the index since this one last looked. Returns its size. */
  #catchUp(): number {
    const indexSize = lstat(this.#indexFile)?.size ?? 0;
    const head = new TextDecoder().decode(bytesAt(this.#indexFile, 0, 64));
    const name = head.match(/^pack ([\w-]+)\n/)?.[1] ?? "";
    const packSize = name ? lstat(join(this.folder, `${name}.pack`))?.size ?? 0 : 0;
    if (name !== this.#name || !name || packSize < this.size || indexSize < this.#indexed) {
      this.#frames.clear();
      [this.#indexed, this.latest] = [0, undefined];
    }
    this.#name = name;
    this.size = this.#writtenSize = this.#flushedSize = packSize;
    if (!name || indexSize === this.#indexed) return indexSize;
    const news = new TextDecoder().decode(bytesAt(this.#indexFile, this.#indexed, indexSize - this.#indexed));
    for (const line of news.split("\n").slice(0, -1)) {
      if (!this.#learn(line)) break;
      this.#indexed += line.length + 1;
    }
    return indexSize;
  }

  /** False for a line that cannot be true. */
  #learn(line: string): boolean {
    const [first, second, third] = line.split(" ");
    if (first === "latest") this.latest = second;
    else if (first === "pruned") this.pruned = { time: Number(second), size: Number(third) };
    else if (first === "damaged") {
      this.#frames.delete(second);
      this.latest = undefined;
    } else if (Number(second) + Number(third) <= this.size) {
      this.#frames.set(first, [Number(second), Number(third)]);
    } else return first === "pack";
    return true;
  }

  #frame(hash: string): Uint8Array | undefined {
    const place = this.#frames.get(hash);
    if (place && place[0] >= this.#writtenSize) this.#writeFrames(false);
    return place && bytesAt(this.#packFile, ...place);
  }

  #intact(hash: string): Uint8Array | undefined {
    const frame = this.#frame(hash);
    try {
      // A small result is part of a far larger buffer, which a plan of many files must not keep alive.
      const bytes = frame && new Uint8Array(zstdDecompressSync(frame));
      return bytes && hashBytes(bytes) === hash ? bytes : undefined;
    } catch {
      return undefined;
    }
  }

  /** Copies these contents into a new pack, which takes over at the moment that its index is renamed. */
  async #startAnew(hashes: Set<string>): Promise<void> {
    const name = crypto.randomUUID();
    const lines = [`pack ${name}`];
    const pacer = new Pacer();
    let size = 0;
    try {
      using pack = Deno.openSync(join(this.folder, `${name}.pack`), PRIVATE_FILE);
      for (const hash of hashes) {
        if (pacer.isOver) await pacer.pass();
        const frame = this.#frame(hash);
        if (!frame) continue;
        writeFully(pack, frame);
        lines.push(`${hash} ${size} ${frame.length}`);
        size += frame.length;
      }
      await pack.syncData();
      // The newest snapshot can stand for unchanged files only if all that it refers to is kept.
      if (this.latest && hashes.has(this.latest)) lines.push(`latest ${this.latest}`);
      // A new store counts as never pruned, so that making one also clears out those that are abandoned.
      lines.push(`pruned ${size > 0 ? Date.now() : 0} ${size}`, "");
      replaceText(this.#indexFile, lines.join("\n"));
    } finally {
      this.#catchUp();
      // That is the old pack, or after a failure the unfinished new one.
      for (const other of namesIn(this.folder).filter((each) => /\.(pack|new)$/.test(each))) {
        if (other !== `${this.#name}.pack`) removeIfThere(join(this.folder, other));
      }
    }
    this.#isWriting = true;
    this.#writeSeal();
  }
}
