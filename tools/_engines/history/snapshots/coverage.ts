// Whether a path could be taken back if a command destroyed it. The guard asks before the command runs.
import { basename, dirname, join } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { lstat, namesIn, stat } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import type { Context } from "../../../tool.ts";
import { IgnoreRules } from "../../git/mod.ts";
import { isObjectName } from "../../git/state/mod.ts";
import { isTooBroad, MAX_EDITED_FILE, projectOf } from "../../transaction/internals.ts";
import { isCache } from "./caches.ts";
import { MAX_SNAPSHOT } from "./limits.ts";
import { OpenFolder } from "./look.ts";
import { rootsOf } from "./store.ts";

/** "covered" is in every snapshot, and "recordable" is in one once it is among the call's endangered paths. */
export type Coverage = "covered" | "recordable" | "cache" | "too_large";

/** What one call's questions have used of the budget, and what they need not work out again. */
interface Survey {
  bytes: number;
  entries: number;
  roots: string[];
  rules: IgnoreRules;
  storeVolume: number | undefined;
  inCache: Map<string, boolean>;
}

const surveys = new WeakMap<string[], Survey>();

function volumeOf(path: string): number | undefined {
  return stat(path)?.dev ?? (dirname(path) === path ? undefined : volumeOf(dirname(path)));
}

/** With `overwrites`, the file is written in place, which a link to it does not survive. */
export async function coverageOf(ctx: Context, path: string, { overwrites = false } = {}): Promise<Coverage> {
  const survey = surveys.get(ctx.endangered) ?? {
    bytes: 0,
    entries: 0,
    roots: rootsOf(ctx, projectOf(ctx.settings)),
    rules: new IgnoreRules(ctx.env),
    storeVolume: volumeOf(ctx.settings.stateDir),
    inCache: new Map(),
  };
  surveys.set(ctx.endangered, survey);
  const root = survey.roots.find((each) => isWithin(path, each));
  const holdsWorkspace = (folder: string): boolean =>
    ctx.settings.roots.some((each) => isWithin(each, folder));
  const isInCache = (at: string): boolean => {
    if (holdsWorkspace(at) || isTooBroad(at, ctx.settings)) return false;
    if (!survey.inCache.has(at)) {
      const isOne = stat(at)?.isDirectory === true && isCache(at, namesIn(at), () => survey.rules);
      survey.inCache.set(at, isOne || isInCache(dirname(at)));
    }
    return survey.inCache.get(at)!;
  };
  const info = lstat(path);
  if (isInCache(info?.isDirectory ? path : dirname(path))) return "cache";
  if (isTooBroad(path, ctx.settings) || (overwrites && info?.isFile && info.size > MAX_EDITED_FILE)) {
    return "too_large";
  }

  const canLink = info?.dev === survey.storeVolume;
  let { bytes, entries } = survey;
  const pacer = new Pacer(ctx.signal);
  for (const waiting: [string, string[]][] = [[dirname(path), [basename(path)]]]; waiting.length > 0;) {
    if (pacer.isOver) await pacer.pass();
    const [folder, names] = waiting.pop()!;
    using opened = new OpenFolder(folder);
    for (const name of names) {
      const facts = canLink && isObjectName(name) ? undefined : opened.look(name);
      if (!facts || facts === "unreadable") continue;
      if (facts.type === "file" && !(canLink && facts.size > MAX_EDITED_FILE)) bytes += facts.size;
      if (++entries > MAX_SNAPSHOT.entries || bytes > MAX_SNAPSHOT.bytes) return "too_large";
      if (facts.type !== "directory") continue;
      const inner = join(folder, name);
      const innerNames = await Promise.try(namesIn, inner).catch(() => []);
      if (holdsWorkspace(inner) || !isCache(inner, innerNames, () => survey.rules)) {
        waiting.push([inner, innerNames]);
      }
    }
  }
  // What lies in the project is counted once, however many of its paths are named.
  if (!root) Object.assign(survey, { bytes, entries });
  return root ? "covered" : "recordable";
}
