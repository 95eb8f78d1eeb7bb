import assert from "node:assert/strict";
import fs from "node:fs";
import { IS_WINDOWS, posixOnly } from "../../support/machine.js";
import { eventually, isAlive, test } from "../../support/sandbox.js";
import {
  allGone,
  COUNT_INPUT,
  counting,
  exiting,
  FAMILY,
  NO_SANDBOX_NOTICE,
  pidsIn,
  printing,
  script,
  shell,
  SLEEP,
  withIo,
} from "./programs.js";

const JSON_REPLIES = ["--format", "json"];
const reason = "test";

test("a run reports its output, code, folder and environment", async (box) => {
  box.write({ "sub 目录/a": "" });
  const mcp = await box.mcp([...JSON_REPLIES, ...NO_SANDBOX_NOTICE], { env: { INHERITED: "kept" } });
  const command = script(`
    console.log(Deno.cwd(), ...["ADDED", "INHERITED", "PYTHONUTF8"].map((name) => Deno.env.get(name)));
    console.error("\\x1b[31m错\\x1b[0m\\r\\nnext");
    Deno.exit(7);`);
  const result = await mcp.json("proc_run", { command, reason, cwd: "sub 目录", env: { ADDED: 5 } });
  assert.deepEqual({ ...result, duration_ms: 0 }, {
    command,
    shell: false,
    reason,
    cwd: box.path("sub 目录"),
    timed_out: false,
    duration_ms: 0,
    returncode: 7,
    stdout: `${box.path("sub 目录")} 5 kept 1\n`,
    stderr: "错\nnext\n",
  });
});

test("a signal that ends a command is named", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const killed = await mcp.json("proc_run", { command: shell("kill -9 $$"), reason });
  assert.deepEqual([killed.returncode, killed.signal], [137, "SIGKILL"]);
}, posixOnly("signals"));

test("what cannot start is -1 for proc_run and an error for debug_run", async (box) => {
  box.write({ "plain.txt": "", "crlf.sh": "#!/bin/sh\r\ntrue\r\n" });
  fs.chmodSync(box.path("crlf.sh"), 0o755);
  const mcp = await box.mcp(JSON_REPLIES);
  const cases = [
    [{ command: "no-such-program" }, /was not found/],
    [{ command: "cd src" }, /pass the folder as .*cwd/],
    [{ command: "./plain.txt" }, /executable/],
    [{ command: "./crlf.sh" }, IS_WINDOWS ? /executable/ : /CRLF/],
    [{ command: "git\u3000status" }, /U\+3000/],
    [{ command: "git status", cwd: "missing" }, /no folder .*missing/],
  ];
  for (const [args, cause] of cases) {
    const { returncode, stderr } = await mcp.json("proc_run", { ...args, reason });
    assert.equal(returncode, -1);
    assert.match(stderr, cause);
    assert.match(await mcp.error("debug_run", { ...args, reason }), cause);
  }
  const quoted = await mcp.json("debug_run", {
    command: `"${Deno.execPath()}" eval -p "Deno.args.join()" "a b" c`,
    reason,
    env: { A: "1" },
  });
  assert.equal(quoted.stdout, "a b,c\n");
});

test("all five tools that start programs apply the policy and the user's rules", async (box) => {
  box.write({ ".codextools.json": JSON.stringify({ deny_commands: ["git push"] }) });
  const mcp = await box.mcp();
  for (const tool of ["proc_run", "proc_run_batch", "proc_start", "debug_run", "perf_benchmark"]) {
    const refusal = (item, rest = { reason }) =>
      mcp.error(tool, { ...tool === "proc_run_batch" ? { commands: [item] } : item, ...rest });
    assert.match(await refusal({ command: "touch x" }), /blocked by policy[^]*fs_create/);
    assert.match(await refusal({ command: "git push" }), /blocked by policy.*git push/);
    assert.match(await refusal({ command: "git status", shell: "true" }), /blocked by policy: shell/);
    assert.match(await refusal({ command: "git status" }, { reason: " " }), /blocked by policy: reason/);
    assert.match(await refusal({ command: "git status" }, {}), /reason is required/);
  }
  assert.ok(!box.exists("x"));
  assert.match(
    await mcp.text("proc_run", { command: [Deno.execPath(), "--version"], reason }),
    /^exit 0 in .*\ndeno \d/,
  );
});

