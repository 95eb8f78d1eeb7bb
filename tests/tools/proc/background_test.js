import assert from "node:assert/strict";
import { IS_WINDOWS, posixOnly, serve } from "../../support/machine.js";
import { eventually, isAlive, test } from "../../support/sandbox.js";
import {
  allGone,
  counting,
  exiting,
  FAMILY,
  freePort,
  httpServer,
  pidsIn,
  script,
  shell,
  SLEEP,
  withIo,
} from "./programs.js";

const JSON_REPLIES = ["--format", "json"];
const reason = "test";

test("an agent starts a server, waits for it, reads its request and stops it", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const started = await mcp.json("proc_start", {
    command: httpServer(),
    reason,
    wait_for: "^listening on \\d+$",
  });
  const { process_id, pid } = started;
  assert.deepEqual([started.outcome, started.running], ["pattern", true]);
  const port = started.matched_line.match(/\d+/)[0];
  assert.equal(await (await fetch(`http://127.0.0.1:${port}/page`)).text(), "hello");
  assert.equal(
    (await mcp.json("proc_read", { process_id, wait_for: "(?i)get /page" })).output,
    "GET /page\n",
  );
  assert.equal((await mcp.json("proc_read", { process_id })).output, "");
  assert.equal(
    (await mcp.json("proc_read", { process_id, offset: 0 })).output,
    `listening on ${port}\nGET /page\n`,
  );
  assert.deepEqual((await mcp.json("proc_list")).processes.map((each) => [each.pid, each.running]), [[
    pid,
    true,
  ]]);
  const stopped = await mcp.json("proc_stop", { process_id });
  assert.deepEqual([stopped.stopped, stopped.running, stopped.signal], [
    true,
    false,
    IS_WINDOWS ? undefined : "SIGTERM",
  ]);
  assert.ok(!isAlive(pid));
  assert.equal((await mcp.json("proc_stop", { process_id })).stopped, false);
});

test("start says why it returned", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const start = async (command, rest) => {
    const { outcome, ready, running, returncode } = await mcp.json("proc_start", {
      command,
      reason,
      ...rest,
    });
    return [outcome, ready, running, returncode];
  };
  const port = freePort();
  assert.deepEqual(await start(httpServer(port), { wait_for_port: port }), ["port", true, true, null]);
  assert.deepEqual(await start(exiting(3), { wait_for: "ready" }), ["exited", false, false, 3]);
  assert.deepEqual(await start(SLEEP, { wait_for: "ready", timeout_sec: 1 }), [
    "timeout",
    false,
    true,
    null,
  ]);
  assert.deepEqual(await start(SLEEP), ["started", null, true, null]);
  const inPieces = withIo('print("rea"); setTimeout(() => print("dy"), 200); setInterval(() => {}, 1000)');
  assert.deepEqual(await start(inPieces, { wait_for: "ready" }), ["pattern", true, true, null]);
});

test("a start that cannot work leaves nothing running", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const refusal = (rest) => mcp.error("proc_start", { command: SLEEP, reason, ...rest });
  const taken = new URL(serve(box, () => new Response())).port;
  assert.match(await refusal({ wait_for_port: taken }), /already in use/);
  assert.match(await refusal({ wait_for: "ready(" }), /invalid_arguments/);
  assert.match(await refusal({ command: "no-such-program" }), /was not found/);
  const nearMatch = script(
    `console.log("a".repeat(60) + "b"); Deno.writeTextFileSync("printed", ""); setInterval(() => {}, 1000);`,
  );
  let isOver = false;
  const backtracking = refusal({ command: nearMatch, wait_for: "(a+)+$" }).finally(() => isOver = true);
  await eventually(() => box.exists("printed"));
  await new Promise((resolve) => setTimeout(resolve, 200));
  await mcp.client.ping();
  assert.ok(!isOver, "The ping waited for the regex.");
  assert.match(await backtracking, /too long to match/);
  assert.ok(!(await mcp.json("proc_list")).processes.some((each) => each.running));
  await mcp.json("proc_start", { command: SLEEP, reason, process_id: "one" });
  assert.match(await refusal({ process_id: "one" }), /still running/);
  assert.match(await mcp.error("proc_read", { process_id: "two" }), /Known: .*one/);
});

test("input reaches a process, and closing it brings the exit code", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const command = withIo('for (let line; line = readLine();) print("got " + line); Deno.exit(5)');
  const { process_id } = await mcp.json("proc_start", { command, reason });
  assert.equal((await mcp.json("proc_write", { process_id, text: "你好\n" })).bytes_written, 7);
  assert.equal((await mcp.json("proc_read", { process_id, timeout_sec: 50 })).output, "got 你好\n");
  await mcp.json("proc_write", { process_id, text: "last\n", close_stdin: true });
  const { output, returncode } = await mcp.json("proc_read", { process_id, wait_for_exit: true });
  assert.deepEqual([output, returncode], ["got last\n", 5]);
  assert.match(await mcp.error("proc_write", { process_id, text: "x" }), /exited with 5/);
});

