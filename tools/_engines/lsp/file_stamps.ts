// Finds what changed by comparing scans. File watchers drop events without saying so; a scan cannot miss any.
import { join } from "node:path";
import { stat } from "#base/files/entries.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { Context } from "../../tool.ts";
import { digestOf } from "../transaction/content.ts";
import { Selection } from "../search/selection.ts";
import { MAX_SOURCE_BYTES } from "./source_text.ts";

/** Folders of installed packages. Their files are neither scanned nor rewritten. */
export const LIBRARY_FOLDERS = ["node_modules", "site-packages", ".venv", "venv"];
/** File times are this coarse on some systems, so a second write within it may leave them as they were. */
const CLOCK_TICK_MS = 2000;

interface Stamp {
  facts: string;
  changedAt: number;
  /** It changed so lately that its times cannot be trusted, and only its hash can. */
  isFresh: boolean;
  hash?: string;
}

export interface FileChanges {
  created: string[];
  modified: string[];
  deleted: string[];
}

interface ProjectFileChoice {
  /** Globs for the files' names; without any, all files. */
  names?: string[];
  /** Generated sources are often ignored by git, yet part of the program. */
  withIgnored?: boolean;
  /** A PCRE2 pattern that their text must match. */
  holding?: string;
}

/** A project's own files below a folder, in order. Denied ones are left out. */
export async function projectFiles(
  folder: string,
  { names = [], withIgnored = false, holding }: ProjectFileChoice,
  ctx: Context,
): Promise<string[]> {
  const selection = new Selection({
    path: folder,
    pattern: "*",
    recursive: true,
    exclude_globs: LIBRARY_FOLDERS,
    respect_common_ignores: !withIgnored,
  }, ctx);
  const files = await selection.files([
    ...names.map((name) => `--type-add=sources:${name}`),
    ...names.length > 0 ? ["--type=sources"] : [],
    ...holding === undefined
      ? ["--files"]
      : ["--files-with-matches", `--max-filesize=${MAX_SOURCE_BYTES}`, "--pcre2", `--regexp=${holding}`],
  ]);
  return files.map((file) => join(folder, file));
}

/** The state of some files at one moment. */
export class FileStamps {
  private constructor(private readonly stamps: Map<string, Stamp>) {}

  /** A file that was fresh in the `earlier` scan is hashed again, so that the two can be compared. */
  static async take(
    paths: string[],
    earlier: FileStamps | undefined,
    signal: AbortSignal,
  ): Promise<FileStamps> {
    const stamps = new Map<string, Stamp>();
    const pacer = new Pacer(signal);
    for (const path of paths) {
      if (pacer.isOver) await pacer.pass();
      const stamp = await stampOf(path, earlier?.stamps.get(path));
      if (stamp) stamps.set(path, stamp);
    }
    return new FileStamps(stamps);
  }

  changesSince({ stamps: old }: FileStamps): FileChanges {
    const paths = [...this.stamps.keys()];
    return {
      created: paths.filter((path) => !old.has(path)),
      modified: paths.filter((path) => old.has(path) && differs(old.get(path)!, this.stamps.get(path))),
      deleted: [...old.keys()].filter((path) => !this.stamps.has(path)),
    };
  }

  latestFirst(paths: string[]): string[] {
    const changedAt = (path: string): number => this.stamps.get(path)?.changedAt ?? 0;
    return paths.toSorted((a, b) => changedAt(b) - changedAt(a));
  }

  /** Whether a scanned file is different now. */
  async isOutdated(path: string): Promise<boolean> {
    const old = this.stamps.get(path);
    return old !== undefined && differs(old, await stampOf(path, old));
  }
}

function differs(old: Stamp, now: Stamp | undefined): boolean {
  return old.facts !== now?.facts || (old.isFresh && old.hash !== now.hash);
}

async function stampOf(path: string, earlier: Stamp | undefined): Promise<Stamp | undefined> {
  try {
    const info = stat(path);
    if (!info) return undefined;
    const [mtime, ctime] = [info.mtime?.getTime() ?? 0, info.ctime?.getTime() ?? 0];
    // Tools that unpack or copy files set the modification time, but cannot set the other.
    const changedAt = ctime || mtime;
    const isFresh = Date.now() - changedAt < CLOCK_TICK_MS;
    const stamp: Stamp = { facts: `${info.ino} ${info.size} ${mtime} ${ctime}`, changedAt, isFresh };
    if ((isFresh || earlier?.isFresh) && info.isFile) {
      stamp.hash = (await digestOf({ file: path, offset: 0, size: info.size })).hash;
    }
    return stamp;
  } catch {
    // What cannot be read here cannot be read by the server either.
    return undefined;
  }
}
