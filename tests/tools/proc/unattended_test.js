import assert from "node:assert/strict";
import fs from "node:fs";
import { posixOnly, serve } from "../../support/machine.js";
import { isAlive, test } from "../../support/sandbox.js";
import { COUNT_INPUT, exiting, printing, repository, script, withIo } from "./programs.js";

const JSON_REPLIES = ["--format", "json"];
const reason = "test";
/** As an editor or a password window does, it waits for ever. */
const WAITS = "#!/bin/sh\nsleep 600\n";
const UNTIL_GO =
  'while (!await Deno.stat("go").catch(() => {})) await new Promise((r) => setTimeout(r, 50));';

function writeScript(box, name, text) {
  const path = `${box.home}/${name}`;
  fs.writeFileSync(path, text, { mode: 0o755 });
  return path;
}

test("git's editors fail at once with the cure, unless the call names one", async (box) => {
  const git = repository(box, { a: "1" }, { a: "2" }, { a: "3" });
  const waits = writeScript(box, "waits", WAITS);
  const renames = writeScript(box, "renames", '#!/bin/sh\necho "$NAME" >"$1"\n');
  for (const setting of ["core.editor", "sequence.editor"]) git("config", setting, waits);
  const mcp = await box.mcp([], { env: { EDITOR: waits, VISUAL: waits, GIT_EDITOR: waits } });
  const run = (command, env) => mcp.text("proc_run", { command, reason, env });
  for (const command of ["git commit --amend", "git rebase -i HEAD~2", "git tag -a v1"]) {
    assert.match(await run(command), /^exit [1-9][^]*-m.*GIT_SEQUENCE_EDITOR.*tty/);
  }
  assert.ok(!box.exists(".git/rebase-merge"));
  assert.match(
    await mcp.text("proc_start", { command: "git commit --amend", reason, wait_for: "never" }),
    /nobody is there/,
  );

  const ways = [
    ["git commit --amend", { GIT_EDITOR: renames }],
    ["git commit --amend", { EDITOR: renames }],
    [`git -c core.editor=${renames} commit --amend`],
  ];
  for (const [index, [command, env]] of ways.entries()) {
    await run(command, { ...env, NAME: `way ${index}` });
    assert.equal(git("log", "-1", "--format=%s"), `way ${index}\n`);
  }
  assert.match(await run("git -c sequence.editor=true rebase -i HEAD~2"), /^exit 0/);
  await run("git rebase -i HEAD~2", { GIT_SEQUENCE_EDITOR: "sed -i 2s/pick/fixup/" });
  assert.equal(git("log", "--format=%s"), "commit 2\ncommit 1\n");
  const scripted = await box.cli(["proc-run", "--reason", reason, "git commit --amend"], {
    env: { GIT_EDITOR: "true" },
  });
  assert.equal(scripted.code, 0);
  assert.match(
    (await box.cli(["proc-run", "--reason", reason, "git commit --amend"])).stderr,
    /nobody is there/,
  );
}, posixOnly("sh scripts as editors"));

test("a credential prompt fails at once, unless the call names a script", async (box) => {
  const offered = [];
  const url = serve(box, (request) => {
    offered.push(request.headers.get("authorization"));
    return new Response("", { status: 401, headers: { "www-authenticate": "Basic" } });
  });
  const waits = writeScript(box, "waits", WAITS);
  const mcp = await box.mcp([], { env: { GIT_ASKPASS: waits, SSH_ASKPASS: waits } });
  const command = ["git", "ls-remote", url];
  assert.match(await mcp.text("proc_run", { command, reason }), /^exit 128[^]*credentials.*GIT_ASKPASS.*tty/);
  assert.ok(offered.every((header) => header === null));
  await mcp.text("proc_run", {
    command,
    reason,
    env: { GIT_ASKPASS: writeScript(box, "x", "#!/bin/sh\necho x\n") },
  });
  assert.equal(offered.at(-1), `Basic ${btoa("x:x")}`);
}, posixOnly("sh scripts as prompts"));

