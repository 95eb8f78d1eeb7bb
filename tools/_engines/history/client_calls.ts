// Records turns, and the calls of a client's own tools, as its hooks report them. Each hook may be a process of
// its own, and the hook after a call may never come.
import { removeIfThere } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import type { Context } from "../../tool.ts";
import { recoverInterrupted } from "../transaction/mod.ts";
import {
  allProjects,
  hashText,
  Journal,
  latestTurn,
  noteTurn,
  type Project,
  projectOf,
  projectsAround,
  takeId,
} from "../transaction/internals.ts";
import type { Change } from "./change.ts";
import { addCheckpoint } from "./checkpoint.ts";
import { turnWithId } from "./choose.ts";
import { labelOf, reasonOf } from "./commands.ts";
import { type ChangedFile, filesOf } from "./diff/files.ts";
import { changesIn } from "./list.ts";
import type { Attribution } from "./snapshots/attribution.ts";
import { type FiledCommand, openForHook, unattendedCommands } from "./snapshots/open_commands.ts";
import { PROMPT_CHECKPOINT } from "./snapshots/prune.ts";
import { mayHoldOthers, Recorder } from "./snapshots/recording.ts";
import { rootsOf, Store } from "./snapshots/store.ts";
import { shortRef, warnOfUnrecorded } from "./wording.ts";

export interface ClientCall {
  /** The same in the hook before and the hook after. */
  key: string;
  tool: string;
  command?: string | string[];
  reason?: string;
  /** For an edit: the files that it may write. Nothing else is then looked at. */
  files?: string[];
  /** It goes on after its hook, so its record is closed at the end of the turn. */
  isBackground?: boolean;
}

export interface RecordedCall {
  change_id: string;
  deleted: string[];
  overwritten: string[];
  created: string[];
  /** The refs that were moved or deleted, with "stash" and "the repository" where those were lost. */
  movedRefs: string[];
  files: ChangedFile[];
}

/** The way in which a record was left open, and so what it can be trusted to hold. */
const ABANDONED = { interrupted: true, mayHoldOthers: true };

function hookKeyOf(key: string, { actor }: Context): string {
  return hashText(`${actor?.client} ${actor?.conversation} ${key}`);
}

function openIn(project: Project, ctx: Context): FiledCommand[] {
  return unattendedCommands(Store.of(ctx.settings.stateDir, project.key).folder);
}

function isOwn({ hookKey, actor }: FiledCommand, ctx: Context): boolean {
  return hookKey !== undefined && actor?.conversation === ctx.actor?.conversation;
}

/** The call may have removed or replaced the very folder by which its project is found. */
function projectsWith(isMeant: (command: FiledCommand) => boolean, ctx: Context): Project[] {
  const { stateDir, workspace } = ctx.settings;
  const hasIt = (project: Project): boolean => openIn(project, ctx).some(isMeant);
  const own = projectOf(ctx.settings);
  return hasIt(own)
    ? [own]
    : allProjects(stateDir).filter((each) => isWithin(workspace, each.folder) && hasIt(each));
}

/** A call whose second hook has not come may have been denied, after a long wait in which the person edited. */
function addUnclosed(recorder: Recorder, command: FiledCommand, found: Attribution, facts: object) {
  return recorder.addCommand(command, found, { mayHoldOthers: mayHoldOthers(command), ...facts });
}

/** Records what an open call has done so far. If it is still running, its own hook records the rest. */
async function settle(recorder: Recorder, command: FiledCommand, ctx: Context, facts = {}): Promise<void> {
  const startId = takeId(new Journal(ctx.settings.stateDir));
  const startedAt = Date.now();
  const found = await recorder.changesOf(command);
  const settledAs = addUnclosed(recorder, command, found, facts)?.id;
  const { file, hookKey, lastSeenAt: _, ...stored } = command;
  const rest = {
    ...stored,
    before: found.now,
    startedAt,
    startId: settledAs ?? startId,
    isSettled: true,
    settledAs,
  };
  if (openForHook(recorder.store.folder, rest, hookKey!) !== file) removeIfThere(file);
}

/**
 * The hook after a settled call shows that it was running all along: it was not abandoned, and the commands that
 * were recorded meanwhile may hold some of its work. Says whether there are any.
 */
function noteStillRan(
  { settledAs, startId, isEdit }: FiledCommand,
  { store: { records } }: Recorder,
): boolean {
  const overlapping = records.ids().filter((id) =>
    !isEdit && id > startId && records.summary(id).kind === "command"
  );
  for (const id of overlapping) records.amend(id, { shared: true });
  if (settledAs) records.amend(settledAs, { interrupted: undefined, mayHoldOthers: undefined });
  return overlapping.length > 0;
}

