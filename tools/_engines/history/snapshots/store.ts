import { dirname, parse } from "node:path";
import { ToolError } from "#base/errors.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { Queue } from "#base/async/queue.ts";
import { sleep } from "#base/async/waiting.ts";
import type { Context } from "../../../tool.ts";
import { takeId } from "../../transaction/claim.ts";
import { FileLock } from "#base/files/file_lock.ts";
import { Journal } from "../../transaction/journal.ts";
import { PATHS_IN_SUMMARY } from "../../transaction/record.ts";
import { compare, type Comparison } from "./compare.ts";
import { changedPathsOf } from "./difference.ts";
import { IgnoreRules } from "../../git/ignore_rules.ts";
import { DamagedSnapshot, Pack } from "./pack.ts";
import { pruneIfDue } from "./prune.ts";
import {
  SNAPSHOT_FORMAT,
  type SnapshotBody,
  SnapshotRecords,
  type SnapshotSummary,
  storeFolder,
} from "./records.ts";
import { Scan, type ScanOptions, WorkspaceTooLarge } from "./scan.ts";
import { Listings } from "./tree.ts";

const MAX_WAIT_MS = 120_000;
/** Finding out that a workspace is too large takes a long walk, which every command should not repeat. */
const TOO_LARGE_FOR_MS = 60_000;
const NEVER = new AbortController().signal;

const stores = new Map<string, Store>();

/** One workspace's snapshots. All its methods but `of` and `use` are for the work that `use` runs. */
export class Store {
  readonly pack: Pack;
  readonly listings: Listings;
  readonly records: SnapshotRecords;
  readonly #queue = new Queue();
  readonly #rules = new IgnoreRules();
  /** The newest snapshot that this process took, and the deny rules by which it judged its entries. */
  #judged = "";
  #tooLargeUntil = 0;

  private constructor(readonly folder: string, readonly workspace: string) {
    this.pack = new Pack(folder);
    this.listings = new Listings(this.pack);
    this.records = new SnapshotRecords(folder);
  }

  static of({ settings: { stateDir, workspace } }: Context): Store {
    const folder = storeFolder(stateDir, workspace);
    if (!stores.has(folder)) stores.set(folder, new Store(folder, workspace));
    return stores.get(folder)!;
  }

  /** Runs `work` while no other call or process uses the store. */
  use<Value>(signal: AbortSignal | undefined, work: () => Promise<Value>): Promise<Value> {
    return this.#queue.run(signal ?? NEVER, async () => {
      using _lock = await this.#lock(signal);
      try {
        Deno.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
        await this.pack.open();
        return await work();
      } finally {
        this.pack.close();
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

  /** Records the workspace as it is now, and returns the snapshot's hash. */
  async snapshot(ctx: Context): Promise<string> {
    const { roots, home } = ctx.settings;
    const broad = roots.find((root) => root === parse(root).root || isWithin(realLocation(home), root));
    if (broad) {
      const cause = `The workspace ${broad} is or holds the home folder, which is never recorded.`;
      throw new ToolError("unsupported", cause, "Work in a project's folder.");
    }
    if (Date.now() < this.#tooLargeUntil) throw new WorkspaceTooLarge();
    const outermost = [...new Set(roots)].filter((root) =>
      !roots.some((other) => other !== root && isWithin(root, other))
    );
    try {
      return await this.#scan(ctx, { roots: outermost, signal: ctx.signal });
    } catch (error) {
      if (error instanceof WorkspaceTooLarge) this.#tooLargeUntil = Date.now() + TOO_LARGE_FOR_MS;
      throw error;
    }
  }

  /** How the workspace differs from an earlier snapshot now. */
  async changesSince(baseline: string, ctx: Context, signal?: AbortSignal): Promise<Comparison> {
    const top = await this.listings.read(baseline);
    const roots = top.filter(({ kind }) => kind === "directory").map(({ name }) => name);
    // However much has been added, what was there before can still be restored.
    const now = await this.#scan(ctx, { roots, baseline, signal }).catch((error) =>
      error instanceof WorkspaceTooLarge
        ? this.#scan(ctx, { roots, baseline, signal, omitsNew: true })
        : Promise.reject(error)
    );
    return await compare(this.listings, baseline, now, ctx.paths);
  }

  /** Adds a record to the history, and returns its id. */
  addRecord(
    ctx: Context,
    facts: Pick<SnapshotSummary, "kind" | "tool" | "label" | "interrupted">,
    body: SnapshotBody,
  ): string {
    const id = takeId(new Journal(ctx.settings.stateDir));
    const paths = changedPathsOf(body.differences).map(({ path }) => path);
    this.records.add({
      format: SNAPSHOT_FORMAT,
      id,
      time: new Date().toISOString(),
      workspace: this.workspace,
      ...facts,
      paths: paths.slice(0, PATHS_IN_SUMMARY),
      path_count: paths.length,
    }, body);
    return id;
  }

  /** Call it last, when every snapshot that is still needed has a record or a mark. */
  async tidy(ctx: Context): Promise<void> {
    try {
      await pruneIfDue(this);
    } catch (error) {
      ctx.warn(`The snapshots could not be pruned: ${(error as Error).message}`);
    }
  }

  async #scan(
    ctx: Context,
    wanted: Pick<ScanOptions, "roots" | "baseline" | "omitsNew" | "signal">,
  ): Promise<string> {
    const { paths, settings: { deny, denyCredentials, roots, scratchDir } } = ctx;
    const judgedAs = (): string => JSON.stringify([this.pack.latest, deny, denyCredentials, roots]);
    const attempt = async (): Promise<string> => {
      const isJudged = this.#judged === judgedAs();
      const mayDeny = wanted.roots.some((root) => paths.mayDenyBelow(root) || isWithin(scratchDir, root));
      const isDenied: ScanOptions["isDenied"] = (path, earlier) =>
        isJudged && earlier ? earlier.kind === "denied" : path === scratchDir || paths.isDenied(path);
      const scan = new Scan(this.pack, this.listings, {
        ...wanted,
        rules: this.#rules,
        isDenied: mayDeny ? isDenied : undefined,
        progress: ctx.progress,
      });
      const hash = await scan.run().finally(() => this.pack.flush());
      this.pack.setLatest(hash);
      this.#judged = judgedAs();
      this.listings.forgetBeyond(3 * scan.folderCount + 200);
      return hash;
    };
    // The damage has made the pack forget its newest snapshot, so the second attempt reads every file.
    return await attempt().catch((error) =>
      error instanceof DamagedSnapshot ? attempt() : Promise.reject(error)
    );
  }
}
