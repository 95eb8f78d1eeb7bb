// Packs the files that the release wrote, and unpacks them as if it had written them here an hour ago.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { basename, dirname, join } from "node:path";

export const IS_WINDOWS = Deno.build.os === "windows";

const HOUR_MS = 3_600_000;

/** The sandbox's folders, by their names in an archive. */
const foldersOf = (box) => ({ work: box.dir, state: box.state, home: box.home });

/** What the release derives from the workspace's path. */
function derivedNames({ dir }) {
  return {
    JOURNAL: xxh64(dir),
    PLAN: createHash("sha256").update(dir).digest("hex").slice(0, 32),
    PLAN_FILE: `${basename(dir)}-plan.md`,
  };
}

/** A change's id is its time, in base 36. */
const idAt = (time) => time.toString(36).padStart(9, "0");

/**
 * Everything in these folders, by path. A file is `{ mode, base64 }`, or `{ same }` for a further name of one,
 * a folder is `{ mode }` and a symbolic link is `{ link }`. `convert` is applied to names and contents.
 */
export function readTree(box, names, convert = (text) => text) {
  const tree = {};
  const firstNames = new Map();
  const visit = (path, name) => {
    const info = fs.lstatSync(path, { bigint: true });
    const mode = (info.mode & 0o7777n).toString(8);
    if (info.isSymbolicLink()) tree[name] = { link: fs.readlinkSync(path) };
    else if (info.isDirectory()) {
      if (!names.includes(name)) tree[name] = { mode };
      for (const child of fs.readdirSync(path).sort()) visit(join(path, child), `${name}/${convert(child)}`);
    } else if (info.nlink > 1 && firstNames.has(info.ino)) tree[name] = { same: firstNames.get(info.ino) };
    else {
      firstNames.set(info.ino, name);
      tree[name] = { mode, base64: btoa(convert(fs.readFileSync(path, "latin1"))) };
    }
  };
  for (const name of names) visit(foldersOf(box)[name], name);
  return tree;
}

/** Returns a function that puts placeholders for this sandbox's paths, and for times and ids since `start`. */
export function generaliser(box, start, otherFolders = {}) {
  const isRecent = (time) => time >= start && time < start + HOUR_MS;
  const names = Object.entries({ ...foldersOf(box), ...otherFolders, ...derivedNames(box) });
  return (text) =>
    names.reduce((result, [name, value]) => result.replaceAll(value, `{{${name}}}`), text)
      .replace(/\d{4}-\d\d-\d\dT[\d:.]{12}Z/g, (time) => `{{TIME ${Date.parse(time) - start}}}`)
      .replace(/\b\d{13}\b/g, (ms) => isRecent(Number(ms)) ? `{{MS ${ms - start}}}` : ms)
      .replace(/\b0[0-9a-z]{8}\b/g, (id) =>
        isRecent(parseInt(id, 36)) ? `{{ID ${parseInt(id, 36) - start}}}` : id);
}

/** Unpacks an archive's `files` into the sandbox, and returns its other parts with their placeholders filled. */
export function unpack(box, { files, ...expected }) {
  const start = Date.now() - HOUR_MS;
  const folders = {
    ...foldersOf(box),
    copy: join(box.root, "released-copy"),
    runtime: join(box.root, "deno"),
  };
  const names = derivedNames(box);
  const fillNames = (text) =>
    text.replace(/\{\{TIME (\d+)\}\}/g, (_, ms) => new Date(start + Number(ms)).toISOString())
      .replace(/\{\{MS (\d+)\}\}/g, (_, ms) => start + Number(ms))
      .replace(/\{\{ID (\d+)\}\}/g, (_, ms) => idAt(start + Number(ms)))
      .replace(/\{\{([A-Z_]+)\}\}/g, (_, name) => names[name]);
  // A path is always stored in a quoted string of JSON or TOML, which escape alike.
  const fill = (text, encoding) =>
    fillNames(text).replace(/\{\{([a-z]+)\}\}([^"]*)/g, (_, folder, rest) => {
      const path = join(folders[folder], Buffer.from(rest, encoding).toString());
      return Buffer.from(JSON.stringify(path).slice(1, -1)).toString(encoding);
    });
  const locate = (name) => {
    const [folder, ...rest] = fillNames(name).split("/");
    return join(folders[folder], ...rest);
  };
  fs.mkdirSync(box.state, { recursive: true, mode: 0o700 });
  for (const [name, { mode, base64, link, same }] of Object.entries(files)) {
    const path = locate(name);
    if (link) fs.symlinkSync(link, path);
    else if (same) fs.linkSync(locate(same), path);
    else if (base64 === undefined) fs.mkdirSync(path);
    else fs.writeFileSync(path, fill(atob(base64), "latin1"), "latin1");
    if (mode && !IS_WINDOWS) fs.chmodSync(path, parseInt(mode, 8));
    if (IS_WINDOWS && base64 && name.startsWith("state/journal/")) useWindowsModes(path);
  }
  return JSON.parse(fill(JSON.stringify(expected), "utf8"));
}

/** On Windows the release recorded the one mode that Deno reports for files there, or the one for folders. */
function useWindowsModes(record) {
  const modeOf = (path) => (Deno.statSync(path).mode ?? 0o666) & 0o7777;
  const modes = { 0o644: modeOf(record), 0o755: modeOf(dirname(record)) };
  const text = fs.readFileSync(record, "latin1");
  fs.writeFileSync(record, text.replace(/(?<="mode":)\d+/g, (mode) => modes[mode] ?? mode), "latin1");
}

/** XXH64 with seed 0, in hex. It is written out so that these tests outlive any library. */
export function xxh64(text) {
  const [P1, P2, P3, P4, P5] = [
    0x9e3779b185ebca87n,
    0xc2b2ae3d27d4eb4fn,
    0x165667b19e3779f9n,
    0x85ebca77c2b2ae63n,
    0x27d4eb2f165667c5n,
  ];
  const wrap = (value) => BigInt.asUintN(64, value);
  const rotate = (value, bits) => wrap(value << bits) | wrap(value) >> 64n - bits;
  const round = (sum, lane) => wrap(rotate(sum + lane * P2, 31n) * P1);
  const bytes = Buffer.from(text);
  let at = 0;
  let hash = P5;
  if (bytes.length >= 32) {
    let lanes = [P1 + P2, P2, 0n, -P1];
    for (; at + 32 <= bytes.length; at += 32) {
      lanes = lanes.map((lane, index) => round(lane, bytes.readBigUInt64LE(at + index * 8)));
    }
    hash = [1n, 7n, 12n, 18n].reduce((sum, bits, index) => sum + rotate(lanes[index], bits), 0n);
    for (const lane of lanes) hash = (hash ^ round(0n, lane)) * P1 + P4;
  }
  hash += BigInt(bytes.length);
  for (; at + 8 <= bytes.length; at += 8) {
    hash = rotate(hash ^ round(0n, bytes.readBigUInt64LE(at)), 27n) * P1 + P4;
  }
  for (; at + 4 <= bytes.length; at += 4) {
    hash = rotate(hash ^ BigInt(bytes.readUInt32LE(at)) * P1, 23n) * P2 + P3;
  }
  for (; at < bytes.length; at++) hash = rotate(hash ^ BigInt(bytes[at]) * P5, 11n) * P1;
  for (const [bits, prime] of [[33n, P2], [29n, P3], [32n, 1n]]) {
    hash = wrap((hash ^ wrap(hash) >> bits) * prime);
  }
  return hash.toString(16).padStart(16, "0");
}