test("a failure that a shell or a terminal would have avoided says so", async (box) => {
  box.write({ "src/a.ts": "" });
  const mcp = await box.mcp();
  const run = (command) => mcp.text("proc_run", { command, reason });
  assert.match(await run("FOO=1 make"), /pass variables as .*env/);
  for (const command of ["wc -l src/*.ts", "ls ~/notes", "ls $HOME", "ls src/a.{c,h}"]) {
    assert.match(await run(command), /not expanded/);
  }
  assert.match(await run("vi src/a.ts"), /would wait for a person.*tty/);
  assert.match(await run("source venv/bin/activate"), /program's path/);
  assert.match(await run(["sh", "-c", 'printf "name: (app) "; read name']), /need a terminal.*stdin/);
  assert.match(await run("stty size"), /need a terminal.*tty/);
  assert.doesNotMatch(await run("find . -name *.ts") + await run("grep -r a.*b src"), /not expanded/);
}, posixOnly("ls, wc and stty"));

test("stdin feeds a command, in its encoding, whether or not it reads", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const run = async (args) => (await mcp.json("proc_run", { reason, ...args })).stdout.trim();
  assert.equal(await run({ command: COUNT_INPUT, stdin: "中".repeat(400_000) }), "1200000");
  assert.equal(await run({ command: COUNT_INPUT, stdin: "中", encoding: "gbk" }), "2");
  assert.equal(await run({ command: printing("done"), stdin: "x".repeat(1_000_000) }), "done");
  const commands = [{ command: withIo("print([readLine(), readLine()].sort().join(''))"), stdin: "b\na\n" }, {
    command: COUNT_INPUT,
  }];
  const { results } = await mcp.json("proc_run_batch", { commands, reason });
  assert.deepEqual(results.map((each) => each.stdout.trim()), ["a\nb", "0"]);
});

test("a command that times out can go on in the background", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const command = script(`console.log("before"); ${UNTIL_GO} console.error("after"); Deno.exit(4);`);
  const slow = { command, timeout_sec: 1, on_timeout: "background" };
  const batch = await mcp.json("proc_run_batch", { commands: [slow, { command: exiting(0) }], reason });
  assert.deepEqual([batch.executed_count, batch.aborted], [1, true]);
  const { pid } = (await mcp.json("proc_list")).processes[0];
  await mcp.json("proc_stop", { process_id: batch.results[0].process_id });
  assert.ok(!isAlive(pid));

  const { process_id, stdout, timed_out, returncode } = await mcp.json("proc_run", { ...slow, reason });
  assert.deepEqual([timed_out, returncode], [true, null]);
  assert.match(await mcp.error("proc_write", { process_id, text: "x" }), /stdin.*closed/);
  box.write({ go: "" });
  const rest = await mcp.json("proc_read", { process_id, wait_for_exit: true });
  assert.deepEqual([stdout + rest.output, rest.returncode], ["before\nafter\n", 4]);
  const quick = await mcp.json("proc_run", { ...slow, reason, timeout_sec: 60 });
  assert.deepEqual([quick.returncode, quick.process_id], [4, undefined]);
});

test("on the CLI, the host keeps a command that goes on", async (box) => {
  box.defer(() => box.cli(["host", "stop"]));
  const command = script(`${UNTIL_GO} console.log("after");`);
  const flags = ["--reason", reason, "--timeout-sec", "1", "--on-timeout", "background"];
  const { code, stderr } = await box.cli(["proc-run", ...flags, "--", ...command]);
  assert.equal(code, 124);
  box.write({ go: "" });
  const id = stderr.match(/as (p-\w+)/)[1];
  assert.equal((await box.cli(["proc-read", id, "--wait-for-exit"])).stdout, "after\n");
});

test("the CLI passes on its own stdin only when asked, and then byte for byte", async (box) => {
  const stdin = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  const command = script(`console.log((await new Response(Deno.stdin.readable).bytes()).join())`);
  const run = (...flags) => box.cli(["proc-run", "--reason", reason, ...flags, "--", ...command], { stdin });
  assert.equal((await run("--stdin", "-")).stdout, `${stdin.join()}\n`);
  assert.equal((await run()).stdout, "\n");
});

test("with a shell allowed, the model is told so and a string's globs are expanded", async (box) => {
  box.write({ "a.o": "", "a.c": "" });
  box.configure({ allow_shell: true });
  const mcp = await box.mcp();
  assert.match(mcp.client.getInstructions(), /^.*\n.* allow_shell is on.*$/);
  assert.match(await mcp.text("proc_run", { command: "rm -f *.o", reason }), /Changed: a\.o \(deleted\)/);
}, posixOnly("a POSIX shell"));
