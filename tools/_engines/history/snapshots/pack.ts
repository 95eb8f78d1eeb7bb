// The contents of a workspace's snapshots. `NAME.pack` is a row of zstd frames. `index` is a log of lines that
// starts with "pack NAME". Both only grow, and a frame is written before its line, so a kill at any moment
// leaves at worst bytes that no line refers to.
import { join } from "node:path";
import { constants, zstdCompressSync, zstdDecompressSync } from "node:zlib";
import { ToolError } from "#base/errors.ts";
import { utf8 } from "#base/text/strings.ts";
import { Pacer } from "#base/async/waiting.ts";
import { lstat } from "#base/files/entries.ts";
import { bytesOf, digestOf, writeFully } from "../../transaction/content.ts";

const FAST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };
const LINES_PER_WRITE = 500;
const PRIVATE_FILE = { create: true, read: true, append: true, mode: 0o600 };

export class DamagedSnapshot extends ToolError {
  constructor(what: string) {
    super("failed", `The stored copy of ${what} is damaged or gone.`, "Nothing was changed.");
  }
}

/** Contents by their hash, each stored once. It is used under the store's lock, between `open` and `close`. */
export class Pack {
  /** The hash of the newest snapshot, from which the next one learns what it need not read again. */
  latest: string | undefined;
  pruned = { time: 0, size: 0 };
  size = 0;
  #name = "";
  #frames = new Map<string, [offset: number, size: number]>();
  #index!: Deno.FsFile;
  #pack!: Deno.FsFile;
  #opened: Deno.FsFile[] = [];
  #indexed = 0;
  #unwritten: string[] = [];

  constructor(private readonly folder: string) {}

  /** Catches up with what other processes have added since this one last had it open. */
  async open(): Promise<void> {
    const path = join(this.folder, "index");
    const head = lstat(path) && await bytesOf({ file: path, offset: 0, size: 64 });
    const name = head && new TextDecoder().decode(head).match(/^pack ([\w-]+)\n/)?.[1];
    if (!name) return await this.#startAnew(new Set());
    this.#opened.push(this.#index = Deno.openSync(path, { read: true, write: true }));
    this.#opened.push(this.#pack = Deno.openSync(join(this.folder, `${name}.pack`), PRIVATE_FILE));
    const [indexSize, packSize] = this.#opened.map((file) => file.statSync().size);
    if (name !== this.#name || packSize < this.size || indexSize < this.#indexed) {
      this.#frames.clear();
      this.#indexed = 0;
      this.latest = undefined;
    }
    this.#name = name;
    this.size = packSize;
    const news = await bytesOf({ file: this.#index, offset: this.#indexed, size: indexSize - this.#indexed });
    for (const line of new TextDecoder().decode(news).split("\n").slice(0, -1)) {
      if (!this.#learn(line)) break;
      this.#indexed += line.length + 1;
    }
    // A kill cuts the last line short, and a power cut can leave lines whose frames never reached the disk.
    if (this.#indexed < indexSize) this.#index.truncateSync(this.#indexed);
  }

  close(): void {
    for (const file of this.#opened.splice(0)) file.close();
  }

  has(hash: string): boolean {
    return this.#frames.has(hash);
  }

  /** The compressed size, or 0 for what is not stored. */
  sizeOf(hash: string): number {
    return this.#frames.get(hash)?.[1] ?? 0;
  }

  /** Stores the bytes unless they are there, and returns their hash. */
  async add(bytes: Uint8Array): Promise<string> {
    const { hash } = await digestOf(bytes);
    if (this.has(hash)) return hash;
    const frame = zstdCompressSync(bytes, FAST);
    writeFully(this.#pack, frame);
    this.size += frame.length;
    this.#log(`${hash} ${this.size - frame.length} ${frame.length}`);
    return hash;
  }

  /** The bytes, checked against their hash. `what` names them in the error. */
  async read(hash: string, what: string): Promise<Uint8Array> {
    const frame = await this.#frame(hash);
    const bytes = frame && decompressed(frame);
    if (bytes && (await digestOf(bytes)).hash === hash) return bytes;
    // Otherwise later snapshots would go on relying on this copy instead of making a new one.
    this.#log(`damaged ${hash}`);
    this.flush();
    throw new DamagedSnapshot(what);
  }

  setLatest(hash: string): void {
    if (hash !== this.latest) this.#log(`latest ${hash}`);
    this.flush();
  }

  /** Drops all other contents. That means copying these, so a little waste is left as it is. */
  async keepOnly(hashes: Set<string>, mayLeaveWaste: boolean): Promise<void> {
    const needed = hashes.values().reduce((sum, hash) => sum + this.sizeOf(hash), 0);
    if (needed < this.size * (mayLeaveWaste ? 0.9 : 1)) return await this.#startAnew(hashes);
    this.#log(`pruned ${Date.now()} ${this.size}`);
    this.flush();
  }

  flush(): void {
    if (this.#unwritten.length === 0) return;
    const bytes = utf8(`${this.#unwritten.splice(0).join("\n")}\n`);
    try {
      this.#index.seekSync(this.#indexed, Deno.SeekMode.Start);
      writeFully(this.#index, bytes);
    } catch (error) {
      // This process now knows frames that the index lacks, so the next `open` must read all of it again.
      this.#name = "";
      throw error;
    }
    this.#indexed += bytes.length;
  }

  #log(line: string): void {
    this.#learn(line);
    if (this.#unwritten.push(line) >= LINES_PER_WRITE) this.flush();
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

  async #frame(hash: string): Promise<Uint8Array | undefined> {
    const place = this.#frames.get(hash);
    return place && await bytesOf({ file: this.#pack, offset: place[0], size: place[1] });
  }

  /** Copies these contents into a new pack, which takes over at the moment that its index is renamed. */
  async #startAnew(hashes: Set<string>): Promise<void> {
    const name = crypto.randomUUID();
    const lines = [`pack ${name}`];
    const pacer = new Pacer();
    let size = 0;
    {
      using pack = Deno.openSync(join(this.folder, `${name}.pack`), PRIVATE_FILE);
      for (const hash of hashes) {
        if (pacer.isOver) await pacer.pass();
        const frame = await this.#frame(hash);
        if (!frame) continue;
        writeFully(pack, frame);
        lines.push(`${hash} ${size} ${frame.length}`);
        size += frame.length;
      }
      // The old pack is about to go, so a power cut must not find this one still in memory.
      if (size > 0) await pack.syncData();
    }
    if (this.latest && hashes.has(this.latest)) lines.push(`latest ${this.latest}`);
    // A new store counts as never pruned, so that making one also clears out those that are abandoned.
    lines.push(`pruned ${size > 0 ? Date.now() : 0} ${size}`, "");
    const draft = join(this.folder, "index.new");
    Deno.writeTextFileSync(draft, lines.join("\n"), { mode: 0o600 });
    this.close();
    Deno.renameSync(draft, join(this.folder, "index"));
    await this.open();
    for (const entry of Deno.readDirSync(this.folder)) {
      if (entry.name.endsWith(".pack") && entry.name !== `${name}.pack`) {
        Deno.removeSync(join(this.folder, entry.name));
      }
    }
  }
}

function decompressed(frame: Uint8Array): Uint8Array | undefined {
  try {
    // A small result is part of a far larger buffer, which a plan of many files must not keep alive.
    return new Uint8Array(zstdDecompressSync(frame));
  } catch {
    return undefined;
  }
}
