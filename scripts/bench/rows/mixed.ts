import assert from "node:assert/strict";
import type { BenchClient } from "../client.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { timed } from "../sampling.ts";
import { sourceText } from "../trees.ts";
import { usageOf } from "../usage.ts";

const CALLERS = 50;
const THOUSANDS = 10;
const FLAT = 1.25;

/** Ten calls on the caller's own file, each checked against what the earlier ones did. */
async function tenCalls(server: BenchClient, caller: number, pass: number): Promise<void> {
  const path = `file${caller}.ts`;
  const [draft, final] = ["draft", "final"].map((stage) => `${stage}_${caller}_${pass}_`);
  const expect = async (text: string, tool: string, args: object): Promise<void> => {
    const reply = await server.call(tool, args);
    assert.ok(reply.includes(text), `${tool} did not say "${text}":\n${reply}`);
  };
  await expect(path, "fs_write_text", { path, content: sourceText(caller, draft) });
  await expect(draft, "fs_read_text", { path });
  await expect(final, "fs_replace_text", { path, old: draft, new: final });
  await expect(final, "code_read", { path, symbol: "value5" });
  await expect(path, "fs_search_text", { query: final });
  await expect(path, "fs_list", {});
  await expect(path, "code_search", { path, pattern: `${final}($A, $B)` });
  const command = ["dd", `if=${path}`, `of=copy${caller}.txt`, "status=none"];
  const ran = await server.call("proc_run", { command, reason: "benchmark" });
  // Of commands that overlap, the first to end is given their changes, and the others must say so.
  assert.match(ran, /exit 0/);
  assert.match(ran, /change_id|Another command ran at the same time/);
  await expect(final, "fs_read_text", { path, start_line: -5 });
  await assert.rejects(server.call("fs_read_text", { path: "missing.ts" }), /missing\.ts/);
}

export async function mixed(rig: Rig): Promise<Measurement[]> {
  await using server = await rig.serve(rig.folder());
  const marks: { ms: number; mb: number; handles: number }[] = [];
  while (marks.length < THOUSANDS) {
    const [ms] = await timed(() =>
      Promise.all(Array.from({ length: CALLERS }, async (_, caller) => {
        for (const pass of [0, 1]) await tenCalls(server, caller, marks.length * 2 + pass);
      }))
    );
    marks.push({ ms, ...usageOf(server.pid) });
    assert.match(await server.call("fs_history", { limit: 50 }), /proc_run/, "No command was recorded.");
  }
  const line = (
    what: string,
    unit: Measurement["unit"],
    key: keyof typeof marks[0],
    most: number,
  ): Measurement => {
    const series = marks.map((mark) => mark[key]);
    // The first thousand loads and compiles the tools, so it would make any later one look good.
    const beside = { name: "thousands 2 to 4", samples: series.slice(1, 4) };
    const work = `${what}, last three of: ${series.map(Math.round).join(", ")}`;
    return { work, unit, ours: series.slice(-3), beside, most };
  };
  return [
    line("10,000 mixed calls, 50 at a time. Time per thousand", "ms", "ms", FLAT),
    line("Memory after each thousand", "MB", "mb", FLAT),
    line("Open handles after each thousand", "handles", "handles", 1),
  ];
}
