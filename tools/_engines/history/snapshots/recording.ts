// Records what a command does, by a snapshot before it and one after. This is common to our own commands and to
// those that a client's hooks report.
import { dirname } from "node:path";
import { toToolError } from "#base/errors.ts";
import { lstat, namesIn, removeIfThere } from "#base/files/entries.ts";
import type { Context } from "../../../tool.ts";
import { recoverInterrupted } from "../../transaction/mod.ts";
import {
  isExpired,
  Journal,
  keepProjectInPlace,
  originOf,
  PATHS_IN_SUMMARY,
  type Project,
  takeId,
} from "../../transaction/internals.ts";
import { filesOfDatabase } from "../databases.ts";
import { describeGit } from "../wording.ts";
import { attribute, type Attribution } from "./attribution.ts";
import { changedPathsOf } from "./compare.ts";
import {
  type FiledCommand,
  isAnotherRunning,
  type OpenCommand,
  unattendedCommands,
} from "./open_commands.ts";
import { DamagedSnapshot } from "./pack.ts";
import { pruneIfDue } from "./prune.ts";
import { SNAPSHOT_FORMAT, type SnapshotBody, type SnapshotSummary } from "./records.ts";
import { outermost, rootsOf, Store } from "./store.ts";

/** How long a command may go on writing after the last heartbeat of the process that ran it. */
const OUTLIVES_HEARTBEAT_MS = 2000;
const RETRY_FOR_MS = 24 * 60 * 60 * 1000;
const BRIEF_MS = 30_000;

/** For a command that nobody waits for: whether it began so long ago that a person may well have edited since. */
export function mayHoldOthers({ startedAt }: OpenCommand): true | undefined {
  return Date.now() - startedAt > BRIEF_MS || undefined;
}

export type RecordFacts = Pick<SnapshotSummary, "kind" | "tool" | "label"> & Partial<SnapshotSummary>;

/** A project's store, while its lock is held. */
export class Recorder {
  private constructor(readonly store: Store, readonly project: Project, private readonly ctx: Context) {}

  /** Runs `work` once the records of interrupted commands are finished. Without a signal, nothing cancels it. */
  static use<Value>(
    ctx: Context,
    project: Project,
    signal: AbortSignal | undefined,
    work: (recorder: Recorder) => Value | Promise<Value>,
  ): Promise<Value> {
    const store = Store.of(ctx.settings.stateDir, project.key);
    return store.use(signal, async () => {
      // A snapshot must not hold half of an edit that is going to be rolled back.
      (await recoverInterrupted(ctx.settings)).forEach(ctx.warn);
      const recorder = new Recorder(store, project, ctx);
      for (const command of unattendedCommands(store.folder)) {
        if (!command.hookKey) await recorder.#finishInterrupted(command);
        else if (isExpired(command.lastSeenAt)) removeIfThere(command.file);
      }
      return await work(recorder);
    });
  }

  /** Takes the snapshot before a command: of the workspace and the endangered paths, or only of an edit's `files`. */
  async begin(
    facts: Pick<OpenCommand, "tool" | "label" | "reason" | "isBackground">,
    files?: string[],
  ): Promise<OpenCommand> {
    const { ctx } = this;
    const journal = new Journal(ctx.settings.stateDir);
    const start = { startedAt: Date.now(), startId: takeId(journal), underWay: namesIn(journal.underWay) };
    const covered = files ? [] : rootsOf(ctx, this.project);
    const roots = outermost([...covered, ...(files ?? ctx.endangered).flatMap(rootsFor)]);
    const before = await this.store.capture(ctx, {
      roots,
      isPartial: covered.length === 0,
      signal: ctx.signal,
    });
    return {
      ...facts,
      ...originOf(ctx),
      ...start,
      workspace: ctx.settings.workspace,
      before,
      isEdit: files && true,
    };
  }

  /** What the command has changed so far. `now` is the snapshot that shows it. */
  async changesOf(command: OpenCommand): Promise<Attribution & { now: string }> {
    const { store, ctx } = this;
    const baseline = store.listings.read(command.before);
    const isPartial = !baseline.some(({ name }) => name === this.project.folder) || command.isEdit;
    const found = await store.changesSince(baseline, command.startedAt, ctx, { isPartial });
    if (!isPartial) keepProjectInPlace(ctx.settings.stateDir, this.project);
    return { ...await attribute(found, command, store, ctx.settings.stateDir), now: found.now };
  }

