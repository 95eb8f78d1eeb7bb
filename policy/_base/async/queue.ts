/** Runs work one piece at a time, in the order of arrival. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  /** Rejects as soon as the signal fires while it is still waiting; the work then never starts. */
  async run<Value>(signal: AbortSignal, work: () => Promise<Value>): Promise<Value> {
    signal.throwIfAborted();
    const before = this.#last;
    const finished = Promise.withResolvers<void>();
    const aborted = Promise.withResolvers<never>();
    const abort = (): void => aborted.reject(signal.reason);
    this.#last = before.then(() => finished.promise);
    signal.addEventListener("abort", abort);
    try {
      await Promise.race([before, aborted.promise]);
      return await work();
    } finally {
      signal.removeEventListener("abort", abort);
      finished.resolve();
    }
  }
}
