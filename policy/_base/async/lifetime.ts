type Cleanup = () => void | Promise<void>;

const living = new Set<Cleanup>();

/**
 * Registers something that must not outlive this process, such as a child or a browser.
 * Returns the function to call once it has ended by other means. The CLI host stays while any is registered.
 */
export function endOnShutdown(cleanup: Cleanup): () => void {
  living.add(cleanup);
  return () => void living.delete(cleanup);
}

export function livingCount(): number {
  return living.size;
}

/** Ends everything registered. One failure does not spare the others. */
export async function endEverything(): Promise<void> {
  const cleanups = [...living];
  living.clear();
  await Promise.allSettled(cleanups.map(async (cleanup) => await cleanup()));
}
