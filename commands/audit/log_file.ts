import { join } from "node:path";
import { isMissing } from "#base/errors.ts";
import { utf8 } from "#base/text/strings.ts";

/** A full file replaces the one before it, so the log takes twice this at most. */
export const FILE_BYTES = 2 * 1024 * 1024;

const ENTRY_START = '{"version":';

export interface AuditEntry {
  version: 1;
  time: string;
  tool: string;
  level: string;
  entrance: string;
  workspace: string;
  /** Paths, commands, URLs and ids. */
  target: string[];
  reason?: string;
  outcome: "ok" | "refused" | "failed";
  /** The error's code, why policy refused, or how a command ended. */
  detail?: string;
  change_id?: string;
  duration_ms: number;
}

export function logFiles(stateDir: string): [older: string, current: string] {
  return [join(stateDir, "audit.1.jsonl"), join(stateDir, "audit.jsonl")];
}

/** One appending write, so that lines from several processes never mix. */
export function appendEntry(stateDir: string, entry: Omit<AuditEntry, "version">): void {
  const [older, current] = logFiles(stateDir);
  using file = openForAppend(stateDir, current);
  file.writeSync(utf8(`${JSON.stringify({ version: 1, ...entry })}\n`));
  if (file.statSync().size < FILE_BYTES) return;
  // Another process may have just moved this file away, and its small successor must stay.
  using lock = Deno.openSync(join(stateDir, "audit.lock"), { write: true, create: true, mode: 0o600 });
  if (lock.tryLockSync(true) && Deno.statSync(current).size >= FILE_BYTES) Deno.renameSync(current, older);
}

function openForAppend(stateDir: string, path: string): Deno.FsFile {
  const options = { append: true, create: true, mode: 0o600 };
  try {
    return Deno.openSync(path, options);
  } catch {
    Deno.mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    return Deno.openSync(path, options);
  }
}

/** Oldest first. An entry that a full disk tore is passed over, but not the next one on its line. */
export function readEntries(stateDir: string): AuditEntry[] {
  return logFiles(stateDir).flatMap(linesOf).flatMap((line) => {
    try {
      const entry = JSON.parse(line.slice(line.lastIndexOf(ENTRY_START)));
      return entry.version === 1 ? [entry] : [];
    } catch {
      return [];
    }
  });
}

function linesOf(path: string): string[] {
  try {
    return Deno.readTextFileSync(path).split("\n");
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}
