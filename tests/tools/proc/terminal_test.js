import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { inputOfKey } from "../../../tools/proc/_lib/terminal/keys.ts";
import { findProgram, linuxOnly, posixOnly } from "../../support/machine.js";
import { installedPackages } from "../../support/packages.js";
import { eventually, test } from "../../support/sandbox.js";
import { allGone, pidsIn, repository, script, shell } from "./programs.js";

const reason = "test";

/** Starts a program on a terminal and waits for a pattern. `answer` sends input and waits for another. */
async function onTerminal(mcp, command, wait_for, rest) {
  const first = await mcp.json("proc_start", {
    command,
    reason,
    tty: true,
    wait_for,
    timeout_sec: 50,
    ...rest,
  });
  assert.ok(first.ready, first.screen ?? first.output);
  const { process_id } = first;
  const read = (args) => mcp.json("proc_read", { process_id, ...args });
  const send = (input) => mcp.json("proc_write", { process_id, ...input });
  const answer = async (input, wait_for) => {
    const reply = await send({ ...input, wait_for, timeout_sec: 50 });
    assert.ok(reply.found, reply.screen ?? reply.output);
    return reply;
  };
  const finish = async (input) => {
    await send(input);
    return (await read({ wait_for_exit: true, timeout_sec: 50 })).returncode;
  };
  return { first, process_id, read, send, answer, finish };
}

