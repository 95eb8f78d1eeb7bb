import assert from "node:assert/strict";
import { test } from "../../support/sandbox.js";
import { withIo } from "./programs.js";

const reason = "test";
const DESTROY = 'Deno.removeSync("work.txt");';
const WHEN_TOLD =
  'for (;;) { try { Deno.statSync("../go"); break; } catch { await new Promise((go) => setTimeout(go, 20)); } }';
const STAYING = withIo(`${DESTROY} print("up"); setInterval(() => {}, 1000)`);

test("what any tool's command destroys can be undone, also in the background", async (box) => {
  box.write({ "work.txt": "unsaved" });
  const mcp = await box.mcp(["--format", "json"]);
  const undo = async ({ change_id }) => {
    assert.ok(change_id && !box.exists("work.txt"));
    await mcp.json("fs_undo", { change_id });
    assert.equal(box.read("work.txt"), "unsaved");
  };
  const command = withIo(DESTROY);
  await undo(await mcp.json("perf_benchmark", { command, reason, samples: 1 }));
  await undo(await mcp.json("proc_start", { command, reason, wait_for: "never" }));
  await undo(await box.json(["proc-run", "--reason", reason, "--", ...command]));

  const running = await mcp.json("proc_start", {
    command: STAYING,
    reason,
    wait_for: "up",
    process_id: "job",
  });
  assert.equal(running.change_id, undefined);
  const stopped = await mcp.json("proc_stop", { process_id: "job" });
  const { processes } = await mcp.json("proc_list");
  assert.deepEqual([stopped.shared, processes.at(-1).change_id], [true, stopped.change_id]);
  await undo(stopped);

  const late = { command: withIo(WHEN_TOLD + DESTROY), reason, timeout_sec: 1, on_timeout: "background" };
  const { process_id } = await mcp.json("proc_run", late);
  box.write({ "../go": "" });
  await undo(await mcp.json("proc_read", { process_id, wait_for_exit: true }));

  const unrecorded = await mcp.json("proc_start", { command, reason, wait_for: "never", record: false });
  box.write({ "work.txt": "unsaved" });
  const onCli = await box.json(["proc-run", "--no-record", "--reason", reason, "--", ...command]);
  assert.deepEqual([unrecorded.change_id, onCli.change_id, box.exists("work.txt")], [
    undefined,
    undefined,
    false,
  ]);
});

test("a background process that ends with the server or the host is recorded", async (box) => {
  box.write({ "work.txt": "unsaved" });
  const mcp = await box.mcp();
  await mcp.text("proc_start", { command: STAYING, reason, wait_for: "up" });
  await mcp.client.close();
  await box.json(["fs-undo"]);
  assert.equal(box.read("work.txt"), "unsaved");

  await box.json(["proc-start", "--reason", reason, "--wait-for", "up", "--", ...STAYING]);
  await box.cli(["host", "stop"]);
  await box.json(["fs-undo"]);
  assert.equal(box.read("work.txt"), "unsaved");
});

test("with no way to record, a background process does not start", async (box) => {
  box.write({ "work.txt": "unsaved", "../blocked": "" });
  const mcp = await box.mcp([], { env: { CODEXTOOLS_STATE_DIR: box.path("../blocked/state") } });
  const call = { command: withIo(DESTROY), reason, wait_for: "never" };
  assert.match(await mcp.error("proc_start", call), /was not started[^]*"record":false/);
  assert.ok(box.exists("work.txt"));
  assert.match(await mcp.text("proc_start", { ...call, record: false }), /exited with 0/);
});
