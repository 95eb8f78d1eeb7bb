import assert from "node:assert/strict";
import { summarise } from "../../../tools/proc/_lib/statistics.ts";
import { test } from "../../support/sandbox.js";
import { script, SLEEP } from "./programs.js";

const JSON_REPLIES = ["--format", "json"];
const reason = "test";

Deno.test("the figures are those of Python's statistics module", () => {
  assert.deepEqual(summarise([9, 2, 4, 4, 4, 6, 6, 7]), {
    min_ms: 2,
    max_ms: 9,
    mean_ms: 5,
    median_ms: 5,
    p95_ms: 9,
    stddev_ms: 2.19,
  });
  const p95Of = (count) => summarise([...Array(count).keys()]).p95_ms;
  assert.deepEqual([1, 11, 31, 100].map(p95Of), [0, 10, 28, 94]);
  assert.equal(summarise([5]).stddev_ms, 0);
});

test("a benchmark warms up, reports progress and leaves the warm-up out", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const command = script(
    `Deno.writeTextFileSync("runs", "x", { append: true }); console.log(Deno.statSync("runs").size + "")`,
  );
  const reports = [];
  const { summary, runs } = await mcp.json("perf_benchmark", { command, reason, samples: 3, warmup: 2 }, {
    onprogress: (report) => reports.push(report),
  });
  assert.deepEqual(runs.map((run) => run.stdout), ["3\n", "4\n", "5\n"]);
  assert.deepEqual([summary.samples_executed, summary.non_zero_count], [3, 0]);
  assert.equal(summary.max_ms, Math.max(...runs.map((run) => run.duration_ms)));
  assert.equal(reports[0].total, 5);
});

test("a timeout is a benchmark failure", async (box) => {
  const words = ["--reason", reason, "--timeout-sec", "1", "--fail-fast", "--", ...SLEEP];
  const { code, stdout } = await box.cli(["perf-benchmark", ...words]);
  assert.equal(code, 1);
  assert.match(stdout, /1 of 5 runs\n.*\n1 failed \(1 timed out\)/);
});

test("a trace numbers its steps, and a report sorts, drops and cuts", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const trace = await mcp.json("debug_trace", { steps: ["look", { status: "done", note: "n" }] });
  assert.match(trace.session_id, /^trace-\d+$/);
  assert.deepEqual(trace.steps, [
    { index: 1, title: "look", status: "pending" },
    { index: 2, title: "step-2", status: "done", note: "n" },
  ]);
  const items = [{ name: "b", value: 9 }, { value: 99 }, { name: "c", value: "10" }, { name: "a" }];
  const top = await mcp.json("perf_report_list", { items, top_n: 1 });
  assert.deepEqual([top.count, top.items], [3, [{
    name: "c",
    value: 10,
    unit: "ms",
    category: "general",
    meta: {},
  }]]);
  const byName = await mcp.json("perf_report_list", { items, sort_by: "name", descending: false });
  assert.deepEqual(byName.items.map((item) => item.name), ["a", "b", "c"]);
  assert.match(await mcp.error("perf_report_list", { items, sort_by: "speed" }), /Cannot sort by/);
});
