import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { ROOT, test } from "../support/sandbox.js";
import { snapshot } from "../support/trees.js";

/** A real third-party tree, with a script that uses it. */
function layProject(box) {
  fs.cpSync(join(ROOT, "node_modules", "picomatch"), box.path("picomatch"), { recursive: true });
  box.write({ "use.cjs": 'console.log(Object.keys(require("./picomatch/lib/utils.js")).join(" "));\r\n' });
  return { before: snapshot(box.dir), run: [Deno.execPath(), "run", "-A", "--no-config", "use.cjs"] };
}

test("an MCP client searches, reads, edits, runs a command and undoes", async (box) => {
  const { before, run } = layProject(box);
  const mcp = await box.mcp();
  const found = await mcp.text("fs_search_text", { query: "exports.removePrefix", pattern: "*.js" });
  const [, path, line] = found.match(/^(picomatch\S+)\n(\d+):/m);
  assert.equal(path, "picomatch/lib/utils.js");
  const around = await mcp.text("fs_read_text", { path, start_line: line, end_line: Number(line) + 3 });
  assert.ok(around.startsWith(`${line}\texports.removePrefix = `), around);
  assert.match(
    await mcp.text("fs_replace_batch", { old: "removePrefix", new: "去掉前缀", whole_word: true }),
    /2 files/,
  );
  assert.match(
    await mcp.text("fs_replace_text", { path: "use.cjs", old: ";\n", new: ";\nconsole.log('done');\n" }),
    /^\+console/m,
  );
  assert.ok(box.read("use.cjs").endsWith(";\r\nconsole.log('done');\r\n"));
  assert.match(
    await mcp.text("proc_run", { command: run, reason: "see the new name" }),
    / 去掉前缀 .*\ndone/,
  );
  await mcp.text("fs_undo");
  await mcp.text("fs_undo");
  assert.deepEqual(snapshot(box.dir), before);
});

test("a script does the same through the CLI", async (box) => {
  const { before, run } = layProject(box);
  const { matches: [hit] } = await box.json([
    "fs-search",
    "exports\\.remove(?P<what>Prefix)\\b",
    "picomatch",
    "--regex",
  ]);
  const around = await box.cli(["fs-read", hit.path, "--start-line", String(hit.line), "--max-lines", "1"]);
  assert.ok(around.stdout.startsWith(`${hit.line}\texports.removePrefix = `), around.stdout);
  assert.equal((await box.json(["fs-replace", "remove(Prefix)", "drop\\1", "--regex"])).file_count, 2);
  const { code, stdout } = await box.cli(["proc-run", "--reason", "see the new name", "--", ...run]);
  assert.deepEqual([code, stdout.includes(" dropPrefix ")], [0, true]);
  await box.json(["fs-undo"]);
  assert.deepEqual(snapshot(box.dir), before);
});
