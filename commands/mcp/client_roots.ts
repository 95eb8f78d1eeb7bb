import { within } from "#base/async/waiting.ts";
import { localFolders } from "./client_facts.ts";
import { ErrorCode, ResultSchema, type Server } from "./sdk.ts";

const READ_WAIT_MS = 2000;
const WRITE_WAIT_MS = 10_000;

/** Reads rely on an answer for ten times as long as it took, so asking adds a tenth to a run of reads. */
const TRUST_FACTOR = 10;
const MIN_TRUST_MS = 20;
/** Well below the time that a model takes between two calls. */
const MAX_TRUST_MS = 500;

const NO_ANSWER = "The client did not say in time which folder it is working in.";

export interface RootsAnswer {
  /** The folders that the client named last. Empty if it has never named any. */
  folders: string[];
  /** Why they may not be the ones that it is working in now. */
  unconfirmed?: string;
}

/**
 * The folders in which the client is working. Claude Code moves into a worktree without a word, so we ask
 * before every write, and before a read unless the last answer is only moments old.
 */
export class ClientRoots {
  #latest: RootsAnswer = { folders: [] };
  #trustedUntil = 0;
  /** The answer to the newest question while that is open, or undefined once reads have waited long enough. */
  #awaited: Promise<RootsAnswer | undefined> | undefined;

  constructor(private readonly server: Server) {}

  expire(): void {
    this.#trustedUntil = 0;
    this.#awaited = undefined;
  }

  async forReading(): Promise<RootsAnswer> {
    if (!this.#awaited) {
      if (performance.now() < this.#trustedUntil) return this.#latest;
      this.ask();
    }
    return await this.#awaited ?? this.#unconfirmed(NO_ANSWER);
  }

  /** Asks now. It never rejects: a missing answer is `unconfirmed`. */
  ask(signal?: AbortSignal): Promise<RootsAnswer> {
    const askedAt = performance.now();
    const answer = this.#request(signal).then((answered) => {
      if (this.#awaited !== awaited) return answered;
      const now = performance.now();
      const trust = Math.min(MAX_TRUST_MS, Math.max(MIN_TRUST_MS, (now - askedAt) * TRUST_FACTOR));
      this.#latest = answered;
      this.#trustedUntil = answered.unconfirmed ? 0 : now + trust;
      this.#awaited = undefined;
      return answered;
    });
    const awaited: Promise<RootsAnswer | undefined> = this.#awaited = within(READ_WAIT_MS, answer);
    return answer;
  }

  async #request(signal: AbortSignal | undefined): Promise<RootsAnswer> {
    let folders: string[] = [];
    try {
      // The SDK's schema for this result would reject the plain paths that some clients send as URIs.
      const { roots } = await this.server.request({ method: "roots/list" }, ResultSchema, {
        signal,
        timeout: WRITE_WAIT_MS,
      });
      folders = localFolders([roots].flat().map((root) => Object(root).uri));
    } catch (error) {
      const { code, message } = Object(error);
      if (code === ErrorCode.RequestTimeout) return this.#unconfirmed(NO_ANSWER);
      if (code !== ErrorCode.MethodNotFound) {
        return this.#unconfirmed(`The client failed to say which folder it is working in (${message}).`);
      }
    }
    return folders.length === 0 && this.#latest.folders.length > 0
      ? this.#unconfirmed("The client no longer names a folder that exists here.")
      : { folders };
  }

  #unconfirmed(why: string): RootsAnswer {
    return { folders: this.#latest.folders, unconfirmed: why };
  }
}