test("real programs are driven on a terminal", async (box, t) => {
  const lines = (first, last) => `${first}\n${"same\n".repeat(20)}${last}\n`;
  const git = repository(box, { a: "" }, { b: "" }, { notes: lines("old", "old") });
  const mcp = await box.mcp(["--format", "json"]);

  await t.step("python: Chinese text, Ctrl-C and the exit code", async () => {
    const python = await onTerminal(mcp, "python3 -i", ">>> ");
    assert.match((await python.answer({ text: "print('你好' * 2)\n" }, "^你好你好$")).output, /你好你好/);
    await python.answer({ text: "import time; print('on' + 'ward'); time.sleep(600)\n" }, "onward");
    await python.answer({ keys: ["Control+c"] }, "KeyboardInterrupt");
    assert.equal(await python.finish({ text: "exit(7)\n" }), 7);
  });

  await t.step("git add -p stages one hunk of two", async () => {
    box.write({ notes: lines("first", "last") });
    const add = await onTerminal(mcp, "git add -p", "1/2.*Stage this hunk");
    await add.answer({ keys: ["y", "Enter"] }, "2/2.*Stage this hunk");
    assert.equal(await add.finish({ text: "n\n" }), 0);
    assert.equal(git("show", ":notes"), lines("first", "old"));
    git("reset", "--hard");
  });

  await t.step("git rebase -i in vim", async () => {
    const vim = await onTerminal(mcp, "git rebase -i HEAD~2", "pick.*commit 3", {
      env: { GIT_EDITOR: `${findProgram("vim", "vim.tiny")} -u NONE -N` },
    });
    assert.match(vim.first.screen, /^pick \w+ (# )?commit 2\npick \w+ (# )?commit 3\n/);
    const { cursor } = await vim.answer({ text: "jcwfixup", keys: ["Escape", "ArrowUp"] }, "^fixup");
    assert.equal(typeof cursor.row, "number");
    await eventually(async () => (await vim.read({ screen: true })).cursor?.row === 1);
    assert.equal(await vim.finish({ text: ":wq\n" }), 0);
    assert.equal(git("log", "--format=%s"), "commit 2\ncommit 1\n");
  });

  await t.step("gdb asks its question", async () => {
    const gdb = await onTerminal(mcp, "gdb -q -nx -iex 'set debuginfod enabled off' /bin/true", "\\(gdb\\) ");
    await gdb.answer({ text: "break nowhere\n" }, "y or \\[n\\]");
    await gdb.answer({ text: "y\n" }, "Breakpoint 1 .*pending");
    assert.equal(await gdb.finish({ close_stdin: true }), 0);
  });

  await t.step("create-vite's menu follows the arrow keys", async () => {
    const program = join(installedPackages("create-vite@6.5.0"), "node_modules", "create-vite", "index.js");
    const vite = await onTerminal(mcp, ["node", program, "app"], "Select a framework[^$]*Vue");
    assert.match((await vite.answer({ keys: ["ArrowDown"] }, "● Vue")).screen, /○ Vanilla\n.*● Vue\n/);
    await vite.answer({ keys: ["Enter"] }, "Select a variant");
    assert.equal(await vite.finish({ keys: ["Enter"] }), 0);
    assert.ok(JSON.parse(box.read("app/package.json")).dependencies.vue);
  });

  await t.step("the terminal has its size, answers questions and shows what is highlighted", async () => {
    const command = [
      "bash",
      "-c",
      String
        .raw`stty size; printf 'a \033[7m选 b\033[0m c\033[6n'; read -sd R at; echo " ${"$"}{at#*[}"; read`,
    ];
    const { read } = await onTerminal(mcp, command, "2;9", { cols: 40, rows: 5 });
    const { screen, highlighted, cursor } = await read({ screen: true });
    assert.match(screen, /^5 40\na 选 b c.* 2;9$/);
    assert.deepEqual([highlighted, cursor], [["选 b"], { row: 3, column: 1 }]);
  });

  await t.step("a large input and the end of a long output arrive whole", async () => {
    const command = shell(
      "stty raw -echo; echo ready; sleep 0.3; dd of=got bs=1000 count=300 iflag=fullblock; seq 50000",
    );
    const slow = await onTerminal(mcp, command, "ready");
    assert.equal(await slow.finish({ text: "x".repeat(300_000) }), 0);
    assert.equal(box.read("got").length, 300_000);
    assert.match((await slow.read({ screen: true })).screen.replaceAll(/\s/g, ""), /4999950000$/);
    assert.equal((await slow.read({ offset: -6 })).output, "50000\n");
  });

  await t.step("a stop ends a shell's jobs", async () => {
    const bash = await onTerminal(mcp, "bash --norc", "[$#] ");
    const { output } = await bash.answer({ text: "sleep 600 & echo pids $$ $!\n" }, "pids \\d+ \\d+\n");
    assert.match(await mcp.error("proc_write", { process_id: bash.process_id, keys: ["Entre"] }), /no key/);
    await mcp.json("proc_stop", { process_id: bash.process_id, timeout_sec: 0 });
    await allGone(pidsIn(output.match(/pids \d+ \d+/)[0]));
  });

  await t.step("no descriptor is left open, or passed on", async () => {
    assert.match(
      await mcp.error("proc_start", { command: "no-such-program", reason, tty: true }),
      /not found/,
    );
    if (Deno.build.os !== "linux") return;
    const open = () => fs.readdirSync(`/proc/${mcp.pid}/fd`).length;
    const before = open();
    for (const tty of Array(10).fill([true, false]).flat()) {
      const { output } = await mcp.json("proc_start", {
        command: "ls -l /proc/self/fd",
        reason,
        tty,
        wait_for: "never",
      });
      assert.doesNotMatch(output, /ptmx/);
    }
    await eventually(() => open() <= before, "the descriptors to close");
  });
}, posixOnly("vim, gdb, bash and stty"));

test("the CLI drives a terminal through the host", async (box) => {
  box.defer(() => box.cli(["host", "stop"]));
  const command = script(String.raw`
    const lines = (await import("node:readline/promises")).createInterface(process.stdin, process.stdout);
    const name = await lines.question("Name? ");
    console.log("\x1b[H\x1b[2JHello, " + name);
    await lines.question("");`);
  await box.cli([
    "proc-start",
    "--reason",
    reason,
    "--process-id",
    "ask",
    "--tty",
    "--wait-for",
    "Name",
    "--",
    ...command,
  ]);
  const { stdout, code } = await box.cli([
    "proc-write",
    "ask",
    "世界",
    "--keys",
    "Enter",
    "--wait-for",
    "Hello",
  ]);
  assert.match(stdout, /Screen \(cursor at row 2, column 1\):\nHello, 世界\n$/);
  assert.equal(code, 0);
  assert.equal((await box.cli(["proc-read", "ask", "--screen"])).stdout, "Hello, 世界\n");
  // Its stdin stays open, as that of a script may.
  assert.equal((await box.start(["proc-write", "ask", "--keys", "Enter"]).done).code, 0);
});

Deno.test("keys are what xterm sends", () => {
  const sent = {
    "Enter": "\r",
    "ctrl+C": "\x03",
    "Control+[": "\x1b",
    "Alt+b": "\x1bb",
    "Shift+Tab": "\x1b[Z",
    "ArrowUp": "\x1b[A",
    "Control+ArrowLeft": "\x1b[1;5D",
    "PageDown": "\x1b[6~",
    "Shift+Delete": "\x1b[3;2~",
    "F1": "\x1bOP",
    "F12": "\x1b[24~",
    "+": "+",
    "Alt++": "\x1b+",
    "中": "中",
  };
  for (const [key, input] of Object.entries(sent)) assert.equal(inputOfKey(key, false), input, key);
  assert.equal(inputOfKey("down", true), "\x1bOB");
  for (const key of ["hello", "constructor", "Hyper+a", "Control+1"]) {
    assert.throws(() => inputOfKey(key, false), /has no key/);
  }
});

test("a code that asks for two billion steps does not freeze the server", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  const codes = [..."LMST^bIZ@PX"].map((letter) => `x\\033[2000000000${letter}`).join("");
  const command = ["printf", `${codes}\\033[2J\\033[Hdone`];
  const { screen } = await mcp.json("proc_start", { command, reason: "test", tty: true, wait_for: "never" });
  assert.equal(screen, "done");
}, posixOnly("printf"));

test("tabs and long lines reach a terminal whole, or nothing is sent", async (box) => {
  const mcp = await box.mcp();
  const start = (process_id, command, wait_for) =>
    mcp.text("proc_start", {
      process_id,
      command,
      wait_for,
      reason: "test",
      tty: true,
      env: { PS1: "ready> " },
    });
  await start("bash", "bash --norc", "ready> ");
  const body = `all:\n\techo a\tb\n${"x".repeat(5000)}\n`;
  const text = `cat > Makefile <<'END'\n${body}END\necho $((6 * 7))\n`;
  await mcp.text("proc_write", { process_id: "bash", text, wait_for: "^42$" });
  assert.equal(box.read("Makefile"), body);

  const reader =
    'print("up"); open("line", "w").write(input()); import tty; tty.setraw(0); print("raw"); input()';
  await start("lines", ["python3", "-c", reader], "up");
  await mcp.text("proc_write", { process_id: "lines", text: "a\t".repeat(2000) });
  assert.match(
    await mcp.error("proc_write", { process_id: "lines", text: `${"b".repeat(96)}\n` }),
    /would cut a line/,
  );
  await mcp.text("proc_write", { process_id: "lines", text: `${"b".repeat(95)}\n`, wait_for: "raw" });
  assert.equal(box.read("line"), "a\t".repeat(2000) + "b".repeat(95));
  assert.match(
    await mcp.error("proc_write", { process_id: "lines", text: "a\tb\n" }),
    /takes no pasted text/,
  );
}, linuxOnly("bash 5.1, and Linux's limit for a line"));