/** Closes this conversation's open records. A settled call was most likely denied, unless it ran in the background. */
async function closeAll(ctx: Context, facts: object): Promise<void> {
  for (const project of projectsWith((command) => isOwn(command, ctx), ctx)) {
    await Recorder.use(ctx, project, undefined, async (recorder) => {
      for (const command of openIn(project, ctx).filter((each) => isOwn(each, ctx))) {
        if (!command.isSettled) addUnclosed(recorder, command, await recorder.changesOf(command), facts);
        else if (command.isBackground) {
          recorder.addCommand(command, await recorder.changesOf(command), { ...facts, mayHoldOthers: true });
        }
        removeIfThere(command.file);
      }
    });
  }
}

/** Starts a turn, and takes the checkpoint that has its id. */
export async function beginTurn(ctx: Context, { prompt }: { prompt: string }): Promise<void> {
  // The last turn was broken off, and the person may have edited since.
  await closeAll(ctx, ABANDONED);
  const turn = { id: takeId(new Journal(ctx.settings.stateDir)), prompt: reasonOf(prompt, ctx) ?? "" };
  noteTurn(ctx, turn);
  if (rootsOf(ctx, projectOf(ctx.settings)).length > 0) await addCheckpoint(ctx, PROMPT_CHECKPOINT, turn.id);
}

/** Undefined if no turn was begun. */
export async function endTurn(ctx: Context): Promise<{ id: string; changes: Change[] } | undefined> {
  await closeAll(ctx, {});
  const turn = latestTurn(ctx)?.turn;
  if (!turn) return undefined;
  noteTurn(ctx, turn, true);
  return { id: turn.id, changes: turnWithId(turn.id, ctx)?.changes ?? [] };
}

/** Takes the snapshot before a call. Throws if it cannot. */
export async function openRecord(
  ctx: Context,
  { key, tool, command, reason, files, isBackground }: ClientCall,
): Promise<void> {
  const project = projectOf(ctx.settings, { register: true });
  const hookKey = hookKeyOf(key, ctx);
  await Recorder.use(ctx, project, ctx.signal, async (recorder) => {
    const open = openIn(project, ctx).filter((each) => isOwn(each, ctx) && !each.isSettled);
    // A client that loads two files of hooks reports each call twice.
    if (open.some((each) => each.hookKey === hookKey)) return;
    for (const each of open) await settle(recorder, each, ctx);
    // Without ids, an earlier call that was denied has the same key.
    for (const { file } of openIn(project, ctx).filter((each) => each.hookKey === hookKey)) {
      removeIfThere(file);
    }
    const facts = { tool, label: command ? labelOf([command], ctx) : "", reason: reasonOf(reason, ctx) };
    openForHook(recorder.store.folder, await recorder.begin({ ...facts, isBackground }, files), hookKey);
  });
}

/** Undefined if the call changed nothing, or has no open record. */
export async function closeRecord(ctx: Context, key: string): Promise<RecordedCall | undefined> {
  const isMeant = ({ hookKey }: FiledCommand): boolean => hookKey === hookKeyOf(key, ctx);
  const [project] = projectsWith(isMeant, ctx);
  const id = project && await Recorder.use(ctx, project, undefined, async (recorder) => {
    const command = openIn(project, ctx).find(isMeant);
    if (!command) return undefined;
    const shared = command.isSettled && noteStillRan(command, recorder);
    const summary = recorder.addCommand(command, await recorder.changesOf(command), shared ? { shared } : {});
    removeIfThere(command.file);
    await recorder.tidy();
    return summary?.id ?? command.settledAs;
  });
  if (!id) return undefined;
  const change = changesIn(ctx.settings.stateDir, [project]).find((each) => each.id === id)!;
  const body = change.read();
  warnOfUnrecorded({ unrecorded: body.unrecorded }, ctx);
  const files = filesOf([body]);
  const having = (status: ChangedFile["status"]): string[] =>
    files.filter((file) => file.status === status).map(({ path }) => path);
  const movedRefs = body.git.flatMap(({ refs, stash, whole }) => [
    ...refs.filter(({ before }) => before).map(({ name }) => shortRef(name)),
    ...stash?.before.some(({ id }) => !stash.after.some((each) => each.id === id)) ? ["stash"] : [],
    ...whole?.before ? ["the repository"] : [],
  ]);
  return {
    change_id: id,
    deleted: having("deleted"),
    overwritten: having("modified"),
    created: having("added"),
    movedRefs,
    files,
  };
}

/** Call it before the history is read. It records whatever was interrupted, or is still open, in this workspace. */
export async function catchUp(ctx: Context): Promise<void> {
  (await recoverInterrupted(ctx.settings)).forEach(ctx.warn);
  for (const project of projectsAround(ctx.settings)) {
    if (openIn(project, ctx).every(({ isSettled }) => isSettled)) continue;
    await Recorder.use(ctx, project, ctx.signal, async (recorder) => {
      for (const command of openIn(project, ctx).filter(({ hookKey, isSettled }) => hookKey && !isSettled)) {
        // In its own conversation the turn goes on, so nobody else is likely to have edited.
        await settle(recorder, command, ctx, isOwn(command, ctx) ? {} : ABANDONED);
      }
    });
  }
}
