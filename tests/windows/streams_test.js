import assert from "node:assert/strict";
import { eventually, test } from "../support/sandbox.js";
import { script } from "../tools/proc/programs.js";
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

test("a program on a terminal is asked and answers", async (box) => {
  const { json } = await runner(box);
  const ask = "console.log('tty', Deno.stdin.isTerminal(), Deno.consoleSize().columns); " +
    "const line = new Uint8Array(99); console.log('got', new TextDecoder().decode(line.slice(0, Deno.stdin.readSync(line))))";
  const started = { command: script(ask), reason: "test", tty: true, cols: 91, wait_for: "tty true 91" };
  const { process_id } = await json("proc_start", started);
  await json("proc_write", { process_id, text: "yes", keys: ["Enter"] });
  await eventually(async () => {
    return JSON.stringify(await json("proc_read", { process_id, screen: true })).includes("got yes");
  });
}, ON_WINDOWS);
