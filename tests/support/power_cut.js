// Notes which bytes this process has written and not yet flushed, so that a power cut can be played.
// Renames and removals count as lasting, which is the worst case for the bytes.
const { openSync, writeTextFileSync } = Deno;
const { writeSync, truncateSync, syncDataSync, syncData } = Deno.FsFile.prototype;

/** Returns the function that drops ("cut") or zeroes ("zero") those bytes. It also runs when the process ends. */
export function watchWrites(kind) {
  /** By inode: a handle of our own, which follows renames, and the ranges that are not flushed. */
  const files = new Map();
  const inodeOf = (file) => file.statSync().ino;
  const watch = (path) => {
    const own = openSync(path, { write: true });
    if (!files.has(inodeOf(own))) files.set(inodeOf(own), { own, ranges: [] });
    return files.get(inodeOf(own));
  };
  Deno.openSync = (path, options) => {
    const file = openSync(path, options);
    if (options?.write || options?.append) watch(path);
    return file;
  };
  Deno.writeTextFileSync = (path, ...rest) => {
    writeTextFileSync(path, ...rest);
    watch(path).ranges.push([0, Deno.statSync(path).size]);
  };
  Deno.FsFile.prototype.writeSync = function (bytes) {
    const count = writeSync.call(this, bytes);
    const end = this.seekSync(0, Deno.SeekMode.Current);
    files.get(inodeOf(this))?.ranges.push([end - count, end]);
    return count;
  };
  for (const [name, flush] of Object.entries({ syncDataSync, syncData })) {
    Deno.FsFile.prototype[name] = function () {
      files.get(inodeOf(this))?.ranges.splice(0);
      return flush.call(this);
    };
  }

  function cutPower() {
    for (const { own, ranges } of files.values()) {
      for (const [start, end] of ranges.splice(0).reverse()) {
        const { size } = own.statSync();
        // Bytes that replaced others in place cannot be cut off.
        if (kind === "cut" && end >= size && start > 0) truncateSync.call(own, Math.min(start, size));
        else if (kind === "cut" && end >= size && own.statSync().nlink === 1) truncateSync.call(own, 0);
        else {
          own.seekSync(start, Deno.SeekMode.Start);
          writeSync.call(own, new Uint8Array(Math.max(0, Math.min(end, size) - start)));
        }
      }
    }
  }
  addEventListener("unload", cutPower);
  return cutPower;
}
