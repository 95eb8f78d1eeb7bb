import assert from "node:assert/strict";
import fs from "node:fs";
import { findProgram, needs } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { judge, TUNED_ON } from "./failing_projects.js";
import { counting, withIo } from "./programs.js";

const reason = "test";
const logOf = (reply) => fs.readFileSync(reply.match(/fs_read_text: (.+\.txt)/)[1], "utf8");
const printing = (lines, code = 1) => withIo(`print(${lines}.join("\\n") + "\\n"); Deno.exit(${code})`);
const PASSES = "Array.from({ length: 400 }, (_, n) => `ok ${n} - handles the error in case ${n}`)";

test(
  "a real failing run comes back as its failures, each with its file, line and message",
  async (box) => {
    const mcp = await box.mcp();
    const cases = [["node:test, spec", 5], ["unittest -v", 50], ["pytest -v", 17], ["gcc -Wall", 1]];
    for (const [at, [name, count]] of cases.entries()) {
      const project = TUNED_ON[name](count);
      for (const [file, text] of Object.entries(project.files)) box.write({ [`${at}/${file}`]: text });
      const env = { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" };
      const reply = await mcp.text("proc_run", { command: project.command, cwd: String(at), env, reason });
      const { bytes, shown, counted } = judge(reply, project);
      assert.equal(shown + counted, count, reply);
      assert.ok(
        count === 50 ? shown > 10 && counted > 0 : shown === count && bytes < (count > 5 ? 8000 : 4000),
        reply,
      );
      for (const { message } of project.failures) assert.ok(logOf(reply).includes(message));
      if (name === "pytest -v") assert.match(reply, /300 like: .*PASSED[^]*17 failed, 300 passed.*\nFolded/);
    }
  },
  Deno.build.os === "linux"
    ? needs({ gcc: findProgram("gcc"), node: findProgram("node") })
    : { ignore: true },
);

test("folding finds a failure anywhere, shows a shared error once, and leaves other output alone", async (box) => {
  const mcp = await box.mcp(["--sandbox", "off"]);
  const run = (command) => mcp.text("proc_run", { command, reason, record: false });
  const warnings =
    "...Array.from({ length: 60000 }, (_, n) => `a.c:${n}:1: warning: ${'unused '.repeat(5)}`)";
  const flooded = await run(printing(`[${warnings}, "b.c:7:2: error: lost in the middle", ${warnings}]`));
  assert.match(flooded, /b\.c:7:2: error: lost in the middle[^]*of 120001 lines, with 1 distinct failure/);

  const failing =
    "...[1, 2, 3].map((n) => `not ok - case ${n}\\n  TypeError: db is null\\n    at open (db.js:4:1)`)";
  const shared = await run(printing(`[...${PASSES}, ${failing}]`, 0));
  assert.match(shared, /case 1 \[and 2 more with this error\][^]*case 2[^]*case 3/);
  assert.equal(shared.split("db is null").length, 2);
  assert.match(
    await run(printing(`[...${PASSES}, "# pass 400"]`, 0)),
    /^exit 0.*\n\[\.\.\. \d+ lines, \d+ like[^]{0,200}# pass 400\nFolded/,
  );

  const rows = "Array.from({ length: 400 }, (_, n) => `row ${n} of some report`)";
  const diff = `["diff --git a/a b/a", ...${rows}.map((row) => "+a.c:1:1: error: " + row)]`;
  for (const command of [printing(rows), printing(rows, 0), printing(diff)]) {
    assert.equal((await run(command)).match(/row \d+ of/g).length, 400);
  }
  if (findProgram("grep")) {
    box.write({ "old.txt": "ok 1 - a test that passed\n".repeat(400) });
    assert.equal((await run("grep ok old.txt")).match(/^ok/gm).length, 400);
  }

  const command = printing(`[...${PASSES}, ${failing}]`);
  const started = await mcp.text("proc_start", { command, reason, process_id: "job", wait_for: "never" });
  assert.match(started, /db is null[^]*Folded to/);
  assert.match(await mcp.text("proc_read", { process_id: "job", offset: 0 }), /ok 200 - /);
});

test("filter and tail choose lines of both streams, however long the output, on both entrances", async (box) => {
  const mcp = await box.mcp();
  const reply = await mcp.text("proc_run", { command: counting(900_000), filter: "^7+$", tail: 5, reason });
  assert.match(reply, /^exit 0.*\n77\n777\n7777\n77777\n777777\nShows 5 of 900000 lines\./);
  const command = withIo('print("a 1\\nb 2\\n"); print("a 3", Deno.stderr); Deno.exit(4)');
  const cli = await box.cli(["proc-run", "--reason", reason, "--filter", "^a", "--", ...command]);
  assert.deepEqual([cli.code, cli.stdout.split("\n").sort()], [4, ["", "a 1", "a 3"]]);
  assert.match(await mcp.text("proc_run", { command, filter: "z", reason }), /^exit 4.*\nShows 0 of 3 lines/);
  const writing = withIo('Deno.writeTextFileSync("ran", "")');
  const commands = [{ command: writing }, { command, filter: "(" }];
  assert.match(await mcp.error("proc_run_batch", { commands, reason }), /invalid_arguments/);
  assert.ok(!box.exists("ran"));
});

test("folding loses no failure to a namesake, and counts no suite", async (box) => {
  const lines = [
    ...["  1) cart", "     Error: a string was thrown", ""],
    ...["  2) cart", "     AssertionError: 1 !== 2", "      at cart.js:5:41", ""],
    ...["not ok 3 - the suite", "  location: 'cart.js:2:1'", "  error: '2 subtests failed'"],
    "--- FAIL: TestWithoutMessage (0.00s)",
  ];
  const command = printing(`[...${JSON.stringify(lines)}, ...${PASSES}]`);
  const reply = await (await box.mcp()).text("proc_run", { command, reason });
  assert.match(reply, /a string was thrown[^]*1 !== 2[^]*TestWithoutMessage[^]*with 2 distinct failures\./);
});

test("folding hides no finding among lines that pass or show progress", async (box) => {
  const mcp = await box.mcp();
  const run = (line, code) =>
    mcp.text("proc_run", {
      command: printing(`Array.from({ length: 400 }, (_, n) => ${line})`, code),
      reason,
    });
  const links = await run("`page/${n} ${n % 80 === 30 ? '404 Not Found' : '200 OK'}`", 0);
  assert.match(links, /Folded/);
  assert.equal(links.match(/404 Not Found/g).length, 5);
  assert.match(
    await run("`[${n}/400] test_${n} ... ${n === 200 ? 'FAILED' : 'ok'}`"),
    /test_200 \.\.\. FAILED[^]*with 1 distinct failure/,
  );
  assert.match(
    await run("`Checking table ${n}: ${n === 200 ? '3 orphan rows' : 'fine'}`", 0),
    /3 orphan rows/,
  );
});