test("a child reads EOF, never the protocol", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const [{ stdout }] = await Promise.all([
    mcp.json("proc_run", { command: COUNT_INPUT, reason }),
    mcp.client.ping(),
  ]);
  assert.equal(stdout.trim(), "0");
});

test("a timeout ends a grandchild that holds stdout, and returns the output so far", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const command = IS_WINDOWS ? FAMILY : shell(`sh -c 'trap "" TERM; sleep 600' & echo pids $$ $!; wait`);
  const result = await mcp.json("proc_run", { command, reason, timeout_sec: IS_WINDOWS ? 5 : 1 });
  assert.deepEqual([result.timed_out, result.returncode], [true, null]);
  assert.ok(!pidsIn(result.stdout).some(isAlive));
});

test("what a finished command leaves behind is ended and reported", async (box) => {
  const mcp = await box.mcp();
  // With -m, a job has a process group of its own.
  for (const flags of ["-c", "-mc"]) {
    const text = await mcp.text("proc_run", { command: ["bash", flags, "sleep 600 & echo pids $!"], reason });
    assert.match(text, /^exit 0[^]*left running were ended/);
    assert.ok(!pidsIn(text).some(isAlive));
  }
}, posixOnly("process groups"));

test("output in another encoding is read as such, or the reply says why it is garbled", async (box) => {
  const mcp = await box.mcp();
  const command = withIo("print(Uint8Array.of(0xD6, 0xD0, 0xCE, 0xC4, 13, 10))");
  assert.match(await mcp.text("proc_run", { command, reason }), /could not be decoded.*encoding/);
  assert.match(await mcp.text("proc_run", { command, reason, encoding: "GBK" }), /^exit 0.*\n中文$/);
});

test("a very long command or batch leaves room for the output", async (box) => {
  const command = withIo(`print("done") // ${"x".repeat(IS_WINDOWS ? 31_000 : 50_000)}`);
  assert.equal((await (await box.mcp(JSON_REPLIES)).json("proc_run", { command, reason })).stdout, "done");
  box.write({ "say.cmd": "@echo done\r\n" });
  const commands = Array(200).fill({ command: IS_WINDOWS ? "say" : "printf done" });
  const text = await (await box.mcp()).text("proc_run_batch", { commands, reason }, { timeout: 600_000 });
  assert.equal(text.match(/^done$/gm).length, 200);
});

test("a daemon that escapes with the pipe does not hold the reply up", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const command = script(`
    console.log("pids", new Deno.Command("sleep", { args: ["600"], detached: true }).spawn().pid);
    Deno.exit(0);`);
  const { stdout, returncode } = await mcp.json("proc_run", { command, reason });
  Deno.kill(pidsIn(stdout)[0], "SIGKILL");
  assert.equal(returncode, 0);
}, posixOnly("a process that can leave its tree"));

test("a cancel over MCP ends the tree", async (box) => {
  const mcp = await box.mcp();
  const cancel = new AbortController();
  const command = script(`Deno.writeTextFileSync("pid", "pids " + Deno.pid); setInterval(() => {}, 1000)`);
  const call = mcp.call("proc_run", { command, reason }, { signal: cancel.signal });
  const pids = pidsIn(await eventually(() => box.exists("pid") && box.read("pid")));
  cancel.abort();
  await assert.rejects(call);
  await allGone(pids);
});

test("both streams share the reply, and character limits hold", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const command = withIo('print(numbers(100000)); print("oops", Deno.stderr)');
  const reply = await mcp.text("proc_run", { command, reason });
  const whole = JSON.parse(reply);
  assert.ok(reply.length > 25_000 && reply.length <= 32_000 && !whole.reply_cut);
  assert.match(whole.stdout, /^1\n2\n[^]*\n100000\n$/);
  assert.equal(whole.stdout.replace(/\[.*\]\n/, "").length + whole.stdout_dropped_bytes, 588_895);
  assert.equal(whole.stderr, "oops");
  const cut = await mcp.json("proc_run", { command, reason, max_stdout_chars: 200, max_stderr_chars: 2 });
  assert.ok(cut.stdout.length <= 200 && cut.stdout.endsWith("\n100000\n"));
  assert.deepEqual([cut.stderr, cut.stderr_dropped_bytes], ["oo", 2]);
});

