import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { IS_WINDOWS, needsLinks } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { counting, NO_SANDBOX_NOTICE, script, withIo } from "./programs.js";

const JSON_REPLIES = ["--format", "json"];
const reason = "test";
const MB = 1024 * 1024;

const numbers = (count) => Array.from({ length: count }, (_, at) => `${at + 1}\n`).join("");
const logNamedIn = (text) => text.match(/(\/|[A-Z]:\\)\S+\.txt/)[0];
const logFolder = (box) => join(box.env.TMPDIR, `codextools-logs-${Deno.uid() ?? "user"}`);

/** 2,000 states on stdout, and a warning on stderr half-way. */
const PROGRESS = withIo(String.raw`for (let n = 1; n <= 2000; n++) {
  print("\r\x1b[32mstep " + n + " of 2000\x1b[0m");
  if (n === 1000) print(" warning: slow\n", Deno.stderr);
}
print("\n");`);

test("what a reply leaves out is in a private file that the file tools read", async (box) => {
  const mcp = await box.mcp(["--deny", "*.log", ...NO_SANDBOX_NOTICE]);
  assert.match(await mcp.text("proc_run", { command: counting(3), reason }), /^exit 0.*\n1\n2\n3$/);
  assert.ok(!fs.existsSync(logFolder(box)));

  const command = withIo(String.raw`print(numbers(20000));
    for (const part of ["\x1b[31mFAILED\x1b[0m 中\0", Uint8Array.of(255), "\r\n"]) print(part, Deno.stderr);
    print(numbers(20000));`);
  const reply = await mcp.text("proc_run", { command, reason });
  assert.doesNotMatch(reply, /FAILED/);
  const path = logNamedIn(reply);
  assert.equal(fs.readFileSync(path, "utf8"), `${numbers(20_000)}FAILED 中␀\ufffd\n${numbers(20_000)}`);
  if (!IS_WINDOWS) {
    assert.deepEqual([path, dirname(path)].map((each) => fs.statSync(each).mode & 0o777), [0o600, 0o700]);
  }
  assert.match(await mcp.text("fs_search_text", { path, query: "FAILED" }), /20001.*FAILED 中/);
  assert.match(await mcp.text("fs_read_text", { path, start_line: 20_001, end_line: 20_001 }), /FAILED 中/);
  assert.match(await mcp.error("fs_write_text", { path, content: "" }), /outside the workspace/);

  const commands = [{ command: counting(20000) }, { command: counting(2) }, { command: counting(5000) }];
  const batch = await mcp.text("proc_run_batch", { commands, reason });
  const logs = [...batch.matchAll(/^\[log: (.*)\]$/gm)].map(([, each]) => fs.readFileSync(each, "utf8"));
  assert.deepEqual(logs, [numbers(20_000), numbers(5000)]);
});

test("a batch of long outputs names every log within one reply", async (box) => {
  const commands = Array(100).fill({ command: counting(2000) });
  const text = await (await box.mcp()).text("proc_run_batch", { commands, reason }, { timeout: 600_000 });
  assert.equal(new Set(text.match(/^\[log: .*\]$/gm)).size, 100);
  assert.doesNotMatch(text, /bytes cut here/);
});

test("text has both streams in the order in which they were written, and JSON has them apart", async (box) => {
  const command = withIo(
    'for (const n of numbers(200).match(/.+\\n/g)) print("out " + n), print("err " + n, Deno.stderr)',
  );
  const lines = (...names) =>
    numbers(200).replace(/.+\n/g, (n) => names.map((name) => `${name} ${n}`).join(""));
  const text = await (await box.mcp(NO_SANDBOX_NOTICE)).text("proc_run", { command, reason });
  assert.equal(`${text.replace(/.*\n/, "")}\n`, lines("out", "err"));
  const { stdout, stderr } = await (await box.mcp(JSON_REPLIES)).json("proc_run", { command, reason });
  assert.deepEqual([stdout, stderr], [lines("out"), lines("err")]);
});

test("a progress bar costs its last state, and its log has every one", async (box) => {
  const mcp = await box.mcp();
  for (const [tool, rest] of [["proc_run"], ["proc_start", { wait_for: "never" }]]) {
    const reply = await mcp.text(tool, { command: PROGRESS, reason, ...rest });
    assert.match(reply, /^.*\nstep 1000 of 2000 warning: slow\nstep 2000 of 2000\n+1,?998 redraws left out/);
    assert.equal(fs.readFileSync(logNamedIn(reply), "utf8").match(/^step/gm).length, 2000);
  }
  assert.match(
    await mcp.text("proc_start", { command: PROGRESS, reason, wait_for: "^step 7 of 2000$" }),
    /matched/,
  );
});

