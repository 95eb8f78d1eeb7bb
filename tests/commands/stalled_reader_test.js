import assert from "node:assert/strict";
import fs from "node:fs";
import { linuxOnly, posixOnly } from "../support/machine.js";
import { eventually, isAlive, PROGRAM, test } from "../support/sandbox.js";

const FLOOD = 'Deno.writeTextFileSync("pid", `${Deno.pid}`); while (true) console.log("x".repeat(9999));';
const line = (message) => `${JSON.stringify(message)}\n`;
const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
const call = (id, name, args) => request(id, "tools/call", { name, arguments: args });
const hello = (protocolVersion) =>
  line(
    request("hello", "initialize", {
      protocolVersion,
      capabilities: {},
      clientInfo: { name: "test", version: "1" },
    }),
  );

function startUnread(box, words) {
  const { child } = box.start(words);
  child.stdout.pause();
  box.defer(() => child.stdout.resume());
  return { child, exited: new Promise((resolve) => child.on("exit", resolve)) };
}

async function floodEnds(box) {
  const pid = await eventually(() => box.exists("pid") && Number(box.read("pid")));
  await eventually(() => !isAlive(pid), "the timeout");
}

test("on the CLI a timeout and SIGTERM work while nobody reads", async (box) => {
  const words = ["proc-run", "--reason", "test", "--timeout-sec", "3", "--", Deno.execPath(), "eval", FLOOD];
  const { child, exited } = startUnread(box, words);
  await floodEnds(box);
  Deno.kill(child.pid, "SIGTERM");
  assert.equal(await exited, 143);
}, posixOnly("SIGTERM"));

test("a server that nobody reads finishes its work, takes no more, and stops on SIGTERM", async (box) => {
  box.write({ big: "a line of text\n".repeat(3000) });
  const { child, exited } = startUnread(box, ["mcp", "--no-rules"]);
  const reads = (from, count) =>
    Array.from({ length: count }, (_, id) => line(call(from + id, "fs_read_text", { path: "big" }))).join("");
  child.stdin.write(hello("2025-06-18") + reads(1, 40));
  child.stdin.write(
    line(
      call("run", "proc_run", { command: [Deno.execPath(), "eval", FLOOD], reason: "test", timeout_sec: 3 }),
    ),
  );
  child.stdin.write(line(call("write", "fs_write_text", { path: "early", content: "x" })));
  child.stdin.write(reads(100, 20_000) + line(call("late", "fs_write_text", { path: "late", content: "x" })));
  await floodEnds(box);
  await eventually(() => box.exists("early"));
  assert.equal(box.exists("late"), false);
  Deno.kill(child.pid, "SIGTERM");
  assert.equal(await exited, 0);
}, posixOnly("SIGTERM"));

test("output that cannot be written is a failure", async (box) => {
  const { code, stderr } = await box.cli(["--version"], {
    program: ["sh", "-c", 'exec "$@" >/dev/full', "sh", ...PROGRAM],
  });
  assert.equal(code, 1);
  assert.match(stderr, /No space left/);
}, { ignore: !fs.existsSync("/dev/full"), ...linuxOnly("/dev/full") });

test("request 0 can be cancelled, and a batch gets one answer under the version that has batches", async (box) => {
  const { child, output } = box.start(["mcp", "--no-rules"]);
  const replies = () => output.stdout.split("\n").slice(0, -1).map((text) => JSON.parse(text));
  child.stdin.write(hello("2025-03-26"));
  await eventually(() => replies().length === 1);
  const idle = 'Deno.writeTextFileSync("pid", `${Deno.pid}`); setInterval(() => {}, 1000);';
  const run = call(0, "proc_run", {
    command: [Deno.execPath(), "eval", idle],
    reason: "test",
    timeout_sec: 600,
  });
  child.stdin.write(line([run, request(1, "ping"), 7, call(2, "fs_stat", { path: "." })]));
  await eventually(() => box.exists("pid") && box.read("pid"));
  child.stdin.write(line({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 0 } }));
  await floodEnds(box);
  child.stdin.write(line(request(0, "ping")));
  await eventually(() => replies().length === 3);
  assert.deepEqual(new Set(replies()[1].map(({ id }) => id)), new Set([null, 1, 2]));
  assert.deepEqual(replies()[2], { jsonrpc: "2.0", id: 0, result: {} });
});
