const MIB = 1024 * 1024;

/** A file is edited in memory. */
export const MAX_EDITED_FILE = 256 * MIB;

/** What one change may put into the journal. */
export const MAX_CHANGE = { bytes: 256 * MIB, entries: 200_000 };

/** What the journal keeps, over all workspaces. The oldest changes go first. */
export const JOURNAL_KEEPS = { days: 30, bytes: 1024 * MIB, changes: 10_000 };

/** How long a call waits for other processes that are changing the same files, counted from its arrival. */
export const MAX_WRITER_WAIT_MS = 30_000;
