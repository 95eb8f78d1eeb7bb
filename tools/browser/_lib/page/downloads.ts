import { basename, join } from "node:path";
import type { Download } from "playwright-core";
import type { Context } from "../../../tool.ts";
import { within } from "#base/async/waiting.ts";
import { firstLine } from "./failures.ts";

export interface DownloadFacts {
  name: string;
  /** "saved", "in progress", or why it was not saved. */
  state: string;
  path?: string;
}

const FINISH_MS = 2000;

const awaited = new WeakSet<Download>();

/** Saves the finished downloads into the scratch folder, and leaves the others in the list for a later reply. */
export function saveDownloads(waiting: Download[], ctx: Context): Promise<DownloadFacts[]> {
  return Promise.all(
    waiting.splice(0).map(async (download) => {
      const name = basename(download.suggestedFilename()) || "download";
      try {
        // Only the first reply waits for it, so that a long download does not slow every action.
        const source = await within(awaited.has(download) ? 50 : FINISH_MS, download.path());
        if (source !== undefined) {
          return { name, state: "saved", path: await save(download, source, name, ctx) };
        }
        awaited.add(download);
        waiting.push(download);
        return { name, state: "in progress" };
      } catch (error) {
        return { name, state: `not saved: ${firstLine(error)}` };
      }
    }),
  );
}

/** It goes into a new folder, so there is nothing to undo. In the journal it would hide the latest real edit. */
async function save(download: Download, source: string, name: string, ctx: Context): Promise<string> {
  // The browser's own name for it is random, and keeps equal names apart.
  const folder = join(ctx.settings.scratchDir, "downloads", basename(source).slice(0, 8));
  const path = ctx.paths.resolve(join(folder, name), "write");
  await Deno.mkdir(folder, { recursive: true, mode: 0o700 });
  await download.saveAs(path);
  await download.delete();
  return path;
}