  /** Adds the record of a command, unless it changed nothing. */
  addCommand(
    command: OpenCommand & { file: string },
    body: SnapshotBody & Partial<Attribution>,
    more?: Partial<SnapshotSummary>,
  ): SnapshotSummary | undefined {
    const { mixed: _mixed, isShared, now: _now, ...stored } = body as typeof body & { now?: string };
    const { differences, repositories, unrecorded, lostCaches, writtenLater, repositoriesWrittenLater } =
      stored;
    const lists = [differences, repositories, unrecorded, lostCaches, writtenLater, repositoriesWrittenLater];
    if (!lists.some((list) => list?.length)) return undefined;
    const {
      tool,
      label,
      reason,
      actor,
      turn,
      workspace = this.ctx.settings.workspace,
      isEdit,
      isBackground,
      file,
    } = command;
    const git = (repositories ?? []).flatMap((each) => describeGit(each, this.project.folder));
    return this.addRecord({
      kind: isEdit ? "edit" : "command",
      tool,
      label,
      reason,
      actor,
      turn,
      workspace,
      startId: command.startId,
      places: this.store.listings.read(command.before).map(({ name }) => name),
      git: git.length > 0 ? git.slice(0, PATHS_IN_SUMMARY) : undefined,
      shared: (!isEdit && (isShared || isAnotherRunning(this.store.folder, file))) || undefined,
      mayHoldOthers: isBackground ? mayHoldOthers(command) : undefined,
      ...more,
    }, stored);
  }

  addRecord(facts: RecordFacts, body: SnapshotBody): SnapshotSummary {
    const { stateDir, workspace } = this.ctx.settings;
    const paths = changedPathsOf(body.differences).map(({ path }) => path);
    const summary = {
      format: SNAPSHOT_FORMAT,
      time: new Date().toISOString(),
      workspace,
      project: this.project.folder,
      ...facts,
      id: facts.id ?? takeId(new Journal(stateDir)),
      paths: paths.slice(0, PATHS_IN_SUMMARY),
      path_count: paths.length,
    };
    this.store.records.add(summary, body);
    return summary;
  }

  /** Call it last, when every snapshot that is still needed has a record or an open command. */
  async tidy(): Promise<void> {
    try {
      await pruneIfDue(this.store, this.ctx.settings.stateDir);
    } catch (error) {
      this.ctx.warn(`The snapshots could not be pruned: ${(error as Error).message}`);
    }
  }

  async #finishInterrupted(command: FiledCommand): Promise<void> {
    const { records } = this.store;
    const isRecorded = records.ids().some((id) =>
      id > command.startId && records.summary(id).startId === command.startId
    );
    if (isRecorded) return removeIfThere(command.file);
    const what = `The command "${command.label}" was interrupted`;
    try {
      const found = await this.changesOf(command);
      const endedAt = command.lastSeenAt + OUTLIVES_HEARTBEAT_MS;
      const files = Object.groupBy(
        found.differences,
        ({ path, after }) => after.kind !== "absent" && changedAt(path) > endedAt ? "later" : "sure",
      );
      const git = Object.groupBy(found.repositories, (each) => each.changedAt > endedAt ? "later" : "sure");
      const summary = this.addCommand(command, {
        ...found,
        differences: files.sure ?? [],
        repositories: git.sure,
        writtenLater: files.later,
        repositoriesWrittenLater: git.later,
      }, { interrupted: true, shared: undefined });
      if (summary) this.ctx.warn(`${what}. What it changed is recorded as ${summary.id}.`);
    } catch (error) {
      this.ctx.warn(`${what}, and what it changed could not be recorded: ${toToolError(error).message}`);
      // A cause such as a full disk may pass.
      if (!(error instanceof DamagedSnapshot) && Date.now() - command.lastSeenAt < RETRY_FOR_MS) return;
    }
    removeIfThere(command.file);
  }
}

/** A path that is not there yet is covered from the first folder that will have to be made for it. */
function rootsFor(path: string): string[] {
  const info = lstat(path);
  if (!info) return lstat(dirname(path)) ? [path] : rootsFor(dirname(path));
  return info.isFile ? filesOfDatabase(path).filter((each) => lstat(each)) : [path];
}

/** A folder's own time follows what it holds, so for a folder this is when it was made. */
function changedAt(path: string): number {
  const info = lstat(path);
  return (info?.isDirectory ? info.birthtime : info?.ctime ?? info?.mtime)?.getTime() ?? 0;
}
