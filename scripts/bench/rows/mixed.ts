import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import type { BenchClient } from "../client.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { timed } from "../sampling.ts";
import { sourceText } from "../trees.ts";
import { usageOf } from "../usage.ts";

const CALLERS = 50;
const THOUSANDS = 10;
const FLAT = 1.25;

/** The hooks around a client's own edit, and around a command of its own that only reads. */
async function fourHooks(server: BenchClient, file_path: string, text: string): Promise<void> {
  const around = async (tool_name: string, tool_input: object, act = (): void => {}): Promise<void> => {
    const call = { tool_name, tool_input, tool_use_id: crypto.randomUUID(), cwd: dirname(file_path) };
    assert.equal(await server.call("hook", { hook_event_name: "PreToolUse", ...call }), "{}");
    act();
    assert.equal(await server.call("hook", { hook_event_name: "PostToolUse", ...call }), "{}");
  };
  await around("Write", { file_path }, () => Deno.writeTextFileSync(file_path, text));
  await around("Bash", { command: `cat ${file_path} | head -5` });
}

/** Twenty calls on the caller's own files, each checked against what the earlier ones did. */
async function twentyCalls(server: BenchClient, folder: string, caller: number, pass: number): Promise<void> {
  const path = `file${caller}.ts`;
  const expect = async (text: string, tool: string, args: object): Promise<void> => {
    const reply = await server.call(tool, args);
    assert.ok(reply.includes(text), `${tool} did not say "${text}":\n${reply}`);
  };
  const [draft, checked, final] = ["draft", "checked", "final"].map((stage) => `${stage}_${caller}_${pass}_`);
  await expect(path, "fs_write_text", { path, content: sourceText(caller, draft), overwrite: true });
  for (const [from, to] of [[draft, checked], [checked, final]]) {
    await expect(from, "fs_read_text", { path });
    await expect(to, "fs_replace_text", { path, old: from, new: to, count: 0 });
    await expect(to, "code_read", { path, symbol: "value5" });
    await expect(path, "fs_search_text", { query: to });
    await expect(path, "code_search", { path, pattern: `${to}($A, $B)` });
    const command = ["dd", `if=${path}`, `of=copy${caller}.txt`, "status=none"];
    const ran = await server.call("proc_run", { command, reason: "benchmark" });
    // Of commands that overlap, the first to end is given their changes, and the others must say so.
    assert.match(ran, /exit 0/);
    assert.match(ran, /change_id|Another command ran at the same time/);
  }
  await fourHooks(server, join(folder, `own${caller}.ts`), sourceText(caller, `own_${pass}_`));
  await expect(path, "fs_list", {});
  await expect(final, "fs_read_text", { path, start_line: -5 });
  await assert.rejects(server.call("fs_read_text", { path: "missing.ts" }), /missing\.ts/);
}

export async function mixed(rig: Rig): Promise<Measurement[]> {
  const folder = rig.folder();
  await using server = await rig.serve(folder);
  const readings: { ms: number; mb: number; handles: number }[] = [];
  while (readings.length < THOUSANDS) {
    await server.call("hook", { hook_event_name: "UserPromptSubmit", prompt: `Pass ${readings.length}` });
    const [ms] = await timed(() =>
      Promise.all(
        Array.from({ length: CALLERS }, (_, caller) => twentyCalls(server, folder, caller, readings.length)),
      )
    );
    await server.call("hook", { hook_event_name: "Stop" });
    readings.push({ ms, ...usageOf(server.pid) });
    const history = await server.call("fs_history", { limit: 100 });
    assert.match(history, /dd if=/, "No command was recorded.");
    assert.match(history, /own\d+\.ts/, "No edit of the client's was recorded.");
  }
  const line = (
    what: string,
    unit: Measurement["unit"],
    key: keyof typeof readings[0],
    most: number,
  ): Measurement => {
    const series = readings.map((reading) => reading[key]);
    // The first thousand loads and compiles the tools, so it would make any later one look good.
    const beside = { name: "thousands 2 to 4", samples: series.slice(1, 4) };
    const work = `${what}, last three of: ${series.map(Math.round).join(", ")}`;
    return { work, unit, ours: series.slice(-3), beside, most };
  };
  return [
    line("Mixed calls and hooks, 50 at a time. Time per thousand", "ms", "ms", FLAT),
    line("Memory after each thousand", "MB", "mb", FLAT),
    line("Open handles after each thousand", "handles", "handles", 1),
  ];
}
