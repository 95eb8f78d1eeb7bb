// A snapshot sees a moved file as one deleted and one added. This pairs them again, as git does.
import { Pacer } from "#base/async/waiting.ts";
import type { ChangedFile } from "./files.ts";
import { byteLinesOf } from "../../text/mod.ts";

/** Files that differ are compared each with each, so only this many of each side, and only small ones. */
const MAX_COMPARED = { files: 200, bytes: 1024 * 1024 };
const MIN_SHARED_LINES = 0.5;

export async function withRenames(files: ChangedFile[]): Promise<ChangedFile[]> {
  const deleted = new Set(files.filter(({ status, before }) => status === "deleted" && before?.size));
  const added = files.filter(({ status, after }) => status === "added" && after?.size);
  const sources = new Map<ChangedFile, ChangedFile>();
  const pair = (target: ChangedFile, source: ChangedFile | undefined): unknown =>
    source && deleted.delete(source) && sources.set(target, source);

  const byHash = Map.groupBy(deleted, ({ before }) => before!.hash);
  for (const file of added) if (file.after!.hash) pair(file, byHash.get(file.after!.hash)?.shift());

  const rest = added.filter((file) => !sources.has(file));
  if (Math.min(deleted.size, rest.length) > 0 && Math.max(deleted.size, rest.length) <= MAX_COMPARED.files) {
    const pacer = new Pacer();
    const lines = new Map<ChangedFile, Set<string>>();
    for (const file of [...deleted, ...rest]) {
      const version = (file.before ?? file.after)!;
      const bytes = version.size! <= MAX_COMPARED.bytes ? await version.read() : undefined;
      lines.set(file, new Set(bytes && byteLinesOf(bytes)?.map((line) => line.trim()).filter(Boolean)));
    }
    for (const file of rest) {
      if (pacer.isOver) await pacer.pass();
      const own = lines.get(file)!;
      const scored = [...deleted].map((source) => {
        const other = lines.get(source)!;
        return { source, score: own.intersection(other).size / Math.max(own.size, other.size, 1) };
      });
      pair(
        file,
        scored.filter(({ score }) => score >= MIN_SHARED_LINES).sort((a, b) => b.score - a.score)[0]?.source,
      );
    }
  }
  const moved = new Set(sources.values());
  return files.filter((file) => !moved.has(file))
    .map((file) =>
      sources.has(file) ? { ...file, status: "renamed", before: sources.get(file)!.before } : file
    );
}
