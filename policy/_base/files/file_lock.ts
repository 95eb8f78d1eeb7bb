/** A lock that the system frees when its holder dies. */
export class FileLock implements Disposable {
  private constructor(private readonly file: Deno.FsFile) {}

  /** Undefined while someone else holds it. The file is made if need be. */
  static tryToTake(path: string): FileLock | undefined {
    const file = Deno.openSync(path, { create: true, read: true, write: true, mode: 0o600 });
    if (file.tryLockSync(true)) return new FileLock(file);
    file.close();
  }

  [Symbol.dispose](): void {
    unlockAndClose(this.file);
  }
}

export function unlockAndClose(file: Deno.FsFile): void {
  try {
    // Closing is not enough: a child that is just being forked holds a copy of the handle.
    file.unlockSync();
  } catch {
    // Wine reports an error after freeing the lock. Where one is real, closing frees it.
  }
  file.close();
}
