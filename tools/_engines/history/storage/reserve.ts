import {
  awaitEnd,
  claim,
  type Journal,
  Overlap,
  recoverIfOrphan,
  withdraw,
} from "../../transaction/internals.ts";

/** Waits for the changes under way at or below these paths, and keeps new ones waiting until it is disposed of. */
export async function reserve(journal: Journal, paths: string[]): Promise<Disposable> {
  const about = { tool: "storage", workspace: "", permanent: true, paths: [], path_count: 0 };
  for (const arrivedAt = performance.now();;) {
    try {
      const claimed = claim(journal, about, { steps: [], discards: [], reserved: paths });
      return { [Symbol.dispose]: () => withdraw(claimed) };
    } catch (error) {
      if (!(error instanceof Overlap)) throw error;
      await awaitEnd(error, journal, arrivedAt, new AbortController().signal);
      await recoverIfOrphan(journal, error.file);
    }
  }
}
