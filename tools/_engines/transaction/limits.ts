const MIB = 1024 * 1024;

/** A file is edited in memory. A larger one is never read whole: it is known by a stamp, and kept by a link. */
export const MAX_EDITED_FILE = 256 * MIB;

/** Larger contents are kept as files of their own, and are neither shown nor merged. */
export const MAX_INLINE_FILE = 32 * MIB;

/** What one change may copy into its record. Files beyond these bytes are kept by links. */
export const MAX_CHANGE = { bytes: 256 * MIB, entries: 200_000 };

/** What the journal keeps of each project, and the snapshots likewise. See `recordsToDrop`. */
export const KEEPS = { days: 30, bytes: 4096 * MIB, records: 10_000, timesOverWithinADay: 4 };

/** How long a call waits for other processes that are changing the same files, counted from its arrival. */
export const MAX_WRITER_WAIT_MS = 30_000;
