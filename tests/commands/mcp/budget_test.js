import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "../../support/sandbox.js";

const LINE = '\t\t"C:\\a\\b" \x1b 中\n';
const BUDGET = 12_000;
const escapedSize = (text) => Buffer.byteLength(JSON.stringify(text)) - 2;

for (const format of ["text", "json"]) {
  test(`a ${format} reply is within the budget after escaping, and pages are not cut`, async (box) => {
    const files = Array.from(
      { length: 400 },
      (_, index) => [`many/${index}.js`, `function f${index}() {}\n`],
    );
    box.write({ "a.txt": LINE.repeat(3000), ...Object.fromEntries(files) });
    const mcp = await box.mcp(["--format", format, "--max-output", String(BUDGET)]);
    const command = [Deno.execPath(), "eval", 'console.log(Deno.readTextFileSync("a.txt"))'];
    const calls = [
      ["fs_read_text", { path: "a.txt", end_line: 3000 }],
      ["fs_list", { path: "many" }],
      ["fs_search_text", { query: "C:", max_matches: 3000 }],
      ["fs_replace_batch", { old: "C:", new: "D:", dry_run: true }],
      ["fs_replace_batch", { path: "many", old: "function", new: "async function", dry_run: true }],
      ["proc_run", { command, reason: "print the file" }],
    ];
    const faults = [];
    for (const [tool, args] of calls) {
      const text = await mcp.text(tool, args);
      if (escapedSize(text) > BUDGET || /reply_cut|bytes cut here; ask for less/.test(text)) {
        faults.push(tool);
      }
    }
    assert.deepEqual(faults, []);
    const failure = await mcp.error("fs_stat", { path: "a.txt", ['"\\'.repeat(BUDGET)]: 1 });
    assert.ok(escapedSize(failure) <= BUDGET);
  });
}
