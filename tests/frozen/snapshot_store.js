// A snapshot store of format 1 holds absolute paths inside compressed contents that are named by their hash.
// So it is archived with each content as a plain file, and packed again once its placeholders are filled.
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { join } from "node:path";
import { zstdCompressSync, zstdDecompressSync } from "node:zlib";
import { xxh64 } from "./archive.js";

const FRAME_LINE = /^(?!pruned)(\w+) (\d+) (\d+)$/gm;

const storeOf = (box) => join(box.state, "snapshots", "v1", xxh64(box.dir));
const packOf = (store, index) => join(store, `${index.match(/^pack (\S+)/)[1]}.pack`);

/** Replaces the workspace's pack with a file for each of its contents. */
export function openPack(box) {
  const store = storeOf(box);
  const index = fs.readFileSync(join(store, "index"), "utf8");
  const pack = fs.readFileSync(packOf(store, index));
  for (const [, hash, offset, size] of index.matchAll(FRAME_LINE)) {
    fs.writeFileSync(join(store, hash), zstdDecompressSync(pack.subarray(+offset, +offset + +size)));
  }
  fs.rmSync(packOf(store, index));
}

/** Reverses `openPack`. Wherever the store names a content that has changed, it gets the new hash. */
export function closePack(box) {
  const store = storeOf(box);
  const hashes = new Map();
  const rehash = (text) => text.replace(/\b[0-9a-z]{9,13}\b/g, (hash) => hashes.get(hash) ?? hash);
  const take = (path, encoding = "utf8") => {
    const text = rehash(fs.readFileSync(path, encoding));
    fs.rmSync(path);
    return text;
  };
  const write = (path, content) => fs.writeFileSync(path, content, { mode: 0o600 });

  let pack = Buffer.alloc(0);
  // A listing comes after all that it lists, so one pass is enough.
  const index = take(join(store, "index")).replace(FRAME_LINE, (_, hash) => {
    const content = Buffer.from(take(join(store, hash), "latin1"), "latin1");
    const [offset, frame] = [pack.length, zstdCompressSync(content)];
    hashes.set(hash, BigInt(`0x${xxh64(content)}`).toString(36));
    pack = Buffer.concat([pack, frame]);
    return `${hash} ${offset} ${frame.length}`;
  });
  write(packOf(store, index), pack);
  write(join(store, "index"), rehash(index));

  for (const id of fs.readdirSync(join(store, "records"))) {
    const [summary, body] = take(join(store, "records", id)).split("\n");
    write(join(store, "records", id), [summary, body, xxh64(summary + body)].join("\n"));
  }
  // Such a file's time says when its command was last alive, so it must be no older than the workspace's files.
  for (const name of fs.readdirSync(join(store, "running"))) {
    write(join(store, "running", rehash(name)), take(join(store, "running", name)));
  }
}
