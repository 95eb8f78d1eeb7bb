type Cleanup = () => void | Promise<void>;

const living = new Set<Cleanup>();
const unfinished = new Set<Promise<unknown>>();

/**
 * Registers something that must not outlive this process, such as a child or a browser.
 * Returns the function to call once it has ended by other means. The CLI host stays while any is registered.
 */
export function endOnShutdown(cleanup: Cleanup): () => void {
  living.add(cleanup);
  return () => void living.delete(cleanup);
}

/** Makes shutdown wait for work that must not be cut off half way, such as a commit. */
export async function finishBeforeExit<Value>(work: Promise<Value>): Promise<Value> {
  unfinished.add(work);
  try {
    return await work;
  } finally {
    unfinished.delete(work);
  }
}

export function livingCount(): number {
  return living.size;
}

/** Ends everything registered, and waits for what must finish. One failure does not spare the others. */
export async function endEverything(): Promise<void> {
  const cleanups = [...living];
  living.clear();
  await Promise.allSettled(cleanups.map(async (cleanup) => await cleanup()));
  while (unfinished.size > 0) await Promise.allSettled(unfinished);
}
