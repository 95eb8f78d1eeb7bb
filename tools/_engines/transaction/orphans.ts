// Finds the changes whose process has died, and has them recovered.
import { join } from "node:path";
import { spellAdvice } from "#base/advice.ts";
import { lstat, namesIn, removeIfThere } from "#base/files/entries.ts";
import { ToolError, toToolError } from "#base/errors.ts";
import type { Settings } from "../../../policy/settings.ts";
import { claimedBy, firstOverlap } from "./claim.ts";
import { FileLock } from "#base/files/file_lock.ts";
import { Journal } from "./journal.ts";
import { readHead, readSummary } from "./record.ts";
import { recover } from "./recovery.ts";
import { singlePendingFile } from "./under_way.ts";
import { takeOverFrom } from "./writer.ts";

/** A living writer fills its record in at once. */
const MAX_BLANK_RECORD_MS = 60_000;

/** State folders in which no record of release 1.0.0 is left. */
const upgraded = new Set<string>();

function unfinishedRecords(journal: Journal): string[] {
  const files = namesIn(journal.underWay).map((name) => join(journal.underWay, name));
  if (upgraded.has(journal.stateDir)) return files;
  const single = singlePendingFile(journal.stateDir);
  if (lstat(single)) return [...files, single];
  upgraded.add(journal.stateDir);
  return files;
}

/** Does nothing while the record's process runs. Returns what a person should know, and throws if it fails. */
export async function recoverIfOrphan(journal: Journal, file: string): Promise<string[]> {
  const summary = readSummary(file);
  const isSingle = file === singlePendingFile(journal.stateDir);
  if (!summary?.writer && !isSingle) {
    const age = Date.now() - (lstat(file)?.mtime?.getTime() ?? Date.now());
    if (age > MAX_BLANK_RECORD_MS) removeIfThere(file);
    return [];
  }
  using lock = isSingle
    ? FileLock.tryToTake(join(journal.folder, "lock"))
    : takeOverFrom(journal.stateDir, summary!.writer!);
  try {
    return lock ? await recover(journal, file, { mayHaveLostPower: true }) : [];
  } catch (error) {
    const which = summary ? `${summary.id} (${summary.tool}) in ${summary.workspace}` : file;
    throw new ToolError(
      "failed",
      `The interrupted change ${which} cannot be recovered: ${toToolError(error).message}.`,
      `Its files take no edits until that is mended. To leave them as they are instead, delete ${file}.`,
    );
  }
}

async function recoverEach(journal: Journal, files: string[]): Promise<string[]> {
  const problems: string[] = [];
  for (const file of files) {
    problems.push(
      ...await recoverIfOrphan(journal, file).catch((
        error,
      ) => [`${error.message} ${spellAdvice(error.next, "cli")}`]),
    );
  }
  return problems;
}

/**
 * Finishes or rolls back the orphans in these workspace folders. Other trees are not touched, as they may be
 * slow or broken. It never waits for another process. Returns what a person should know.
 */
export function recoverInterrupted(
  { stateDir, roots }: Pick<Settings, "stateDir" | "roots">,
): Promise<string[]> {
  const journal = new Journal(stateDir);
  const concernsUs = (file: string): boolean => {
    const head = readHead(file);
    return !head ||
      firstOverlap(roots, [head.summary.project ?? head.summary.workspace, ...claimedBy(head.body)]) !==
        undefined;
  };
  return recoverEach(journal, unfinishedRecords(journal).filter(concernsUs));
}

/** As `recoverInterrupted`, in every tree. */
export function recoverAll(stateDir: string): Promise<string[]> {
  const journal = new Journal(stateDir);
  return recoverEach(journal, unfinishedRecords(journal));
}
