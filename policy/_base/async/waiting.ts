/** Resolves after `ms`, or rejects as soon as the signal fires. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal!.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** The promise's value, or undefined if it takes longer than `ms`. The work itself is not stopped. */
export async function within<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    return await Promise.race([
      work,
      new Promise<undefined>((resolve) => timer = setTimeout(() => resolve(undefined), ms)),
    ]);
  } finally {
    clearTimeout(timer);
  }
}

/** As `sleep`, with no way to cancel. The first `setTimeout` loads Node's timers, a tenth of a short CLI call. */
export function pause(ms: number): Promise<unknown> {
  return new Promise((resolve) => AbortSignal.timeout(ms).addEventListener("abort", resolve));
}

const SLICE_MS = 40;

/** Paces a long synchronous loop: `if (pacer.isOver) await pacer.pass()` lets pings and other calls in. */
export class Pacer {
  #started = performance.now();

  constructor(private readonly signal?: AbortSignal) {}

  get isOver(): boolean {
    return performance.now() - this.#started > SLICE_MS;
  }

  /** Rejects if the signal has fired. */
  async pass(): Promise<void> {
    await pause(0);
    this.signal?.throwIfAborted();
    this.#started = performance.now();
  }
}