test("a batch is vetted whole, then runs in order", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const marker = { command: script(`Deno.writeTextFileSync("ran", "")`) };
  const batch = (commands, rest) => ({ commands, reason, ...rest });
  assert.match(await mcp.error("proc_run_batch", batch([marker, { command: "rm x" }])), /commands\[1\]/);
  assert.match(
    await mcp.error("proc_run_batch", batch([marker, { ...marker, timeout_sec: 0 }])),
    /timeout_sec/,
  );
  assert.match(await mcp.error("proc_run_batch", batch([marker, { ...marker, env: { "A=B": "" } }])), /env/);
  assert.match(await mcp.error("proc_run_batch", batch([marker, { ...marker, encoding: "?" }])), /encoding/);
  assert.ok(!box.exists("ran"));

  const commands = [{ command: counting(100000) }, { command: SLEEP, timeout_sec: 1 }, {
    command: printing("last"),
  }];
  const all = await mcp.json("proc_run_batch", batch(commands));
  assert.deepEqual(all.results.map((run) => [run.index, run.returncode]), [[0, 0], [1, null], [2, 0]]);
  assert.deepEqual([all.failed_count, all.aborted, all.results[2].stdout], [1, false, "last"]);
  const stopped = await mcp.json(
    "proc_run_batch",
    batch([{ command: exiting(1) }, marker], { continue_on_error: "false" }),
  );
  assert.deepEqual([stopped.requested_count, stopped.executed_count, stopped.aborted], [2, 1, true]);
  assert.ok(!box.exists("ran"));
});

test("what a command or a batch changed is named, and can be undone", async (box) => {
  box.write({ "a.txt": "old" });
  const mcp = await box.mcp(JSON_REPLIES);
  const writes = (name) => ({ command: script(`Deno.writeTextFileSync("${name}", "new")`) });
  const run = await mcp.json("proc_run", { ...writes("a.txt"), reason });
  assert.deepEqual(run.changed, [{ path: box.path("a.txt"), status: "modified" }]);
  const batch = await mcp.json("proc_run_batch", { commands: [writes("b.txt"), writes("c.txt")], reason });
  assert.equal(batch.changed_count, 2);
  for (const { change_id } of [batch, run]) await mcp.json("fs_undo", { change_id });
  assert.deepEqual([fs.readdirSync(box.dir), box.read("a.txt")], [["a.txt"], "old"]);
  assert.equal(
    (await mcp.json("proc_run", { ...writes("a.txt"), reason, record: false })).change_id,
    undefined,
  );
});

test("the CLI passes on the child's bytes and exit code", async (box) => {
  const run = (...words) => box.cli(["proc-run", "--reason", reason, ...words]);
  assert.deepEqual(
    await run("--", ...withIo(String.raw`print("a\r\n\x1b[1mb"); print("c", Deno.stderr); Deno.exit(42)`)),
    {
      code: 42,
      signal: null,
      stdout: "a\r\n\x1b[1mb",
      stderr: "c",
    },
  );
  assert.equal((await run("--", ...counting(100000))).stdout.length, 588_895);
  assert.equal((await run("--", "no-such-program")).code, 127);
  assert.equal((await run("--timeout-sec", "1", "--", ...SLEEP)).code, 124);
  assert.equal((await run("--", "git log | head")).code, 3);
  assert.equal((await run("--deny-command", "git push", "--", "git", "push")).code, 3);
  assert.equal((await box.cli(["proc-run", "--", "true"])).code, 2);
  const batch = await box.cli([
    "proc-run-batch",
    "--reason",
    reason,
    "--commands",
    JSON.stringify([{ command: exiting(1) }]),
  ]);
  assert.equal(batch.code, 1);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`the CLI streams, and ${signal} ends the whole tree`, async (box) => {
    const { child, output, done } = box.start(["proc-run", "--reason", reason, "--", ...FAMILY]);
    await eventually(() => output.stdout.includes("\n"));
    Deno.kill(child.pid, signal);
    assert.equal((await done).code, signal === "SIGINT" ? 130 : 143);
    assert.ok(!pidsIn(output.stdout).some(isAlive));
  }, posixOnly("signals"));
}

test("a closed pipe ends the command quietly", async (box) => {
  const { child, output, done } = box.start([
    "proc-run",
    "--reason",
    reason,
    "--",
    ...withIo('for (;;) print("y\\n")'),
  ]);
  await eventually(() => output.stdout);
  child.stdout.destroy();
  const { code, stderr } = await done;
  assert.deepEqual([code, stderr], [0, ""]);
});
