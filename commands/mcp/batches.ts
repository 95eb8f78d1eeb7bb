/** The only version of the protocol that has JSON-RPC batches. */
export const VERSION_WITH_BATCHES = "2025-03-26";

interface Batch {
  unanswered: Set<unknown>;
  responses: object[];
}

/** Holds the responses to each batch back until the last is there, as they must go out in one array. */
export class Batches {
  readonly #open = new Set<Batch>();

  constructor(private readonly send: (responses: object[]) => void) {}

  /** `ids` are those of its requests, and `refusals` answer its items that are no messages at all. */
  open(ids: unknown[], refusals: object[]): void {
    const batch = { unanswered: new Set(ids), responses: refusals };
    this.#open.add(batch);
    this.#sendIfWhole(batch);
  }

  /** False if the request belongs to no batch. A cancelled one has no response. */
  settle(id: unknown, response?: object): boolean {
    for (const batch of this.#open) {
      if (!batch.unanswered.delete(id)) continue;
      if (response) batch.responses.push(response);
      this.#sendIfWhole(batch);
      return true;
    }
    return false;
  }

  #sendIfWhole(batch: Batch): void {
    if (batch.unanswered.size > 0) return;
    this.#open.delete(batch);
    if (batch.responses.length > 0) this.send(batch.responses);
  }
}
