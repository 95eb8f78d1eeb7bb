// Records the commands that our own tools run.
import { basename, relative, sep } from "node:path";
import { advice } from "#base/advice.ts";
import { finishBeforeExit } from "#base/async/lifetime.ts";
import { once } from "#base/async/once.ts";
import { ToolError, toToolError } from "#base/errors.ts";
import { removeIfThere } from "#base/files/entries.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { shorten } from "#base/text/strings.ts";
import { withLatestDenials } from "../../../policy/changed_settings.ts";
import { scriptOf } from "../../../policy/commands/scripts.ts";
import { harmlessCommand, harmlessSentence } from "../../../policy/harmless.ts";
import { PathPolicy } from "../../../policy/paths.ts";
import type { Context } from "../../tool.ts";
import { PATHS_IN_SUMMARY, projectOf } from "../transaction/internals.ts";
import type { CommandChanges, CommandFacts, Recording } from "./command_changes.ts";
import { changedPathsOf } from "./snapshots/compare.ts";
import { type OpenCommand, RunningCommand } from "./snapshots/open_commands.ts";
import { Recorder } from "./snapshots/recording.ts";
import { rootsOf, type Store } from "./snapshots/store.ts";
import { isRecorded } from "./snapshots/tree.ts";
import { namePaths, warnOfUnrecorded } from "./wording.ts";

const MAX_LABEL = 200;

/** A command as the history names it: without secrets, and for a shell by its script. */
export function labelOf(commands: (string | string[])[], ctx: Context): string {
  const labels = commands.map((command) =>
    harmlessCommand(
      typeof command === "string"
        ? command
        : scriptOf(command)?.text.trim() ?? [basename(command[0]), ...command.slice(1)],
      ctx.env,
    )
  );
  return shorten(labels.join("; "), MAX_LABEL);
}

export function reasonOf(text: string | undefined, ctx: Context): string | undefined {
  return text
    ? shorten(harmlessSentence(text.trim().split(/[\r\n]/, 1)[0].slice(0, 2000), ctx.env), MAX_LABEL)
    : undefined;
}

export async function recordOwnCommand(ctx: Context, facts: CommandFacts): Promise<Recording> {
  const about = {
    tool: ctx.toolName,
    label: labelOf(facts.commands, ctx),
    reason: reasonOf(facts.reason, ctx),
    isBackground: facts.background,
  };
  try {
    if (rootsOf(ctx, projectOf(ctx.settings)).length === 0) {
      const but = ctx.endangered.length > 0 ? ", but for the paths that it names" : "";
      ctx.warn(
        `${ctx.settings.workspace} is or holds the home or temp folder, so the command is not recorded${but}.`,
      );
      if (!but) return { finish: () => Promise.resolve({}) };
    }
    const project = projectOf(ctx.settings, { register: true });
    return await Recorder.use(ctx, project, ctx.signal, async (recorder) => {
      const command = await recorder.begin(about);
      for (const folder of new Set(facts.folders)) {
        if (folder) warnIfUnrecorded(realLocation(folder), command, recorder.store, ctx);
      }
      if (facts.background) {
        const { actor, turn, before: tree } = command;
        const places = recorder.store.listings.read(tree).map(({ name }) => name);
        const checkpoint = {
          kind: "checkpoint",
          tool: ctx.toolName,
          label: "",
          actor,
          turn,
          places,
        } as const;
        recorder.addRecord({ ...checkpoint, reason: `before ${about.label}` }, { tree, differences: [] });
      }
      const running = new RunningCommand(recorder.store.folder, command);
      return { finish: once(() => finishBeforeExit(finish(recorder, command, running, ctx))) };
    });
  } catch (error) {
    ctx.signal.throwIfAborted();
    const { code, message, next } = toToolError(error);
    const cause = `The command was not started, as it could not be recorded for undo. ${message}`;
    const goOn = advice`${next} "codextools storage" frees space. To run it without undo, pass ${{
      args: { record: false },
    }}.`;
    throw Object.assign(new ToolError(code, cause, goOn), { cause: error });
  }
}

/** Says so if the snapshot does not cover the folder in which a command is about to run. */
function warnIfUnrecorded(folder: string, { before }: OpenCommand, { listings }: Store, ctx: Context): void {
  const top = listings.read(before);
  const root = top.find(({ name }) => isWithin(folder, name));
  const entry = root &&
    listings.find(top, [root.name, ...relative(root.name, folder).split(sep).filter(Boolean)]);
  if (root && (!entry || isRecorded(entry))) return;
  const why = !root
    ? "outside the project"
    : entry!.kind === "cache"
    ? "in a cache"
    : "in a folder that is left out";
  ctx.warn(`${ctx.view.path(folder)} is ${why}, so changes there are not recorded.`);
}

async function finish(
  { project }: Recorder,
  command: OpenCommand,
  running: RunningCommand,
  atStart: Context,
): Promise<CommandChanges> {
  // What has been denied meanwhile must not be copied now.
  const settings = withLatestDenials(atStart.settings);
  const ctx = { ...atStart, settings, paths: new PathPolicy(settings, atStart.paths.base) };
  try {
    // A cancelled command needs its record as much as any other, so no signal stops this.
    return await Recorder.use(ctx, project, undefined, async (recorder) => {
      const found = await recorder.changesOf(command);
      const summary = recorder.addCommand({ ...command, file: running.path }, found);
      running.release();
      removeIfThere(running.path);
      await recorder.tidy();
      if (!summary) return {};
      warnOfUnrecorded(found, ctx);
      const mixed = namePaths(found.mixed, ctx);
      if (mixed) {
        ctx.warn(`Undoing this command also takes back the edits that were made to ${mixed} while it ran.`);
      }
      ctx.noteForAudit({ changeId: summary.id });
      const changed = changedPathsOf(found.differences);
      return {
        change_id: summary.id,
        changed: changed.slice(0, PATHS_IN_SUMMARY),
        changed_count: changed.length,
        git_changes: summary.git,
        shared: summary.shared || command.isBackground || undefined,
      };
    });
  } catch (error) {
    const next = `${ctx.view.tool("fs_history")} tries again.`;
    ctx.warn(`What the command changed could not be recorded: ${toToolError(error).message} ${next}`);
    return {};
  } finally {
    running.release();
  }
}
