// Finds what changed by comparing scans. File watchers drop events without saying so; a scan cannot miss any.
import { join } from "node:path";
import { stat } from "#base/files/entries.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { Context } from "../../tool.ts";
import { digestOf } from "../transaction/mod.ts";
import { LIBRARY_FOLDERS, Selection } from "../search/mod.ts";
import { MAX_SOURCE_BYTES } from "./source_text.ts";

/** File times are this coarse on some systems, so a second write within it may leave them as they were. */
const CLOCK_TICK_MS = 2000;

interface Stamp {
  facts: string;
  /** It changed so lately that its times cannot be trusted, and only its hash can. */
  isFresh: boolean;
  hash?: string;
}

export interface FileChanges {
  created: string[];
  modified: string[];
  deleted: string[];
}

/**
 * A project's own files below a folder whose names fit one of the globs, in order. Denied ones are left out.
 * `withIgnored` is for generated sources, which are often ignored by git, yet part of the program.
 */
export async function projectFiles(
  folder: string,
  { names, withIgnored = false }: { names: string[]; withIgnored?: boolean },
  ctx: Context,
): Promise<string[]> {
  const selection = new Selection({
    path: folder,
    pattern: names.length > 1 ? `{${[...new Set(names)].join(",")}}` : names[0],
    recursive: true,
    exclude_globs: LIBRARY_FOLDERS,
    respect_common_ignores: !withIgnored,
  }, ctx);
  return (await selection.files()).map((file) => join(folder, file));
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
    const { paths } = this;
    return {
      created: paths.filter((path) => !old.has(path)),
      modified: paths.filter((path) => old.has(path) && differs(old.get(path)!, this.stamps.get(path))),
      deleted: [...old.keys()].filter((path) => !this.stamps.has(path)),
    };
  }

  has(path: string): boolean {
    return this.stamps.has(path);
  }

  get paths(): string[] {
    return [...this.stamps.keys()];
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
    // No server is sent such a file, which is usually a bundle.
    if (!info || info.size > MAX_SOURCE_BYTES) return undefined;
    const [mtime, ctime] = [info.mtime?.getTime() ?? 0, info.ctime?.getTime() ?? 0];
    // Tools that unpack or copy files set the modification time, but cannot set the other.
    const changedAt = ctime || mtime;
    const isFresh = Date.now() - changedAt < CLOCK_TICK_MS;
    const stamp: Stamp = { facts: `${info.ino} ${info.size} ${mtime} ${ctime}`, isFresh };
    if ((isFresh || earlier?.isFresh) && info.isFile) {
      stamp.hash = (await digestOf({ file: path, offset: 0, size: info.size })).hash;
    }
    return stamp;
  } catch {
    // What cannot be read here cannot be read by the server either.
    return undefined;
  }
}
