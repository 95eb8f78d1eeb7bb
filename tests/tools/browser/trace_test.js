// On a busy machine Chromium's traces have odd edges, which no test can order from a real browser.
import assert from "node:assert/strict";
import { readTrace, STOP_MARK } from "../../../tools/browser/_lib/profile/trace.ts";

const event = (name, ms, data, length) => ({
  name,
  pid: 7,
  tid: 7,
  id: "0x1",
  ts: ms * 1000,
  dur: length && length * 1000,
  args: { data },
});
const task = (ms, length) => event("RunTask", ms, {}, length);

/** A recording that starts at 1000 ms. Its profiler runs from 0, and samples `work` every 10 ms until `sampledUntil`. */
function read(sampledUntil, ...events) {
  const nodes = [{ id: 1, callFrame: { functionName: "work", url: "http://localhost/a.js" } }];
  const each = (value) => Array(sampledUntil / 10).fill(value);
  return readTrace(JSON.stringify({
    traceEvents: [
      event("TracingStartedInBrowser", 1000, { frames: [{ processId: 7 }] }),
      { ...event("thread_name", 0), args: { name: "CrRendererMain" } },
      event("Profile", 0, { startTime: 0 }),
      event("ProfileChunk", sampledUntil, {
        cpuProfile: { nodes, samples: each(1) },
        timeDeltas: each(10_000),
      }),
      ...events,
    ],
  }));
}

Deno.test("a profile counts nothing from before its start or after its stop", () => {
  const { samples, longTasks, layoutTime, lacksSamples } = read(
    2000,
    task(500, 300),
    event("Layout", 600, {}, 40),
    event("TimeStamp", 1010, { message: STOP_MARK }),
    task(1100, 100),
    event("Layout", 1150, {}, 5),
    task(1499, 80),
    event("TimeStamp", 1500, { message: STOP_MARK }),
  );
  assert.deepEqual(longTasks.map(({ start }) => start), [1_100_000]);
  assert.equal(samples.reduce((sum, { duration }) => sum + duration, 0), 500_000);
  assert.equal(layoutTime, 5000);
  assert.equal(lacksSamples, false);
});

Deno.test("a long script that outlasts the samples is noticed, and a task without scripts is not", () => {
  const script = event("FunctionCall", 1100, {}, 100);
  assert.equal(read(1150, script).lacksSamples, true);
  assert.equal(read(1210, script, task(1300, 200)).lacksSamples, false);
});
