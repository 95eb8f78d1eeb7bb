import assert from "node:assert/strict";
import { UNDER_WINE } from "../support/machine.js";
import { test } from "../support/sandbox.js";
import { script, withIo } from "../tools/proc/programs.js";
import { kernel32, ON_WINDOWS, runner } from "./support.js";

test("large input and output pass whole, and no command has a window", async (box) => {
  const { run } = await runner(box);
  const count = "let n = 0; for await (const part of Deno.stdin.readable) n += part.length; console.log(n)";
  assert.equal((await run(script(count), { stdin: "中".repeat(100_000) })).stdout, "300000\n");
  const flood = script("for (let n = 0; n < 2000; n++) console.log(n + '.'.repeat(999))");
  const { stdout } = await box.cli(["proc-run", "--reason", "test", "--", ...flood]);
  assert.deepEqual(stdout.trim().split("\n").map(parseFloat), Array.from({ length: 2000 }, (_, n) => n));
  assert.equal((await run(script(`console.log(${kernel32("GetConsoleWindow")}())`))).stdout, "0\n");
}, ON_WINDOWS);

test("a program on a terminal has its size, reads a line and gets Ctrl+C", async (box) => {
  const { json } = await runner(box);
  const command = withIo(`
    Deno.addSignalListener("SIGINT", () => Deno.exit(5));
    console.log("tty " + Deno.stdin.isTerminal() + " " + Deno.consoleSize().columns);
    console.log("got " + readLine());
    setInterval(() => {}, 1000);`);
  const started = { command, reason: "test", tty: true, cols: 91, wait_for: "tty true 91", timeout_sec: 50 };
  const { process_id, ready } = await json("proc_start", started);
  assert.ok(ready);
  const answer = { process_id, text: "yes", keys: ["Enter"], wait_for: "got yes", timeout_sec: 50 };
  assert.ok((await json("proc_write", answer)).found);
  await json("proc_write", { process_id, keys: ["Control+c"] });
  // Under Wine the program ends with 0 and its handler does not run, whether it is Deno or Node.
  assert.equal((await json("proc_read", { process_id, wait_for_exit: true })).returncode, UNDER_WINE ? 0 : 5);
}, ON_WINDOWS);
