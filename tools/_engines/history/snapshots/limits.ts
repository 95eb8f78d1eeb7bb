const MIB = 1024 * 1024;

/** Larger files are noticed, but not copied. */
export const MAX_RECORDED_FILE = 32 * MIB;

/** An ignored file up to this size is still recorded: it may be an `.env` that exists nowhere else. */
export const MAX_IGNORED_FILE = MIB;

/** What one snapshot may hold. */
export const MAX_SNAPSHOT = { bytes: 2048 * MIB, entries: 200_000 };

/** What is kept, in compressed bytes. The oldest records, and the stores unused for longest, go first. */
export const SNAPSHOTS_KEEP = {
  days: 30,
  bytesPerWorkspace: 2048 * MIB,
  bytesInAll: 5120 * MIB,
  recordsPerWorkspace: 2000,
};
