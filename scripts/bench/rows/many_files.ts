import assert from "node:assert/strict";
import { ripgrepPath } from "../../../tools/_engines/search/ripgrep.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, timed } from "../sampling.ts";
import { assertAllHits, NEEDLE, RenameTree, SEARCHED_FILES, searchTree, sourceText } from "../trees.ts";

export async function search(rig: Rig): Promise<Measurement[]> {
  return [await searchIn(rig, searchTree(rig, SEARCHED_FILES))];
}

export async function searchIn(rig: Rig, tree: string): Promise<Measurement> {
  await using server = await rig.serve(tree, "--no-rules");
  const [ours, samples] = await interleave(rig, 21, [
    async () => {
      const [ms, reply] = await timed(() => server.call("fs_search_text", { query: NEEDLE }));
      assertAllHits(reply, SEARCHED_FILES);
      return ms;
    },
    () => {
      const { ms, stdout } = rig.run([ripgrepPath(), "--line-number", "--fixed-strings", NEEDLE, "."], tree);
      assertAllHits(stdout, SEARCHED_FILES);
      return ms;
    },
  ]);
  const beside = { name: "the same ripgrep, run bare", samples };
  return { work: "Search 50,000 files over MCP", unit: "ms", ours, beside, most: 1.1 };
}

export async function tinySearch(rig: Rig): Promise<Measurement[]> {
  const tiny = rig.folder({ "a.ts": sourceText(0, NEEDLE), "b.ts": sourceText(1, "common") });
  const empty = rig.folder({ "empty.js": "" });
  const [ours, samples] = await interleave(rig, 41, [
    () => {
      const { ms, stdout } = rig.run([...rig.program, "fs-search", NEEDLE, "."], tiny);
      assert.match(stdout, new RegExp(`a\\.ts[^]*${NEEDLE}`));
      return ms;
    },
    () => rig.run([Deno.execPath(), "run", "--no-config", "empty.js"], empty).ms,
  ]);
  const beside = { name: "an empty Deno script", samples };
  return [{ work: "`fs-search` in a tiny folder, whole process", unit: "ms", ours, beside, most: 2.8 }];
}

export async function replace(rig: Rig): Promise<Measurement[]> {
  const side = (wordsOf: (from: string, to: string) => string[]): () => Promise<number> => {
    const tree = new RenameTree(rig, 1000);
    return () => tree.rename((from, to) => rig.run(wordsOf(from, to), tree.root).ms);
  };
  const pipeline = '"$0" -l -0 -F "$1" . | xargs -0 sed -i "s/$1/$2/g"';
  const [ours, samples] = await interleave(rig, 11, [
    side((from, to) => [...rig.program, "fs-replace", from, to, "."]),
    side((from, to) => ["sh", "-c", pipeline, ripgrepPath(), from, to]),
  ]);
  const beside = { name: "`rg -l` piped to `sed -i`", samples };
  return [{ work: "Replace in 1,000 files, whole process", unit: "ms", ours, beside, most: 1.3 }];
}
