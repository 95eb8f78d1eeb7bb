const MIB = 1024 * 1024;

/** What one snapshot may copy of each folder that it covers. Files that it keeps by a link do not count. */
export const MAX_SNAPSHOT = { bytes: 2048 * MIB, entries: 200_000 };

/** Files up to this size are the last to be left out: they are source, notes and keys, and cost little. */
export const SMALL_FILE = MIB;