test("a script gets every state of a line as long as that fits the reply", async (box) => {
  const command = withIo(String.raw`print("a\rb\r\rc\bd\n"); print("1\r2\n", Deno.stderr)`);
  const [stdout, stderr] = ["a\nb\n\nc\bd\n", "1\n2\n"];
  const kept = (
    { stdout, stderr, output, redraws, log_path },
  ) => [output ?? stdout + stderr, redraws, log_path];
  const mcp = await box.mcp(JSON_REPLIES);
  for (
    const result of [
      await mcp.json("proc_run", { command, reason }),
      await mcp.json("proc_run", { command, reason, max_stdout_chars: stdout.length }),
      (await mcp.json("proc_run_batch", { commands: [{ command }], reason })).results[0],
      await mcp.json("proc_start", { command, reason, wait_for: "never" }),
      await box.json(["proc-run", "--reason", reason, "--", ...command]),
    ]
  ) assert.deepEqual(kept(result), [stdout + stderr, undefined, undefined]);
  for (const limit of [{}, { max_stdout_chars: 100 }]) {
    const long = await mcp.json("proc_run", { command: PROGRESS, reason, ...limit });
    assert.deepEqual([long.stdout, long.redraws], ["step 2000 of 2000\n", 1999]);
    assert.ok(fs.existsSync(long.log_path));
  }
});

test("a background log's file has what the memory has lost, and follows the process", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const command = withIo("print(numbers(1000000)); print(readLine())");
  const { process_id, log_path } = await mcp.json("proc_start", { command, reason, wait_for: "^1000000\n" });
  await mcp.json("proc_write", { process_id, text: "last\n", wait_for: "never" });
  assert.ok(fs.readFileSync(log_path, "utf8") === `${numbers(1_000_000)}last\n`);

  fs.rmSync(log_path);
  const again = await mcp.json("proc_read", { process_id, offset: 0 });
  assert.equal(again.log_dropped_bytes, again.total_bytes - 4 * MB);
  assert.match(fs.readFileSync(again.log_path, "utf8"), /^\n\[\.{3} \d+ bytes dropped[^]*\nlast\n$/);
});

test("a flood of 1 GB takes flat memory, and its log keeps both ends", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const call = mcp.json(
    "proc_run",
    {
      command: withIo("for (let n = 0; n < 1024; n++) print(`${n}\\n`.padStart(1024).repeat(1024))"),
      reason,
      timeout_sec: 600,
    },
    { timeout: 600_000 },
  );
  let [isOver, pings] = [false, 0];
  call.finally(() => isOver = true);
  for (; !isOver; pings++) {
    await Promise.all([
      mcp.client.ping(),
      new Promise((done) => setTimeout(done, 50)),
    ]);
  }
  const { stdout, stdout_dropped_bytes, log_path, log_dropped_bytes } = await call;
  assert.ok(pings > 3);
  assert.match(stdout, /^( +0\n)+\[.*\]\n( +1023\n)+$/);
  assert.equal(stdout.replace(/\[.*\]\n/, "").length + stdout_dropped_bytes, 1024 * MB);
  const marker = `\n[... ${log_dropped_bytes} bytes dropped ...]\n`;
  assert.equal(fs.statSync(log_path).size - marker.length + log_dropped_bytes, 1024 * MB);
  assert.equal(Math.round(log_dropped_bytes / MB), 1024 - 256 - 4);
  if (Deno.build.os !== "linux") return;
  const peakKb = fs.readFileSync(`/proc/${mcp.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1];
  assert.ok(peakKb < 400_000, `${peakKb} KB`);
});

test("old logs are pruned by age and by size, and other files stay", async (box) => {
  fs.mkdirSync(logFolder(box));
  const planted = {
    "0000000a.txt": [0, 500],
    "0000000b.txt": [1, 500],
    "0000000c.txt": [8, 0],
    "notes.txt": [8, 0],
  };
  const plant = (name) => {
    const [days, megabytes] = planted[name];
    const path = join(logFolder(box), name);
    fs.writeFileSync(path, "");
    fs.truncateSync(path, megabytes * MB);
    fs.utimesSync(path, ...Array(2).fill(Date.now() / 1000 - days * 86_400));
  };
  const mcp = await box.mcp();
  const left = async (...names) => {
    names.forEach(plant);
    await mcp.text("proc_run", { command: counting(20000), reason });
    return Object.keys(planted).filter((name) => fs.existsSync(join(logFolder(box), name)));
  };
  assert.deepEqual(await left("0000000c.txt", "notes.txt"), ["notes.txt"]);
  assert.deepEqual(await left("0000000a.txt", "0000000b.txt"), ["0000000a.txt", "notes.txt"]);
});

test("a log that cannot be written costs the file only", async (box) => {
  fs.symlinkSync(box.dir, logFolder(box));
  const reply = await (await box.mcp()).text("proc_run", { command: counting(1000000), reason });
  assert.match(reply, /^exit 0[^]*\n1000000\n+.*No log could be written.*is a link/);
  assert.deepEqual(fs.readdirSync(box.dir), []);
}, needsLinks());

test("pages lose nothing of a long line that follows redraws", async (box) => {
  const mcp = await box.mcp([...JSON_REPLIES, "--max-output", "4000"]);
  const command = script(`console.log("1%\\r2%\\r" + '中"😀'.repeat(2000) + "\\nend")`);
  let page = await mcp.json("proc_start", { command, reason, wait_for: "never" });
  let whole = page.output;
  while (page.truncated) {
    whole += (page = await mcp.json("proc_read", { process_id: page.process_id })).output;
  }
  assert.equal(whole, `${'中"😀'.repeat(2000)}\nend\n`);
});
