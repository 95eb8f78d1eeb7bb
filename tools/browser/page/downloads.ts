import { basename, join } from "node:path";
import type { Download } from "playwright-core";
import { formatBytes } from "../../text.ts";
import type { Context } from "../../tool.ts";
import { within } from "../../waiting.ts";
import { firstLine } from "./failures.ts";

export interface DownloadFacts {
  name: string;
  /** "saved", "in progress", or why it was not saved. */
  state: string;
  path?: string;
  change_id?: string;
}

const FINISH_MS = 2000;
/** The common write path holds a file in memory. */
export const LARGEST_DOWNLOAD = 256 * 1024 * 1024;

const awaited = new WeakSet<Download>();

/** Saves the finished downloads into the scratch folder, and leaves the others in the list for a later reply. */
export function saveDownloads(waiting: Download[], ctx: Context): Promise<DownloadFacts[]> {
  return Promise.all(
    waiting.splice(0).map(async (download) => {
      const name = basename(download.suggestedFilename()) || "download";
      try {
        // Only the first reply waits for it, so that a long download does not slow every action.
        const source = await within(awaited.has(download) ? 50 : FINISH_MS, download.path());
        if (source !== undefined) return { name, ...await save(source, name, ctx) };
        awaited.add(download);
        waiting.push(download);
        return { name, state: "in progress" };
      } catch (error) {
        return { name, state: `not saved: ${firstLine(error)}` };
      }
    }),
  );
}

async function save(source: string, name: string, ctx: Context): Promise<Omit<DownloadFacts, "name">> {
  if ((await Deno.stat(source)).size > LARGEST_DOWNLOAD) {
    return {
      state: `larger than ${formatBytes(LARGEST_DOWNLOAD)}; it is at ${source} until the session ends`,
    };
  }
  // The browser's own name for it is random, and keeps equal names apart.
  const path = join(ctx.settings.scratchDir, "downloads", basename(source).slice(0, 8), name);
  const bytes = await Deno.readFile(source);
  const { transact } = await import("../../fs/change/transact.ts");
  const { change_id } = await transact(ctx, {}, (plan) => plan.writeFile(path, bytes));
  await Deno.remove(source);
  return { state: "saved", path, change_id: change_id ?? undefined };
}
