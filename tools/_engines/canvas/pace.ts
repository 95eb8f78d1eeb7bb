import { Pacer } from "#base/async/waiting.ts";
import type { CanvasContext } from "./context.ts";

const MIN_BATCH = 1000;
const PIXELS_PER_STROKE = 10_000;

/**
 * Lets other calls in during a long drawing. A canvas only notes strokes, and draws them all when it is next read,
 * so it must be read now and then. Each reading copies every pixel, so a larger canvas gets larger batches.
 */
export class Pace {
  readonly #pacer: Pacer;
  readonly #batch: number;
  #noted = 0;

  constructor(private readonly context: CanvasContext, signal: AbortSignal) {
    this.#pacer = new Pacer(signal);
    this.#batch = Math.max(MIN_BATCH, context.canvas.width * context.canvas.height / PIXELS_PER_STROKE);
  }

  /** Call it after drawing this many strokes. Rejects once the signal has fired. */
  async drew(strokes: number): Promise<void> {
    this.#noted += strokes;
    if (this.#noted >= this.#batch) {
      this.context.getImageData(0, 0, 1, 1);
      this.#noted = 0;
    }
    if (this.#pacer.isOver) await this.#pacer.pass();
  }
}
