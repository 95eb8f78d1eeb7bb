import { dirname, join } from "node:path";
import { Queue } from "#base/async/queue.ts";
import { sleep } from "#base/async/waiting.ts";
import { ToolError } from "#base/errors.ts";
import { FileLock } from "#base/files/file_lock.ts";
import { isWithin } from "#base/files/location.ts";
import type { Context } from "../../../tool.ts";
import { repositoryOf } from "../../git/mod.ts";
import { isTooBroad, type Project } from "../../transaction/internals.ts";
import { Capture } from "./capture.ts";
import { compare } from "./compare.ts";
import { Contents } from "./contents.ts";
import { DamagedSnapshot } from "./pack.ts";
import { type Comparison, SnapshotRecords, storesFolder } from "./records.ts";
import { type Listing, Listings } from "./tree.ts";

const MAX_WAIT_MS = 120_000;
const NEVER = new AbortController().signal;

const stores = new Map<string, Store>();

/** The paths that are not inside another of them. */
export function outermost(paths: string[]): string[] {
  const kept: string[] = [];
  for (const path of [...new Set(paths)].sort((a, b) => a.length - b.length)) {
    if (!kept.some((other) => isWithin(path, other))) kept.push(path);
  }
  return kept;
}

/** What a snapshot of the workspace covers: each of its folders from the top of its repository, and git's own. */
export function rootsOf({ settings }: Context, project: Project): string[] {
  return outermost(
    [project.folder, ...settings.roots].flatMap((root) => {
      const { top = root, commonFolder = root } = repositoryOf(root) ?? {};
      return isTooBroad(top, settings) ? [root] : [top, commonFolder];
    }).filter((root) => !isTooBroad(root, settings)),
  );
}

/** One project's snapshots. Reading takes no lock; `capture`, and adding or removing anything, are for `use`. */
export class Store {
  readonly contents: Contents;
  readonly listings: Listings;
  readonly records: SnapshotRecords;
  readonly #queue = new Queue();
  /** The newest snapshot that this process took, and the deny rules by which it judged its entries. */
  #judged = "";

  private constructor(readonly folder: string) {
    this.contents = new Contents(folder);
    this.listings = new Listings(this.contents.pack);
    this.records = new SnapshotRecords(folder);
  }

  static of(stateDir: string, key: string): Store {
    const folder = join(storesFolder(stateDir), key);
    if (!stores.has(folder)) stores.set(folder, new Store(folder));
    return stores.get(folder)!;
  }

  /** Runs `work` while no other call or process writes to the store. */
  use<Value>(signal: AbortSignal | undefined, work: () => Value | Promise<Value>): Promise<Value> {
    return this.#queue.run(signal ?? NEVER, async () => {
      using _lock = await this.#lock(signal);
      try {
        Deno.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
        await this.contents.pack.startWriting();
        return await work();
      } finally {
        this.contents.pack.stopWriting();
      }
    });
  }

  async #lock(signal: AbortSignal | undefined): Promise<FileLock> {
    Deno.mkdirSync(dirname(this.folder), { recursive: true, mode: 0o700 });
    for (const deadline = Date.now() + MAX_WAIT_MS; Date.now() < deadline; await sleep(10, signal)) {
      // The lock lies beside the folder, so that pruning can remove the folder while it holds the lock.
      const lock = FileLock.tryToTake(`${this.folder}.lock`);
      if (lock) return lock;
    }
    throw new ToolError("timeout", "Another codextools process has been recording for two minutes.");
  }

  /**
   * Records these paths as they are now, flushes it, and returns the snapshot's hash. One that `isPartial` covers
   * only a few files, and so does not become the snapshot from which the next one learns.
   */
  async capture(
    ctx: Context,
    wanted: { roots: string[]; baseline?: Listing; isPartial?: boolean; signal?: AbortSignal },
  ): Promise<string> {
    const { paths, env, endangered, settings: { deny, denyCredentials, roots, scratchDir } } = ctx;
    const { pack } = this.contents;
    const judgedAs = (): string => JSON.stringify([pack.latest, deny, denyCredentials, roots]);
    const mayDeny = wanted.isPartial ||
      wanted.roots.some((root) =>
        paths.mayDenyBelow(root) || isWithin(scratchDir, root) || paths.isDenied(root)
      );
    const attempt = async (): Promise<string> => {
      const isJudged = this.#judged === judgedAs();
      const capture = new Capture(this.contents, this.listings, {
        ...wanted,
        env,
        endangered,
        wanted: [...roots, ...endangered],
        isDenied: !mayDeny
          ? undefined
          : (path, earlier) =>
            isJudged && earlier ? earlier.kind === "denied" : path === scratchDir || paths.isDenied(path),
        progress: ctx.progress,
      });
      try {
        const hash = await capture.run();
        if (wanted.isPartial) return hash;
        pack.setLatest(hash);
        this.#judged = judgedAs();
        this.listings.forgetBeyond(3 * capture.folderCount + 1000);
        return hash;
      } finally {
        // After a cancel too, so that the next try need not store the same files again.
        this.contents.flush();
      }
    };
    // The check makes the pack forget its newest snapshot, so the second attempt reads every file.
    return await attempt().catch(async (error) => {
      if (!(error instanceof DamagedSnapshot)) throw error;
      await pack.verify();
      pack.latest = undefined;
      return await attempt();
    });
  }

  /** How the files differ now from a top listing. `since` is when that was begun. */
  async changesSince(
    baseline: Listing,
    since: number,
    ctx: Context,
    { isPartial = false, signal }: { isPartial?: boolean; signal?: AbortSignal } = {},
  ): Promise<Comparison & { now: string }> {
    // In format 1, the top listing also names the `.git` of a repository above the workspace.
    const covered = baseline.filter(({ kind }) => kind !== "repository");
    const now = await this.capture(ctx, {
      roots: covered.map(({ name }) => name),
      baseline: covered,
      isPartial,
      signal,
    });
    const options = {
      paths: ctx.paths,
      since,
      ownGitFolder: repositoryOf(ctx.settings.workspace)?.gitFolder,
    };
    return { ...await compare(this, covered, this.listings.read(now), options), now };
  }
}