test("a process is written to and read in its own encoding", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const command = withIo(
    "const line = new Uint8Array(9); print(line.subarray(0, Deno.stdin.readSync(line) - 1))",
  );
  const { process_id } = await mcp.json("proc_start", { command, reason, encoding: "gbk" });
  assert.match(await mcp.error("proc_write", { process_id, text: "😀" }), /gbk cannot hold/);
  assert.equal((await mcp.json("proc_write", { process_id, text: "中文\n" })).bytes_written, 5);
  assert.equal((await mcp.json("proc_read", { process_id, wait_for_exit: true })).output, "中文");
});

test("a process that does not read holds up neither a write nor its stop", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const { process_id } = await mcp.json("proc_start", { command: SLEEP, reason });
  assert.equal((await mcp.json("proc_write", { process_id, text: "x".repeat(2_000_000) })).pending, true);
  assert.equal((await mcp.json("proc_stop", { process_id })).running, false);
});

test("a long log is paged without loss, and an overlong one says what is gone", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  let page = await mcp.json("proc_start", {
    command: withIo('print(numbers(10000).replace(/.+/g, "第$&行"))'),
    reason,
    wait_for: "never",
  });
  let whole = page.output;
  while (page.truncated) {
    whole += (page = await mcp.json("proc_read", { process_id: page.process_id })).output;
  }
  assert.equal(whole, Array.from({ length: 10_000 }, (_, at) => `第${at + 1}行\n`).join(""));

  const big = await mcp.json("proc_start", { command: counting(1000000), reason, wait_for: "never" });
  assert.deepEqual([big.total_bytes, big.dropped_bytes], [6_888_896, 6_888_896 - 4 * 1024 * 1024]);
  const { process_id } = big;
  assert.equal((await mcp.json("proc_read", { process_id, offset: -8 })).output, "1000000\n");
  assert.match(await mcp.error("proc_read", { process_id, offset: 7_000_000 }), /past the end/);
});

test("stop ends the whole tree and returns its last words", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const family = await mcp.json("proc_start", { command: FAMILY, reason, wait_for: "pids.*\n" });
  await mcp.json("proc_stop", { process_id: family.process_id, timeout_sec: 1 });
  assert.ok(!pidsIn(family.output).some(isAlive));
  // Windows has no way to ask a program to end.
  if (IS_WINDOWS) return;
  const command = script(`Deno.addSignalListener("SIGTERM", () => (console.log("bye"), Deno.exit(0)));
    console.log("up"); setInterval(() => {}, 1000);`);
  const { process_id } = await mcp.json("proc_start", { command, reason, wait_for: "up\n" });
  const { output, returncode } = await mcp.json("proc_stop", { process_id, timeout_sec: 50 });
  assert.deepEqual([output, returncode], ["bye\n", 0]);
});

for (const ending of ["EOF", "SIGTERM"]) {
  test(`no child is left after the client's ${ending}`, async (box) => {
    const { child, output, done } = box.start(["mcp", "--no-rules"]);
    const call = (id, name, args) =>
      child.stdin.write(
        `${
          JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } })
        }\n`,
      );
    call(1, "proc_start", { command: FAMILY, reason, wait_for: "pids.*\n" });
    const foreground = script(
      `Deno.writeTextFileSync("pid", "pids " + Deno.pid); setInterval(() => {}, 1000)`,
    );
    call(2, "proc_run", { command: foreground, reason });
    await eventually(() => output.stdout.includes("pids ") && box.exists("pid") && box.read("pid"));
    if (ending === "EOF") child.stdin.end();
    else child.kill(ending);
    await done;
    assert.ok(![...pidsIn(output.stdout), ...pidsIn(box.read("pid"))].some(isAlive));
  }, ending === "EOF" ? {} : posixOnly("signals"));
}

test("a server that is killed outright still takes its processes with it", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const { pid } = await mcp.json("proc_start", { command: SLEEP, reason });
  // timeout(1) moves itself and its child to a process group of their own.
  const command = shell(`timeout 600 sh -c 'echo pids $$ $PPID; exec sleep 600'; true`);
  const { output } = await mcp.json("proc_start", { command, reason, wait_for: "pids.*\n" });
  // Its watchdog starts after 0.1 seconds, on a timer that fires before this wait is over.
  await mcp.json("proc_start", { command: "sleep 1", reason });
  Deno.kill(mcp.pid, "SIGKILL");
  await allGone([pid, ...pidsIn(output)]);
}, posixOnly("process groups"));

test("a signal reaches a process, and a write can wait for its answer", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const command = shell(
    "trap 'echo reloaded' HUP; echo got up; while :; do read line && echo got $line; done",
  );
  const { process_id } = await mcp.json("proc_start", { command, reason, wait_for: "up\n" });
  const write = (args) => mcp.json("proc_write", { process_id, ...args });
  assert.equal((await write({ text: "one\n", wait_for: "got.*\n" })).output, "got one\n");
  assert.equal((await write({ signal: "SIGHUP", wait_for: "reloaded" })).found, true);
  assert.equal((await write({ text: "two", wait_for: "got", timeout_sec: 0 })).found, false);
  assert.match(await mcp.error("proc_write", { process_id, keys: ["Enter"] }), /no terminal.*tty/);
  assert.match(await mcp.error("proc_read", { process_id, screen: true }), /no terminal.*tty/);
  assert.equal((await write({ signal: "SIGKILL", wait_for: "never" })).signal, "SIGKILL");
}, posixOnly("signals"));
