// An SQLite database is up to four files. Mixing them from different moments corrupts it for good, so they are
// captured and restored as one, or not at all.

/** The shared memory comes last. It holds nothing that SQLite cannot rebuild. */
const ENDINGS = ["", "-wal", "-journal", "-shm"];

/** The database that a file would belong to, by its name. Any other file stands for itself. */
export function databaseOf(path: string): string {
  return path.replace(/(?<=[^\\/])-(wal|journal|shm)$/, "");
}

export function filesOfDatabase(database: string): string[] {
  return ENDINGS.map((ending) => database + ending);
}

/** Whether a file beside a database says nothing about its data. A reader alone makes and removes such files. */
export function holdsNoData(path: string, size: number): boolean {
  return path !== databaseOf(path) && (size === 0 || path.endsWith("-shm"));
}
